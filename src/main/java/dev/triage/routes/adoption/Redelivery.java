package dev.triage.routes.adoption;

import dev.triage.config.Place;
import dev.triage.config.RetryKeys;
import dev.triage.policy.Durations;
import dev.triage.policy.Jitter;
import dev.triage.policy.Retry;
import java.math.BigDecimal;
import java.time.Duration;
import org.apache.camel.model.RedeliveryPolicyDefinition;
import org.apache.camel.processor.errorhandler.RedeliveryPolicy;
import org.apache.camel.reifier.errorhandler.ErrorHandlerReifier;
import org.apache.camel.support.CamelContextHelper;
import org.apache.camel.util.StringHelper;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Makes a retry schedule of one of Camel's redelivery policies. */
record Redelivery(RedeliveryPolicy policy, boolean limited) {
  /** The most that triage.yaml allows for each, which stand for "no limit". */
  private static final int MOST_ATTEMPTS = 1_000_000;

  private static final Duration LONGEST = Duration.ofDays(366);
  static final Redelivery NONE = new Redelivery(new RedeliveryPolicy(), false);

  /** With what the definition sets. It is {@code limited} once the number of redeliveries is. */
  Redelivery with(@Nullable RedeliveryPolicyDefinition written, Sources sources, Place place) {
    if (written == null) {
      return this;
    }
    try {
      Redelivery merged =
          new Redelivery(
              ErrorHandlerReifier.createRedeliveryPolicy(written, sources.camel(), policy),
              limited
                  || written.getMaximumRedeliveries() != null
                  || Boolean.TRUE.equals(
                      CamelContextHelper.parseBoolean(
                          sources.camel(), written.getDisableRedelivery())));
      String pattern = merged.policy.getDelayPattern();
      if (merged.hasPattern() && !pattern.matches("(\\d{1,6}:\\d{1,10}(;|$))+")) {
        throw new IllegalArgumentException("Write delayPattern as in 1:1000;5:60000");
      }
      return merged;
    } catch (RuntimeException e) {
      String why = NestedExceptionUtils.getMostSpecificCause(e).getMessage();
      throw place.error("this redelivery policy cannot be read. " + why);
    }
  }

  int attempts() {
    int redeliveries = policy.getMaximumRedeliveries();
    return redeliveries < 0 ? MOST_ATTEMPTS : Math.min(redeliveries, MOST_ATTEMPTS - 1) + 1;
  }

  private boolean hasPattern() {
    return policy.getDelayPattern() != null && !policy.getDelayPattern().isEmpty();
  }

  RetryKeys keys() {
    long first = Math.max(0, policy.getRedeliveryDelay());
    long longest =
        policy.getMaximumRedeliveryDelay() > 0
            ? policy.getMaximumRedeliveryDelay()
            : LONGEST.toMillis();
    double multiplier =
        policy.isUseExponentialBackOff() ? Math.max(1, policy.getBackOffMultiplier()) : 1;
    if (hasPattern()) {
      // The gentlest backoff that never waits less than the pattern, so it gives up no sooner.
      first = 0;
      longest = 0;
      multiplier = 1;
      for (String group : policy.getDelayPattern().split(";", 0)) {
        int from = Integer.parseInt(StringHelper.before(group, ":"));
        long delay = Long.parseLong(StringHelper.after(group, ":"));
        longest = Math.max(longest, delay);
        if (first == 0 || from <= 1) {
          first = delay;
        } else {
          double needed = Math.pow((double) delay / first, 1.0 / (from - 1));
          multiplier = Math.max(multiplier, Math.ceil(needed * 100) / 100);
        }
      }
    }
    Retry retry =
        new Retry(
            attempts(),
            Duration.ofMillis(Math.min(first, longest)),
            multiplier,
            Duration.ofMillis(longest),
            policy.isUseCollisionAvoidance() && !hasPattern() ? Jitter.EQUAL : Jitter.NONE,
            LONGEST);
    // Camel has no time limit. Triage's stays only where the schedule cannot come near it.
    double total = retry.waitAfter(attempts() - 1, 1).toMillis() * (attempts() - 1.0);
    boolean brief =
        attempts() < MOST_ATTEMPTS && total < Retry.DEFAULT.giveUpAfter().toMillis() / 2.0;
    return new RetryKeys(
        retry.attempts(),
        retry.firstWait(),
        multiplier,
        retry.maxWait(),
        retry.jitter(),
        brief ? null : LONGEST);
  }

  /** In the words of triage.yaml. */
  String describe() {
    if (attempts() == 1) {
      return "`retry: { attempts: 1 }`";
    }
    Retry retry = keys().over(Retry.DEFAULT);
    return "`retry: { attempts: %d, first-wait: %s, multiplier: %s, max-wait: %s, jitter: %s, give-up-after: %s }`%s"
        .formatted(
            retry.attempts(),
            Durations.text(retry.firstWait()),
            BigDecimal.valueOf(retry.multiplier()).stripTrailingZeros().toPlainString(),
            Durations.text(retry.maxWait()),
            retry.jitter(),
            Durations.text(retry.giveUpAfter()),
            hasPattern() ? ", which never waits less than its delayPattern" : "");
  }
}
