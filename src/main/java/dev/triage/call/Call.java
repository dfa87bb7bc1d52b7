package dev.triage.call;

import dev.triage.camel.Effect;
import dev.triage.camel.MessageContext;
import dev.triage.delivery.Activity;
import dev.triage.delivery.DeadLetterFactory;
import dev.triage.delivery.OutageQueue;
import dev.triage.delivery.ReplyMemory;
import dev.triage.delivery.RouteRun;
import dev.triage.gate.Gate;
import dev.triage.gate.Probe;
import dev.triage.gate.Ticket;
import dev.triage.ledger.CallStore.Row;
import dev.triage.ledger.LedgerException;
import dev.triage.model.Repeat;
import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.partner.Partner;
import dev.triage.partner.ReplyBody;
import dev.triage.policy.Bucket;
import dev.triage.policy.Reason;
import dev.triage.status.WaitingMessages;
import dev.triage.util.FailureText;
import java.io.IOException;
import java.util.Map;
import org.apache.camel.AsyncCallback;
import org.apache.camel.CamelExchangeException;
import org.apache.camel.Exchange;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.jspecify.annotations.Nullable;

/**
 * The way of one attempt up to its partner: past its due time, through the gate and, if it is not
 * safe to repeat, into the ledger. {@link CallAttempt} takes it from there.
 */
public final class Call {
  static final String PARTNER_IS_DOWN = "Its circuit is open, and someone waits for an answer.";

  private static final long COPY_WAIT_MILLIS = 100;

  final Transport leg;
  final RouteRun run;
  final MessageContext cargo;
  final Partner partner;
  final Gate gate;
  final String path;
  final Effect effect;

  /** Whether it is made again when its outcome is unknown. */
  final boolean safe;

  /** Whether someone waits for an answer that a fallback could give at once. */
  final boolean impatient;

  private final Exchange exchange;
  private final AsyncCallback callback;

  public Call(Transport leg, RouteRun run, AsyncCallback callback) {
    this.leg = leg;
    this.run = run;
    this.exchange = leg.exchange;
    this.cargo = leg.trail.journey.cargo();
    this.partner = cargo.plan.partners().at(leg.destination());
    this.callback = run.activity.until(Activity.Task.callTo(partner), callback);
    this.gate = run.engine.gates().of(partner.config());
    this.path = leg.trail.path();
    this.effect = leg.effect(partner);
    this.safe = effect.repeat() != Repeat.NEVER;
    this.impatient =
        partner.config().fallback() != null
            && cargo.plan.settings().reply()
            && !leg.trail.isWithin(StepRetry.FALLBACK);
  }

  public void begin() {
    RetryState progress = run.held.progress(path);
    if (leg.trail.lookedUp && progress.part() != null && !progress.part().equals(part())) {
      run.held.progress.remove(path);
      progress = RetryState.NONE;
    }
    if (run.mustStop()) {
      abandoned();
    } else if (progress.ending() != null) {
      notMade(progress.ending());
    } else if (progress.dueAt() > System.currentTimeMillis()) {
      run.sleepUntil(progress.dueAt(), "its next attempt", this::begin, this::abandoned);
    } else {
      queue(progress.attempts());
    }
  }

  /** What the call is for, if a rerun may find something else in its place. */
  @Nullable String part() {
    return leg.trail.lookedUp ? leg.ledgerPath + leg.trail.partMarks(exchange) : null;
  }

  private void queue(int attempts) {
    boolean last = attempts + 1 >= cargo.plan.retry(partner).attempts();
    RouteRun.Wait wait =
        run.waitFor(WaitingMessages.AT_GATE + partner.name(), null, this::abandoned);
    Ticket ticket =
        new Ticket(run.held.arrival, attempts == 0, last, impatient) {
          @Override
          protected boolean safeToRepeat() {
            return safe;
          }

          @Override
          protected @Nullable Probe probe() {
            return safe ? null : leg.probe(partner, run.engine.workers());
          }

          @Override
          protected void admitted(Gate.Permit permit) {
            run.engine.workers().executeAdmitted(() -> run.now(() -> enter(wait, permit)));
          }

          @Override
          protected void turnedAway() {
            if (wait.end()) {
              run.later(() -> notMade(partnerIsDown()));
            }
          }
        };
    Gate.Permit permit = gate.enter(ticket);
    if (permit == null) {
      wait.undoBy(() -> gate.leave(ticket));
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
      attempt(permit);
    } catch (RuntimeException | Error e) {
      permit.release();
      throw e;
    }
  }

  private void attempt(Gate.Permit permit) {
    run.moved();
    if (run.held.hasExpired()) {
      run.held.verdict = DeadLetterFactory.expired(leg.trail.site());
    }
    if (run.mustStop() || run.held.verdict != null) {
      permit.release();
      abandoned();
      return;
    }
    if (gate.isPaused()) {
      permit.release();
      begin();
      return;
    }
    ReplyMemory memory = run.engine.replyMemory();
    if (!leg.method().isEmpty() && !memory.hasRoom(run)) {
      permit.release();
      memory.await(run, 0, this::begin, this::abandoned);
      return;
    }
    try {
      leg.compose(partner, cargo.keys.forPartner(path));
    } catch (IOException | RuntimeException e) {
      permit.release();
      exchange.setException(e);
      callback.done(false);
      return;
    }
    Transport.Outcome noCredential = leg.authorise(partner);
    if (noCredential != null) {
      new CallAttempt(this, permit, null).judge(noCredential);
    } else if (!isRecorded() && !mustClaimPlace()) {
      sendUnrecorded(permit);
    } else {
      claim(permit, CallRecorder.rowFor(leg, effect));
    }
  }

