package dev.triage.call;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import dev.triage.config.PartnerConfig;
import dev.triage.delivery.Activity;
import dev.triage.delivery.DeadLetterFactory;
import dev.triage.delivery.OutageQueue;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.RouteRun;
import dev.triage.delivery.Workers;
import dev.triage.gate.Gate;
import dev.triage.gate.Probe;
import dev.triage.gate.Ticket;
import dev.triage.ledger.LedgerException;
import dev.triage.model.CallId;
import dev.triage.model.CallKeys;
import dev.triage.model.CallRecord;
import dev.triage.model.CallRules;
import dev.triage.model.KeyUses;
import dev.triage.model.Refusal;
import dev.triage.model.Repeat;
import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.policy.Bucket;
import dev.triage.policy.Durations;
import dev.triage.policy.Reason;
import dev.triage.util.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Takes one attempt up to its partner: past its due time, through the gate and, if it must not be
 * repeated, into the ledger. {@link CallAttempt} takes it from there, or {@link Verification} if an
 * earlier attempt is in doubt.
 */
public final class Call {
  static final String PARTNER_IS_DOWN = "Its circuit is open, and someone waits for an answer.";

  private static final long COPY_WAIT_MILLIS = 100;

  /** A large recorded reply counts with the most that it can be, until it is loaded. */
  private static final int LARGEST_REPLY = 8 * 1024 * 1024;

  final RunContext context;
  final Transport transport;
  final CallId id;
  final PartnerConfig partner;

  /** Whether it is made again when its outcome is unknown. */
  final boolean repeatable;

  /** Whether someone waits for an answer that a fallback could give at once. */
  final boolean impatient;

  private final RouteRun run;
  private final CallServices services;
  private final CallRecorder recorder;
  private final OutageQueue ledger;
  private final Effect effect;
  private final Activity.Span span;
  private final Completion completion;
  private @Nullable RecordedResponse response;

  /** Whether a thread is counted as being in this call, and so not in the feed's steps. */
  private final AtomicBoolean holdsThread = new AtomicBoolean();

  /** If it has waited at the gate, it may be on a thread beyond its feed's share. */
  private volatile boolean hasWaited;

  /** Whether a verify route has said that the partner has not acted. It is good for one attempt. */
  private volatile boolean isKnownNotMade;

  private Call(RunContext context, Transport transport, Completion completion) {
    this.context = context;
    this.transport = transport;
    this.completion = completion;
    this.run = context.run;
    this.services = context.services;
    this.recorder = services.recorder();
    this.ledger = services.ledgerOutage();
    this.id = transport.id();
    this.partner = transport.partner();

    this.effect = transport.effect();
    this.repeatable = effect.repeat() != Repeat.NEVER;
    this.impatient =
        partner.fallback() != null
            && context.plan.settings().isAwaited(context.origin.message().replyTo() != null)
            && !transport.isInFallback()
            && context.history.doubtOf(id) == null;
    this.span = run.activity.begin(Activity.Task.callTo(partner));
  }

  /** Makes one attempt. Its exception must reach a {@link StepRetry}, which acts on it. */
  public static void start(RunContext context, Transport transport, Completion completion) {
    new Call(context, transport, completion).begin();
  }

  /** Not kept in a field, since a tenant's gate may be released while the call sleeps. */
  Gate gate() {
    return services.gates().of(transport.gate(), partner);
  }

  void begin() {
    RetryState state = context.history.retryState(id, part());
    if (run.mustStop()) {
      stopped();
    } else if (state.failure() != null) {
      notMade(state.failure());
    } else if (state.dueAt() > context.now()) {
      run.sleepUntil(state.dueAt(), state.next(), this::begin, this::stopped);
    } else {
      queue(state.attempts());
    }
  }

  void beginAsNotMade() {
    isKnownNotMade = true;
    context.divergence.passed(id);
    begin();
  }

  /** What the call is for, if a rerun may find something else in its place. */
  @Nullable String part() {
    return id.lookedUp() ? id.ledgerPath() + id.partMarks().get() : null;
  }

