package dev.triage.call;

import dev.triage.delivery.OutageQueue;
import dev.triage.delivery.RouteRun;
import dev.triage.gate.Gate;
import dev.triage.ledger.CallStore.Row;
import dev.triage.model.CallKeys;
import dev.triage.model.FailureSummary;
import dev.triage.model.StepFailure;
import dev.triage.policy.Bucket;
import dev.triage.policy.Decision;
import dev.triage.policy.Failure;
import dev.triage.policy.Reason;
import dev.triage.policy.Reply;
import dev.triage.policy.Verdict;
import dev.triage.util.FailureText;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An attempt that has its permit: sends it, classifies what comes back, and tells the gate and the
 * ledger. A failure then goes to the error handler, with the policy's decision.
 */
final class CallAttempt {
  private static final Logger LOG = LoggerFactory.getLogger(CallAttempt.class);

  /** A repeat of these must keep its key, or may find that there is nothing left to delete. */
  private static final Set<String> NOTED = Set.of("POST", "PATCH", "DELETE");

  private final Call call;
  private final Transport leg;
  private final RouteRun run;
  private final Gate.Permit permit;
  private final @Nullable Row row;
  private final long began = System.currentTimeMillis();
  private final OutcomeReporter hearing;
  private Runnable notActedOn = () -> {};

  /** The row is that of an unsafe call, claimed and reserved. */
  CallAttempt(Call call, Gate.Permit permit, @Nullable Row row) {
    this.call = call;
    this.leg = call.leg;
    this.run = call.run;
    this.permit = permit;
    this.row = row;
    this.hearing = new OutcomeReporter(run.engine, call.cargo, call.partner, permit);
  }

  void ifNotActedOn(Runnable then) {
    notActedOn = then;
  }

  void send() {
    try {
      leg.send(call.partner, call.safe, this::judgeOrCrash);
    } catch (RuntimeException | Error e) {
      unreserve();
      throw e;
    }
  }

  /** A producer may call back on a thread of its own, which would drop an exception. */
  private void judgeOrCrash(Transport.Outcome outcome) {
    try {
      judge(outcome);
    } catch (RuntimeException | Error e) {
      unreserve();
      permit.release();
      run.crashed(e);
    }
  }

  void judge(Transport.Outcome outcome) {
    Failure failure = outcome.failure();
    Verdict verdict = failure == null ? null : classify(failure, outcome.arrived());
    Bucket bucket = verdict == null ? null : verdict.bucket();
    hearing.count(verdict);
    if (verdict != null && !verdict.mayHaveActed()) {
      notActedOn.run();
    }
    if (failure == null || verdict == null || verdict.delivered()) {
      delivered();
    } else if (bucket == Bucket.PERMANENT && leg.routeTakesItForSuccess()) {
      delivered();
    } else if (bucket == Bucket.PERMANENT
        && leg.routeWantsReply()
        && (call.safe || !verdict.mayHaveActed())) {
      leg.accept();
      permit.answered();
      declined(call::succeeded);
    } else if (bucket == Bucket.CREDENTIAL
        && (permit.isOutdated() || renewedOnce())
        && (call.safe || !verdict.mayHaveActed())) {
      permit.release();
      declined(() -> call.failed(leg.exception(), new Fault.Excused()));
    } else {
      failed(failure, verdict);
    }
  }

  /** Other calls' successes allow further renewals, which one refused message must not use up. */
  private boolean renewedOnce() {
    return run.held.renewed.add(attempt()) && leg.renewCredential(call.partner);
  }

  private String attempt() {
    return call.path + " " + run.held.progress(call.path).attempts();
  }

  private Verdict classify(Failure failure, boolean arrived) {
    // A kill may have cut off an attempt that no record tells of.
    boolean unknownBefore =
        call.safe
            && (run.held.message.redelivered()
                || run.held.accepted.contains(call.path)
                || run.held.progress(call.path).unknownOutcome()
                || call.cargo.keys.fate(call.path) != CallKeys.Fate.OPEN);
    return hearing.classify(failure, arrived, unknownBefore);
  }