  private void sendUnrecorded(Gate.Permit permit) {
    CallAttempt sending = new CallAttempt(this, permit, null);
    if (leg.needsKey()) {
      KeyCheck key = new KeyCheck(this);
      String objection = key.objection();
      if (objection != null) {
        permit.release();
        bar(Reason.OUTCOME_UNKNOWN, objection);
        return;
      }
      sending.ifNotActedOn(key.begin());
    }
    sending.send();
  }

  private boolean isRecorded() {
    return effect.repeat() != Repeat.ALWAYS;
  }

  private boolean mustClaimPlace() {
    return leg.trail.lookedUp
        && leg.needsKey()
        && leg.keyOfRoute() == null
        && !run.rerun.hasPassed(leg.ledgerPath);
  }

  private void claim(Gate.Permit permit, Row row) {
    CallRecorder calls = run.engine.unsafeCalls();
    if (!calls.reserve(row)) {
      permit.release();
      long soon = System.currentTimeMillis() + COPY_WAIT_MILLIS;
      run.sleepUntil(soon, "a call with the same key", this::begin, this::abandoned);
      return;
    }
    CallRecorder.Ruling ruling = null;
    try {
      run.held.hasCallRows = true;
      if (!run.engine.ledgerOutage().isStalling()) {
        ruling =
            isRecorded()
                ? calls.claim(row, effect.repeat(), run, leg.trail)
                : calls.claimPlace(row, run, leg.trail);
      }
    } catch (LedgerException e) {
      run.engine.ledgerOutage().failed(String.valueOf(e.getMessage()), true);
    } finally {
      if (!(ruling instanceof CallRecorder.Go)) {
        calls.unreserve(row);
        permit.release();
      }
    }
    if (ruling instanceof CallRecorder.Go && !isRecorded()) {
      calls.unreserve(row);
      sendUnrecorded(permit);
    } else if (ruling instanceof CallRecorder.Go) {
      new CallAttempt(this, permit, row).send();
    } else if (ruling instanceof CallRecorder.Recorded recorded) {
      reuse(recorded);
    } else if (ruling instanceof CallRecorder.Barred barred) {
      bar(barred.reason(), barred.why());
    } else {
      // A write that failed may have been committed all the same.
      run.engine.ledgerOutage().insist(run, () -> calls.release(row), this::begin, this::abandoned);
    }
  }

  private void reuse(CallRecorder.Recorded recorded) {
    run.held.charged.add(path);
    OutageQueue.Chore load =
        () ->
            run.engine
                .unsafeCalls()
                .answerOf(recorded)
                .applyTo(exchange.getMessage(), cargo.headers);
    Runnable go =
        () -> run.engine.ledgerOutage().insist(run, load, this::succeeded, this::abandoned);
    if (recorded.isLarge()) {
      run.held.hasLargeRows = true;
      run.engine.replyMemory().await(run, ReplyBody.SIZE_LIMIT, go, this::abandoned);
    } else {
      go.run();
    }
  }

  private void bar(Reason reason, String why) {
    Bucket bucket = reason == Reason.REJECTED ? Bucket.PERMANENT : Bucket.TRANSIENT;
    StepFailure ending = ending(bucket, reason, why);
    run.held.progress.put(path, run.held.progress(path).of(part()).ended(ending));
    if (reason == Reason.OUTCOME_UNKNOWN) {
      // A confirmed replay must find the call marked as unknown, whatever an earlier run achieved.
      run.held.accepted.remove(path);
      run.held.charged.remove(path);
    }
    notMade(ending);
  }

  private StepFailure partnerIsDown() {
    return ending(Bucket.TRANSIENT, Reason.EXHAUSTED, PARTNER_IS_DOWN);
  }

  private StepFailure ending(Bucket bucket, Reason reason, String why) {
    return new StepFailure(leg.trail.site(), bucket, reason, why, evidence(why, 0, ""));
  }

  StepFailure.Evidence evidence(String error, int status, String reply) {
    return new StepFailure.Evidence(
        partner.name(),
        cargo.mask(leg.destination()),
        error,
        status,
        FailureText.cut(cargo.mask(leg.describe(2 * FailureText.EVIDENCE)), FailureText.EVIDENCE),
        FailureText.cut(cargo.mask(reply), FailureText.EVIDENCE));
  }

  /** Raises much the same exception as the call did, for the sake of the route's onException. */
  private void notMade(StepFailure ending) {
    StepFailure.Evidence was = ending.evidence();
    Exception thrown =
        was.status() == 0
            ? new CamelExchangeException(ending.why(), exchange)
            : new HttpOperationFailedException(
                was.destination(), was.status(), "", null, Map.of(), was.reply());
    failed(thrown, new Fault.NotMade(partner, ending));
  }

  void succeeded() {
    Object body = exchange.getMessage().getBody();
    if (body instanceof LargeReply large) {
      Runnable load =
          () -> {
            LargeReply.load(exchange.getMessage());
            succeeded();
          };
      run.engine.replyMemory().await(run, large.body().size(), load, this::abandoned);
      return;
    }
    if (!leg.method().isEmpty()) {
      int size =
          body instanceof byte[] bytes
              ? bytes.length
              : body instanceof String text ? text.length() : 0;
      run.engine.replyMemory().count(run, size);
    }
    if (!isRecorded()) {
      run.hasLookedUp = true;
      if (!run.held.isFirstRun()) {
        run.rerun.passed(leg.ledgerPath); // It has a row if it was recorded before an edit.
      }
    }
    callback.done(false);
  }

  void failed(Exception thrown, Fault fault) {
    run.explain(thrown, fault);
    exchange.setException(thrown);
    callback.done(false);
  }

  void abandoned() {
    if (exchange.getMessage().getBody() instanceof LargeReply large) {
      large.body().close();
    }
    run.cut(exchange);
    callback.done(false);
  }
}
