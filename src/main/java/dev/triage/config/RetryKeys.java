package dev.triage.config;

import static java.util.Objects.requireNonNullElse;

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

  static RetryKeys read(Setting setting) {
    Section retry =
        setting.section(
            "attempts", "first-wait", "multiplier", "max-wait", "jitter", "give-up-after");
    return new RetryKeys(
        retry.get("attempts").map(it -> it.whole(1, 1_000_000)).orElse(null),
        retry.get("first-wait").map(Setting::duration).orElse(null),
        retry.get("multiplier").map(it -> it.number(1, 1000)).orElse(null),
        retry.get("max-wait").map(Setting::duration).orElse(null),
        retry.get("jitter").map(it -> it.oneOf(Jitter.values())).orElse(null),
        retry.get("give-up-after").map(Setting::duration).orElse(null));
  }

  Retry over(Retry base) {
    return new Retry(
        requireNonNullElse(attempts, base.attempts()),
        requireNonNullElse(firstWait, base.firstWait()),
        requireNonNullElse(multiplier, base.multiplier()),
        requireNonNullElse(maxWait, base.maxWait()),
        requireNonNullElse(jitter, base.jitter()),
        requireNonNullElse(giveUpAfter, base.giveUpAfter()));
  }
}