  private void queue(int attempts) {
    boolean last = attempts + 1 >= context.plan.retry(partner).attempts();
    // A circuit is in memory. After a restart, only these calls may be left to open it again.
    boolean first = context.history.isUntriedSinceReceipt(id);
    Workers workers = services.workers();
    RouteRun.Wait wait = run.waitAtGate(transport.gate().name(), this::stopped);
    Ticket ticket =
        new Ticket(context.message.arrival, first, last, impatient) {
          @Override
          protected String feed() {
            return context.plan.queue();
          }

          @Override
          protected boolean safeToRepeat() {
            return repeatable;
          }

          @Override
          protected @Nullable Probe probe() {
            return transport.probe(workers, workers::executeNow);
          }

          @Override
          protected void admitted(Gate.Permit permit) {
            hasWaited = true;
            run.workers.executeAdmitted(() -> run.now(() -> enter(wait, permit)));
          }

          @Override
          protected void turnedAway() {
            if (wait.end()) {
              run.later(() -> notMade(failure(Reason.EXHAUSTED, PARTNER_IS_DOWN, null)));
            }
          }
        };
    Gate gate = gate();
    Gate.Permit permit = gate.enter(ticket);
    if (permit == null) {
      wait.undoBy(() -> gate.leave(ticket));
      if (gate.isPaused() || gate.isCircuitOpen()) {
        run.moved();
      }
    } else {
      enter(wait, permit);
    }
  }

  private void enter(RouteRun.Wait wait, Gate.Permit permit) {
    if (!wait.end()) {
      permit.release();
      return;
    }
    try {
      if (holdsThread.compareAndSet(false, true)) {
        run.workers.countCalls(1);
      }
      attempt(permit);
    } catch (RuntimeException | Error e) {
      permit.release();
      throw e;
    } finally {
      releaseThread();
    }
  }

  private void releaseThread() {
    if (holdsThread.compareAndSet(true, false)) {
      run.workers.countCalls(-1);
    }
  }

  private void attempt(Gate.Permit permit) {
    run.moved();
    if (context.message.hasExpired(context.now())) {
      context.message.verdict = DeadLetterFactory.expired(transport.location());
    }
    if (run.mustStop() || context.message.verdict != null) {
      permit.release();
      stopped();
    } else if (gate().isPaused()) {
      permit.release();
      begin();
    } else if (isHttp() && !services.replyMemory().hasRoom(run)) {
      permit.release();
      services.replyMemory().await(run, 0, this::begin, this::stopped);
    } else {
      prepare(permit);
    }
  }

  private void prepare(Gate.Permit permit) {
    try {
      transport.prepare(context.keys.forPartner(id));
    } catch (IOException | RuntimeException e) {
      permit.release();
      end(e);
      return;
    }
    Transport.Outcome noCredential = transport.authorise();
    if (noCredential != null) {
      new CallAttempt(this, permit, null, () -> {}).evaluate(noCredential);
    } else if (isRecorded() || mustClaimPlace()) {
      claim(permit);
    } else {
      sendUnrecorded(permit);
    }
  }

  private boolean isHttp() {
    return !transport.method().isEmpty();
  }

  private boolean isRecorded() {
    return effect.repeat() != Repeat.ALWAYS && !id.isInVerification();
  }

  private boolean mustClaimPlace() {
    return id.lookedUp()
        && !id.isInVerification()
        && transport.needsKey()
        && transport.keyOfRoute() == null
        && !context.divergence.hasPassed(id);
  }

