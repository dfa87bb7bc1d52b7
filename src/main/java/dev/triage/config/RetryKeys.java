package dev.triage.config;

import static java.util.Objects.requireNonNullElse;

import dev.triage.policy.Failure;
import dev.triage.policy.Jitter;
import dev.triage.policy.Retry;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The keys that one {@code retry} section sets. */
public record RetryKeys(
    @Nullable Integer attempts,
    @Nullable Duration firstWait,
    @Nullable Double multiplier,
    @Nullable Duration maxWait,
    @Nullable Jitter jitter,
    @Nullable Duration giveUpAfter) {

  public static final RetryKeys NONE = new RetryKeys(null, null, null, null, null, null);

  /**
   * The keys that a route gives for one class of exception.
   *
   * @param coversReplies whether a partner's error reply counts as such an exception
   */
  public record ForFailure(String type, boolean coversReplies, RetryKeys keys) {
    boolean covers(@Nullable Failure failure) {
      if (failure == null) {
        return coversReplies;
      }
      return failure.thrown() == null ? coversReplies : failure.thrown().types().contains(type);
    }
  }

  /** Of a feed or a partner. */
  static RetryKeys of(Section owner) {
    return owner.read("retry", RetryKeys::read).orElse(NONE);
  }

  private static RetryKeys read(Setting setting) {
    Section retry =
        setting.section(
            "attempts", "first-wait", "multiplier", "max-wait", "jitter", "give-up-after");
    return new RetryKeys(
        retry.read("attempts", it -> it.whole(1, 1_000_000)).orElse(null),
        retry.read("first-wait", Setting::duration).orElse(null),
        retry.read("multiplier", it -> it.number(1, 1000)).orElse(null),
        retry.read("max-wait", Setting::duration).orElse(null),
        retry.read("jitter", it -> it.oneOf(Jitter.values())).orElse(null),
        retry.read("give-up-after", Setting::duration).orElse(null));
  }

  public Retry over(Retry base) {
    return new Retry(
        requireNonNullElse(attempts, base.attempts()),
        requireNonNullElse(firstWait, base.firstWait()),
        requireNonNullElse(multiplier, base.multiplier()),
        requireNonNullElse(maxWait, base.maxWait()),
        requireNonNullElse(jitter, base.jitter()),
        requireNonNullElse(giveUpAfter, base.giveUpAfter()));
  }
}
