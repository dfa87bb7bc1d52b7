package dev.triage.call;

import dev.triage.camel.MessageContext;
import dev.triage.delivery.Engine;
import dev.triage.gate.Gate;
import dev.triage.partner.Partner;
import dev.triage.policy.Bucket;
import dev.triage.policy.Classifier;
import dev.triage.policy.Decision;
import dev.triage.policy.Failure;
import dev.triage.policy.Reason;
import dev.triage.policy.Verdict;
import dev.triage.util.FailureText;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the metrics and the gate hear of a call, a side call included. Made as the call goes out.
 */
final class OutcomeReporter {
  private static final int BRIEF = 200;

  private final Engine engine;
  private final MessageContext cargo;
  private final Partner partner;
  private final Gate.Permit permit;
  private final long began = System.nanoTime();

  OutcomeReporter(Engine engine, MessageContext cargo, Partner partner, Gate.Permit permit) {
    this.engine = engine;
    this.cargo = cargo;
    this.partner = partner;
    this.permit = permit;
  }

  /** Counts the call. The verdict is null for a plain success. */
  void count(@Nullable Verdict verdict) {
    Bucket bucket = verdict == null ? null : verdict.bucket();
    engine.tally().called(cargo.plan.name(), partner.name(), bucket, System.nanoTime() - began);
  }

  Verdict classify(Failure failure, boolean arrived, boolean unknownBefore) {
    Verdict verdict =
        Classifier.classify(partner.config().rules(), failure, unknownBefore, Instant.now());
    return arrived
        ? verdict
        : new Verdict(
            verdict.bucket(), verdict.why(), false, verdict.reason(), verdict.namedWait());
  }

  /** Counts a plain 403, and returns how many have come in a row. For any other verdict, 0. */
  int countForbidden(Verdict verdict) {
    return verdict.reason() == Reason.FORBIDDEN ? permit.forbidden() : 0;
  }

  /**
   * Tells the gate of a failure, and gives the permit back.
   *
   * @param error masked already
   * @param unknown whether it leaves a dead letter of unknown outcome
   */
  void failed(Verdict verdict, Decision decision, String error, int status, boolean unknown) {
    String brief = FailureText.cut(error, BRIEF);
    if (decision instanceof Decision.Pause pause) {
      // The gate closes before the permit is given back, or the next call would slip through.
      engine
          .credentials()
          .refused(partner, permit, cargo.mask(pause.why()) + " (" + brief + ")", status);
      permit.release();
    } else if (verdict.bucket() == Bucket.TRANSIENT || unknown) {
      permit.failed(new Gate.Miss(brief, verdict.namedWait(), unknown));
    } else if (verdict.reason() == Reason.FORBIDDEN) {
      permit.release();
    } else {
      permit.answered();
    }
  }
}
