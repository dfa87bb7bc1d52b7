package dev.triage.policy;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Says in a sentence what the policy does about a verdict at a first attempt. */
public final class Outlook {
  private static final Retry UNSPENT =
      new Retry(2, Duration.ZERO, 1, Duration.ZERO, Jitter.NONE, Duration.ofDays(1000));

  private Outlook() {}

  /** For the partner to read: while attempts and time remain. */
  public static String of(Verdict verdict, boolean safeToRepeat, @Nullable Duration verifyAfter) {
    return of(verdict, safeToRepeat, verifyAfter, UNSPENT, "");
  }

  /** For an operator to read: under a partner's limits, which a feed's may replace. */
  public static String of(
      Verdict verdict, boolean safeToRepeat, @Nullable Duration verifyAfter, Retry retry) {
    return of(verdict, safeToRepeat, verifyAfter, retry, " " + Policy.TO_AVOID_UNKNOWN);
  }

  private static String of(
      Verdict verdict,
      boolean safeToRepeat,
      @Nullable Duration verifyAfter,
      Retry retry,
      String advice) {
    if (verdict.delivered()) {
      return "Counts as delivered.";
    }
    Attempt first = new Attempt(1, Duration.ZERO, safeToRepeat, 1, verifyAfter);
    Decision decision = Policy.decide(retry, verdict, first, 0);
    if (decision instanceof Decision.Verify verify) {
      return "Verified after "
          + Durations.text(verify.delay())
          + ", and retried only if it did not take effect.";
    }
    if (decision instanceof Decision.Again) {
      Duration named = verdict.namedWait();
      return named == null || named.isZero()
          ? "Retried with backoff."
          : "Retried after at least " + Durations.text(named) + ".";
    }
    if (decision instanceof Decision.DeadLetter deadLetter) {
      return "Dead-lettered at once as "
          + deadLetter.reason()
          + switch (deadLetter.reason()) {
            case FORBIDDEN -> "; " + Policy.FORBIDDEN_TO_PAUSE + " in a row pause the partner.";
            case OUTCOME_UNKNOWN -> ", since the call is not safe to repeat." + advice;
            case EXHAUSTED ->
                ", unless its feed allows more than `attempts: %s` within `give-up-after: %s`."
                    .formatted(retry.attempts(), Durations.text(retry.giveUpAfter()));
            default -> ".";
          };
    }
    return "The partner is paused and an operator is alerted; its messages wait.";
  }
}
