package dev.triage.call;

import dev.triage.delivery.OutageQueue;
import dev.triage.gate.Gate;
import dev.triage.model.CallKeys;
import dev.triage.model.CallRecord;
import dev.triage.model.FailureSummary;
import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.policy.Bucket;
import dev.triage.policy.Decision;
import dev.triage.policy.Failure;
import dev.triage.policy.Reason;
import dev.triage.policy.Reply;
import dev.triage.policy.Verdict;
import dev.triage.util.Text;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An attempt that has its permit: sends it, classifies what comes back, and tells the gate and the
 * ledger. A failure then goes to {@link StepRetry}, with the policy's decision.
 */
final class CallAttempt {
  private static final Logger LOG = LoggerFactory.getLogger(CallAttempt.class);

  /** A repeat of these must keep its key, or may find that there is nothing left to delete. */
  private static final Set<String> NOTED = Set.of("POST", "PATCH", "DELETE");

  private final Call call;
  private final RunContext context;
  private final Transport transport;
  private final CallRecorder recorder;
  private final Gate.Permit permit;
  private final @Nullable CallRecord record;
  private final Runnable ifNotActedOn;
  private final OutcomeReporter reporter;
  private final long began;

  /** The record is that of a non-idempotent call, claimed and reserved. */
  CallAttempt(Call call, Gate.Permit permit, @Nullable CallRecord record, Runnable ifNotActedOn) {
    this.call = call;
    this.context = call.context;
    this.transport = call.transport;
    this.recorder = context.services.recorder();
    this.permit = permit;
    this.record = record;
    this.ifNotActedOn = ifNotActedOn;
    this.reporter = new OutcomeReporter(context, transport, permit);
    this.began = context.now();
  }

  void send() {
    try {
      transport.send(call.repeatable, this::evaluateOrCrash);
    } catch (RuntimeException | Error e) {
      unreserve();
      throw e;
    }
  }

  /** A transport may call back on a thread of its own, which would drop an exception. */
  private void evaluateOrCrash(Transport.Outcome outcome) {
    try {
      evaluate(outcome);
    } catch (RuntimeException | Error e) {
      unreserve();
      permit.release();
      context.run.crashed(e);
    }
  }

  void evaluate(Transport.Outcome outcome) {
    Failure failure = outcome.failure();
    Verdict verdict = reporter.classify(outcome, failure != null && mayHaveActedBefore());
    if (verdict != null && !verdict.mayHaveActed()) {
      ifNotActedOn.run();
    }
    if (failure == null || verdict == null || verdict.delivered()) {
      delivered();
      return;
    }
    boolean permanent = verdict.bucket() == Bucket.PERMANENT;
    boolean unknown = !call.repeatable && verdict.mayHaveActed();
    if (permanent && transport.routeTakesItForSuccess()) {
      delivered();
    } else if (permanent && transport.routeWantsReply() && !unknown) {
      call.accept();
      permit.answered();
      declined(call::succeeded, call::stopped);
    } else if (verdict.bucket() == Bucket.CREDENTIAL && isCredentialReplaced() && !unknown) {
      permit.release();
      declined(
          () -> call.failed(transport.exception(), new Fault.StaleCredential()), call::stopped);
    } else {
      failed(failure, verdict, unknown);
    }
  }

  /** Other calls' successes allow further renewals, which one refused message must not use up. */
  private boolean isCredentialReplaced() {
    return permit.isOutdated()
        || (context.history.mayRenewCredential(call.id) && transport.renewCredential());
  }

  /** A kill may have cut off an attempt that no record tells of. */
  private boolean mayHaveActedBefore() {
    return call.repeatable
        && (context.origin.message().redelivered()
            || context.history.wasAccepted(call.id)
            || context.history.retryState(call.id.path()).unknownOutcome()
            || context.keys.fate(call.id) != CallKeys.Fate.OPEN);
  }

