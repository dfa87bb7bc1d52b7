package dev.triage.call;

import dev.triage.delivery.DeliveryListener;
import dev.triage.gate.Gate;
import dev.triage.gate.Pauses;
import dev.triage.model.FailureSummary;
import dev.triage.policy.Bucket;
import dev.triage.policy.Classifier;
import dev.triage.policy.Decision;
import dev.triage.policy.Failure;
import dev.triage.policy.Reason;
import dev.triage.policy.Verdict;
import dev.triage.util.Text;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the listener and the gate how a call or a side call ended. Made as the call goes out. */
final class OutcomeReporter {
  private static final Logger LOG = LoggerFactory.getLogger(OutcomeReporter.class);
  private static final int BRIEF = 200;

  private final RunContext context;
  private final Transport call;
  private final Gate.Permit permit;
  private final DeliveryListener.Attempt listener;
  private final long began;

  OutcomeReporter(RunContext context, Transport call, Gate.Permit permit) {
    this.context = context;
    this.call = call;
    this.permit = permit;
    var target =
        new DeliveryListener.Target(
            call.gate().partner(),
            call.gate().name(),
            call.method(),
            () -> context.mask(call.destination()),
            call.location());
    this.listener = context.run.listener().attemptBegan(target);
    call.traceAs(listener.traceparent());
    this.began = context.services.workers().nanos();
  }

  /** Classifies the outcome and tells the listener. Null for a plain success. */
  @Nullable Verdict classify(Transport.Outcome outcome, boolean unknownBefore) {
    Failure failure = outcome.failure();
    Verdict verdict = null;
    if (failure != null) {
      Instant now = Instant.ofEpochMilli(context.now());
      Verdict it = Classifier.classify(call.partner().rules(), failure, unknownBefore, now);
      boolean mayHaveActed = it.mayHaveActed() && outcome.arrived();
      verdict = new Verdict(it.bucket(), it.why(), mayHaveActed, it.reason(), it.namedWait());
    }
    Bucket bucket = verdict == null ? null : verdict.bucket();
    long nanos = context.services.workers().nanos() - began;
    String error =
        failure == null || bucket == null
            ? ""
            : Text.shorten(context.mask(FailureSummary.of(failure)), BRIEF);
    listener.ended(new DeliveryListener.Result(nanos, call.status(), bucket, error));
    return verdict;
  }

  /** Counts a plain 403, and returns how many have come in a row. For any other verdict, 0. */
  int countForbidden(Verdict verdict) {
    return verdict.reason() == Reason.FORBIDDEN ? permit.forbidden() : 0;
  }

  /**
   * Tells the gate of a failure, and gives the permit back.
   *
   * @param error masked already
   * @param unknown whether its outcome is unknown and it is not safe to repeat
   */
  void failed(Verdict verdict, Decision decision, String error, int status, boolean unknown) {
    String brief = Text.shorten(error, BRIEF);
    if (decision instanceof Decision.Pause pause) {
      // The gate closes before the permit is given back, or the next call would slip through.
      String why = context.mask(pause.why()) + " (" + brief + ")";
      context.adapter.credentialRefused(call, permit, why, status);
      permit.release();
    } else if (verdict.bucket() == Bucket.TRANSIENT || unknown) {
      permit.failed(
          new Gate.Miss(
              brief, verdict.namedWait(), unknown && !(decision instanceof Decision.Verify)));
    } else if (verdict.reason() == Reason.FORBIDDEN) {
      permit.release();
    } else if (verdict.reason() == Reason.REJECTED) {
      pauseIfTooMany(permit.rejected(status, verdict.why()), status, brief);
      permit.release();
    } else {
      permit.answered();
    }
  }

  private void pauseIfTooMany(int inARow, int status, String error) {
    int limit = call.partner().pauseAfterRejections();
    if (limit > 0 && inARow >= limit) {
      String why =
          "It rejected %d calls in a row in the same way (%s). Fix the cause, and replay their dead letters."
              .formatted(inARow, error);
      if (context.services.pauses().begin(Pauses.ofPartner(permit.gateName()), why, status, null)) {
        LOG.warn("{} is paused, and its messages wait: {}", permit.gateName(), why);
      }
    }
  }
}