  private void delivered() {
    RecordedResponse answer = leg.accept();
    int failedBefore = run.held.progress(call.path).attempts();
    if (failedBefore > 0) {
      FailureText.about(call.cargo.plan.name(), run.held.origin.correlationId(), LOG.atInfo())
          .addKeyValue("attempt", failedBefore + 1)
          .log("{} accepted attempt {}.", call.partner.name(), failedBefore + 1);
    }
    if (row == null) {
      if (NOTED.contains(leg.method())) {
        run.held.accepted.add(call.path);
      }
      permit.answered();
      call.succeeded();
      return;
    }
    run.held.charged.add(call.path);
    if (answer.body() instanceof LargeReply) {
      run.held.hasLargeRows = true;
    }
    // The permit is kept for the write, so that a kill leaves no more calls in doubt than the
    // partner's concurrency.
    record(
        () -> run.engine.unsafeCalls().finish(row, answer, call.cargo.plan.secrets()),
        permit::answered,
        call::succeeded);
  }

  private void failed(Failure failure, Verdict verdict) {
    Reply reply = failure.reply();
    int status = reply == null ? 0 : reply.status();
    String error = FailureText.cut(call.cargo.mask(FailureSummary.of(failure)), 1_000);
    StepFailure.Evidence evidence =
        new StepFailure.Evidence(call.partner.name(), "", error, status, "", "");
    int forbidden = hearing.countForbidden(verdict);
    Fault.Judged judged =
        new FailureEvaluator(run, call.cargo, leg.trail.site(), call.partner)
            .attempt(verdict, evidence, began, call.safe, forbidden, call.part());
    boolean unknown = !call.safe && verdict.mayHaveActed();

    if (judged.decision() instanceof Decision.Pause) {
      run.held.renewed.remove(attempt()); // A pause spends no attempt, but its end is a new start.
    }
    hearing.failed(verdict, judged.decision(), error, status, unknown);

    Fault.Judged fault =
        cutShort(judged)
            .with(() -> call.evidence(error, status, reply == null ? "" : reply.body()));
    Runnable report = () -> call.failed(leg.exception(), fault);
    if (unknown) {
      unreserve();
      report.run();
    } else {
      declined(report);
    }
  }

  /** With the circuit open, someone who waits gets the fallback now. */
  private Fault.Judged cutShort(Fault.Judged judged) {
    if (!(call.impatient
        && judged.decision() instanceof Decision.Again
        && call.gate.isCircuitOpen())) {
      return judged;
    }
    return new Fault.Judged(
        call.partner,
        new Decision.DeadLetter(Reason.EXHAUSTED, Call.PARTNER_IS_DOWN),
        judged.progress(),
        judged.brief().because(Reason.EXHAUSTED, Call.PARTNER_IS_DOWN));
  }

  /** The partner did not act, so an unsafe call's key is free again. */
  private void declined(Runnable then) {
    if (row == null) {
      then.run();
    } else {
      record(() -> run.engine.unsafeCalls().release(row), () -> {}, then);
    }
  }

  /**
   * {@code afterFirstTry} runs as soon as the write is made or has to wait, and before all else.
   */
  private void record(OutageQueue.Chore write, Runnable afterFirstTry, Runnable then) {
    OutageQueue ledger = run.engine.ledgerOutage();
    boolean written = ledger.tryNow(write);
    afterFirstTry.run();
    Runnable done =
        () -> {
          unreserve();
          then.run();
        };
    if (written) {
      done.run();
    } else {
      ledger.await(
          run,
          write,
          done,
          () -> {
            unreserve();
            call.abandoned();
          });
    }
  }

  private void unreserve() {
    if (row != null) {
      run.engine.unsafeCalls().unreserve(row);
    }
  }
}