  private void delivered() {
    RecordedResponse response = call.accept();
    int attempt = context.history.retryState(call.id.path()).attempts() + 1;
    if (attempt > 1) {
      context
          .run
          .log(LOG.atInfo())
          .addKeyValue("attempt", attempt)
          .log("{} accepted attempt {}.", call.partner.name(), attempt);
    }
    if (record == null) {
      if (NOTED.contains(transport.method())) {
        context.history.markAccepted(call.id);
      }
      permit.answered();
      call.succeeded();
      return;
    }
    boolean large = response.body() instanceof LargeReply;
    context.history.markDone(call.id, large);
    // The permit is kept for the write, so that a kill leaves no more calls in doubt than the
    // partner's concurrency.
    Runnable finish = () -> recorder.finish(record, response, context.plan.secrets());
    // A large reply's file does not outlast its run.
    Runnable stop = large ? call::stopped : context.deferring(finish, call::stopped);
    write(finish, permit::answered, call::succeeded, stop);
  }

  private void failed(Failure failure, Verdict verdict, boolean unknown) {
    Reply reply = failure.reply();
    int status = reply == null ? 0 : reply.status();
    String error = Text.shorten(context.mask(FailureSummary.of(failure)), 1_000);
    var evidence = new StepFailure.Evidence(call.partner.name(), "", error, status, "", "", null);
    int forbidden = reporter.countForbidden(verdict);
    Fault.Decided decided =
        new FailureEvaluator(context, transport.location(), transport)
            .decide(failure, verdict, evidence, began, call.repeatable, forbidden, call.part());
    Decision decision = decided.decision();
    StepFailure brief = decided.brief();
    if (decision instanceof Decision.Pause) {
      context.history.allowRenewal(call.id); // A pause spends no attempt, but ends in a new start.
    }
    reporter.failed(verdict, decision, error, status, unknown);

    // With the circuit open, someone who waits gets the fallback now.
    if (call.impatient && decision instanceof Decision.Again && call.gate().isCircuitOpen()) {
      decision = new Decision.DeadLetter(Reason.EXHAUSTED, Call.PARTNER_IS_DOWN);
      brief = brief.because(Reason.EXHAUSTED, Call.PARTNER_IS_DOWN);
    }
    String body = reply == null ? "" : reply.body();
    Supplier<StepFailure.Evidence> whole = () -> call.evidence(error, status, body);
    RetryState state = decided.state();
    if (decision instanceof Decision.Verify verify) {
      state = inDoubt(state, verify, brief.with(whole.get()));
    }
    Fault fault = new Fault.Decided(decision, state, brief, whole);
    Runnable report = () -> call.failed(transport.exception(), fault);
    if (unknown) {
      unreserve();
      report.run();
    } else {
      declined(report, report); // The attempt counts even if the run is interrupted.
    }
  }

  private RetryState inDoubt(RetryState state, Decision.Verify verify, StepFailure failure) {
    long askAt = state.dueAt();
    // Both waits count from the attempt's end, and each gets a millisecond for the clock's
    // rounding.
    Long repeatAt =
        verify.ifNotActed() instanceof Decision.Again again
            ? askAt + again.delay().minus(verify.delay()).toMillis() + 1
            : null;
    String claim = Objects.requireNonNull(record).claim();
    return state.inDoubt(
        new RetryState.Doubt(call.id.ledgerPath(), claim, askAt, repeatAt, failure));
  }

  /** The partner did not act, so a recorded call's key is free again. */
  private void declined(Runnable then, Runnable interrupted) {
    if (record == null) {
      then.run();
    } else {
      Runnable release = () -> recorder.release(record);
      write(release, () -> {}, then, context.deferring(release, interrupted));
    }
  }

  /** {@code afterFirstTry} runs as soon as the write is made or has to wait, before all else. */
  private void write(Runnable write, Runnable afterFirstTry, Runnable then, Runnable interrupted) {
    OutageQueue ledger = context.services.ledgerOutage();
    boolean written = ledger.tryNow(write::run);
    afterFirstTry.run();
    if (written) {
      unreserved(then).run();
    } else {
      ledger.await(context.run, write::run, unreserved(then), unreserved(interrupted));
    }
  }

  private Runnable unreserved(Runnable then) {
    return () -> {
      unreserve();
      then.run();
    };
  }

  private void unreserve() {
    if (record != null) {
      recorder.unreserve(record);
    }
  }
}
