package dev.triage.policy;

import dev.triage.policy.Decision.Again;
import dev.triage.policy.Decision.DeadLetter;
import dev.triage.policy.Decision.Pause;
import java.time.Duration;

/** Decides between another attempt, a dead letter and a pause. */
public final class Policy {
  /** One 403 may concern one record. This many in a row concern the credential. */
  public static final int FORBIDDEN_TO_PAUSE = 3;

  static final String TO_AVOID_UNKNOWN =
      "To avoid this, give the partner `idempotent: true` in triage.yaml if it honours"
          + " Idempotency-Key, a `verify` route that asks it, or a rule with `acted: false` if this failure"
          + " means that it did not act.";

  /** Jitter adds up to this share to a wait that the partner named. */
  private static final double SPREAD_ABOVE_NAMED_WAIT = 0.1;

  private Policy() {}

  /**
   * Decides about an attempt that was not delivered.
   *
   * @param draw a random number from 0 to 1
   */
  public static Decision decide(Retry retry, Verdict verdict, Attempt attempt, double draw) {
    Bucket bucket = verdict.bucket();
    if (bucket == null) {
      throw new IllegalArgumentException("A delivered call needs no decision");
    }
    if (verdict.mayHaveActed() && !attempt.safeToRepeat()) {
      Duration verifyAfter = attempt.verifyAfter();
      if (verifyAfter != null) {
        return new Decision.Verify(verifyAfter, againOrExhausted(retry, verdict, attempt, draw));
      }
      return new DeadLetter(
          Reason.OUTCOME_UNKNOWN,
          verdict.why()
              + " The partner may have acted, and this call is not safe to repeat: ask them before"
              + " you replay it. "
              + TO_AVOID_UNKNOWN);
    }
    return switch (bucket) {
      case TRANSIENT -> againOrExhausted(retry, verdict, attempt, draw);
      case PERMANENT -> new DeadLetter(verdict.reason(), verdict.why());
      case CREDENTIAL -> pauseOrForbidden(verdict, attempt.forbiddenInARow());
    };
  }

  private static Decision pauseOrForbidden(Verdict verdict, int inARow) {
    if (verdict.reason() != Reason.FORBIDDEN) {
      return new Pause(verdict.why());
    }
    return inARow < FORBIDDEN_TO_PAUSE
        ? new DeadLetter(Reason.FORBIDDEN, verdict.why() + " It may concern this record only.")
        : new Pause(verdict.why() + " That makes " + inARow + " in a row.");
  }

  private static Decision againOrExhausted(
      Retry retry, Verdict verdict, Attempt attempt, double draw) {
    if (attempt.number() >= retry.attempts()) {
      return new DeadLetter(
          Reason.EXHAUSTED,
          "%s That was attempt %s of %s."
              .formatted(verdict.why(), attempt.number(), retry.attempts()));
    }
    Duration left = retry.giveUpAfter().minus(attempt.elapsed());
    Duration named = verdict.namedWait() == null ? Duration.ZERO : verdict.namedWait();
    Duration wait = longer(retry.waitAfter(attempt.number(), draw), named);
    if (wait.compareTo(left) > 0) {
      return new DeadLetter(
          Reason.EXHAUSTED,
          "%s The next wait (%s) would pass give-up-after (%s)."
              .formatted(verdict.why(), Durations.text(wait), Durations.text(retry.giveUpAfter())));
    }
    double spread = retry.jitter() == Jitter.NONE ? 0 : SPREAD_ABOVE_NAMED_WAIT * draw;
    Duration spreadOut = named.plusMillis(Math.round(named.toMillis() * spread));
    return new Again(longer(wait, spreadOut.compareTo(left) > 0 ? left : spreadOut));
  }

  private static Duration longer(Duration a, Duration b) {
    return a.compareTo(b) >= 0 ? a : b;
  }
}