  /** Checks that an idempotent partner would still recognise a repeat, and notes the key's use. */
  private void sendUnrecorded(Gate.Permit permit) {
    if (context.keys.acted(id) != null && !id.isSentByCode()) {
      permit.release();
      assumeAsConfirmed(null);
      return;
    } else if (!transport.needsKey() || id.isInVerification()) {
      new CallAttempt(this, permit, null, () -> {}).send();
      return;
    }
    Refusal divergence = null;
    try {
      if (!context.message.isFirstRun()) {
        divergence = recorder.divergence(context, id);
      }
    } catch (LedgerException e) {
      permit.release();
      ledger.failed(String.valueOf(e.getMessage()), true);
      ledger.runOrWait(run, () -> recorder.divergence(context, id), this::begin, this::stopped);
      return;
    }
    long now = context.now();
    Object routeKey = transport.keyOfRoute();
    KeyUses.Attempt use =
        new KeyUses.Attempt(
            id,
            partner.name(),
            context.origin.replays(),
            context.keys.isConfirmed(id),
            routeKey == null
                ? ""
                : sha256Hex(routeKey.toString()).substring(0, 16) + id.partMarks().get(),
            otherSignOfUse());
    Duration lifetime = isHttp() ? partner.keyLifetime() : null;
    long oldest = lifetime == null ? Long.MIN_VALUE : now - lifetime.toMillis();
    KeyUses uses = context.history.keyUses();
    Refusal refusal = uses.refusal(use, context.plan.steps(), oldest);
    boolean verifiable = refusal == Refusal.KEY_EXPIRED && transport.verifyAfter() != null;
    if (verifiable) {
      refusal = uses.refusal(use, context.plan.steps(), Long.MIN_VALUE);
    }
    if (refusal == null && !use.confirmed()) {
      refusal = divergence;
    }
    if (refusal == null && verifiable && !isKnownNotMade) {
      permit.release();
      new Verification(this, null, null, Refusal.KEY_EXPIRED).start();
    } else if (refusal == null) {
      Runnable takeBack = run.keyJournal.begin(context.message, use, partner, context.plan, now);
      new CallAttempt(this, permit, null, takeBack).send();
    } else {
      permit.release();
      refuse(refusal);
    }
  }

  /** For a use of the key that the ledger lacks: it was lost, or 0.1.0 made the call. */
  private @Nullable Long otherSignOfUse() {
    if (!context.keys.isConfirmed(id) && context.keys.fate(id) != CallKeys.Fate.OPEN) {
      return context.origin.firstReceivedAt();
    } else if (context.message.past == PendingMessage.Past.UNKNOWN) {
      return context.origin.message().receivedAt();
    }
    RetryState state = context.history.retryState(id.path());
    return state.unknownOutcome() ? state.firstAt() : null;
  }

  private void claim(Gate.Permit permit) {

    long claim = services.random().nextLong();
    CallRecord mine =
        CallRecorder.recordOf(transport, effect, context.origin, context.keys, claim)
            .begun(transport.gate().name(), context.now());
    if (!recorder.reserve(mine)) {
      permit.release();
      long soon = context.now() + COPY_WAIT_MILLIS;
      run.sleepUntil(soon, "a call with the same key", this::begin, this::stopped);
      return;
    }
    CallRules.Decision decision = null;
    try {
      context.history.markRecorded();
      if (!ledger.isStalling()) {
        decision = recorder.claim(context, transport, mine, effect.repeat(), isKnownNotMade);
      }
      if (decision instanceof CallRules.Send && isRecorded() && run.mustStop()) {
        decision = null; // A clean stop may have listed the ledger's calls before this claim.
      }
    } catch (LedgerException e) {
      ledger.failed(String.valueOf(e.getMessage()), true);
    } finally {
      if (!(decision instanceof CallRules.Send)) {
        recorder.unreserve(mine);
        permit.release();
      }
    }
    if (decision instanceof CallRules.Send && isRecorded()) {
      new CallAttempt(this, permit, mine, () -> {}).send();
    } else if (decision instanceof CallRules.Send) {
      recorder.unreserve(mine);
      sendUnrecorded(permit);
    } else if (decision instanceof CallRules.Reuse reuse) {
      reuse(reuse.earlier());
    } else if (decision instanceof CallRules.Assume assumed) {
      assumeAsConfirmed(assumed.standing());
    } else if (decision instanceof CallRules.Verify verify) {
      new Verification(this, mine, verify.unfinished(), verify.otherwise()).start();
    } else if (decision instanceof CallRules.Refuse refuse) {
      refuse(refuse.refusal());
    } else {
      // A write that failed may have been committed all the same.
      Runnable release = () -> recorder.release(mine);
      ledger.runOrWait(run, release::run, this::begin, context.deferring(release, this::stopped));
    }
  }

  private void reuse(CallRecord earlier) {
    boolean large = CallRecord.LARGE.equals(earlier.reply());
    context.history.markDone(id, large);
    OutageQueue.Task read = () -> response = withLateReply(recorder.responseOf(earlier));
    Runnable load = () -> ledger.runOrWait(run, read, this::succeeded, this::stopped);
    if (large) {
      services.replyMemory().await(run, LARGEST_REPLY, load, this::stopped);
    } else {
      load.run();
    }
  }

  /** Over HTTP, a recorded response keeps the body only if an operator gave none for it. */
  private RecordedResponse withLateReply(RecordedResponse recorded) {
    String reply = isHttp() && recorded.keepsBody() ? context.origin.lateReply() : null;
    return reply == null ? recorded : recorded.withBody(reply);
  }

  private void assumeAsConfirmed(@Nullable CallRecord record) {
    run.listener().outcomeLearnt(partner.name(), true, "an operator");
    String reply = Objects.requireNonNull(context.keys.acted(id)).reply();
    assume(record, new RecordedResponse(transport.headersOfSuccess(), reply == null, reply));
  }

  /** Goes on as if the call had just succeeded. The record is null if the call is not recorded. */
  void assume(@Nullable CallRecord record, RecordedResponse given) {
    response = given;
    if (record == null) {
      succeeded();
      return;
    }
    context.divergence.passed(id);
    context.history.markDone(id, false);
    context.history.endDoubt(id);
    Runnable finish = () -> recorder.finishAssumed(record, given, context.plan.secrets());
    ledger.runOrWait(run, finish::run, this::succeeded, context.deferring(finish, this::stopped));
  }

  StepFailure failureOf(Refusal refusal) {
    Duration lifetime = Objects.requireNonNullElse(partner.keyLifetime(), Duration.ZERO);
    return failure(refusal.reason(), refusal.why(Durations.text(lifetime)), refusal);
  }

  private void refuse(Refusal refusal) {
    StepFailure failure = failureOf(refusal);
    context.history.markRefused(id, part(), failure);
    notMade(failure);
  }

  private StepFailure failure(Reason reason, String why, @Nullable Refusal refusal) {
    Bucket bucket = reason == Reason.REJECTED ? Bucket.PERMANENT : Bucket.TRANSIENT;
    return new StepFailure(
        transport.location(), bucket, reason, why, evidence(why, 0, ""), refusal);
  }

  StepFailure.Evidence evidence(String error, int status, String reply) {
    int limit = Text.EVIDENCE;
    return new StepFailure.Evidence(
        partner.name(),
        context.mask(transport.destination()),
        error,
        status,
        Text.shorten(context.mask(transport.describe(2 * limit)), limit),
        Text.shorten(context.mask(reply), limit),
        transport.gate().isTenant() ? context.mask(transport.gate().tenant()) : null);
  }

  private void notMade(StepFailure failure) {
    failed(transport.exceptionFor(failure), new Fault.NotMade(partner.name(), failure));
  }

  RecordedResponse accept() {
    response = transport.accept();
    return response;
  }

  /** Gives the message the response that has been accepted or reused. */
  void succeeded() {
    RecordedResponse reply = Objects.requireNonNull(response);
    if (reply.body() instanceof LargeReply large) {
      Runnable load =
          () -> {
            response = reply.loaded();
            succeeded();
          };
      services.replyMemory().await(run, large.size(), load, this::stopped);
      return;
    }
    transport.apply(reply);
    context.lastReply.succeeded(id.path(), reply, (status, body) -> evidence("", status, body));
    context.history.endDoubt(id);
    if (isHttp()) {
      services.replyMemory().count(run, reply.size());
    }
    if (!isRecorded() && !id.isInVerification()) {
      context.hasLookedUp = true;
      if (!context.message.isFirstRun()) {
        context.divergence.passed(id); // It has a record if it was recorded before an edit.
      }
    }
    end(null);
  }

  void failed(Exception thrown, Fault fault) {
    context.explain(thrown, fault);
    end(thrown);
  }

  void stopped() {
    if (response != null && response.body() instanceof LargeReply large) {
      large.delete().run();
    }
    end(context.stop());
  }

  private void end(@Nullable Exception thrown) {
    span.end();
    releaseThread();
    if (hasWaited) {
      run.resume(() -> completion.done(thrown));
    } else {
      completion.done(thrown);
    }
  }
}
