package dev.triage.delivery;

import dev.triage.config.AfterDeadLetter;
import dev.triage.config.Config;
import dev.triage.config.FeedConfig;
import dev.triage.config.Order;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Secrets;
import dev.triage.ledger.DeadLetterIndex;
import dev.triage.messaging.DurableSubscription;
import dev.triage.model.MessageKeys;
import dev.triage.model.Step;
import dev.triage.policy.Retry;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One feed as one version of the routes has it.
 *
 * @param topic the subscription that fills the queue, if the route starts at a topic
 * @param steps all steps of all routes of this version, by ledger id
 */
public record FeedPlan(
    String name,
    String queue,
    @Nullable String selector,
    @Nullable DurableSubscription topic,
    Config config,
    Map<String, Step> steps,
    Secrets secrets) {

  public FeedConfig settings() {
    return config.feed(name);
  }

  public String deadLetterQueue() {
    return Objects.requireNonNullElse(settings().deadLetterQueue(), "DLQ." + queue);
  }

  public boolean isOrdered() {
    return settings().order() == Order.KEY || settings().order() == Order.STRICT;
  }

  boolean holdsAfterDeadLetter() {
    return settings().afterDeadLetter() == AfterDeadLetter.HOLD;
  }

  /** Whether a dead letter may hold this line, which may date from another {@code order}. */
  boolean mayHold(String line) {
    return holdsAfterDeadLetter()
        && line.equals(MessageKeys.WHOLE_QUEUE) == (settings().order() == Order.STRICT);
  }

  /** Where the order keys come from. It is stored: a change makes keyed dead letters unsure. */
  String keyScheme() {
    if (!isOrdered()) {
      return DeadLetterIndex.UNORDERED;
    }
    String unkeyed = settings().order() == Order.STRICT ? "queue" : "JMSXGroupID";
    return Objects.requireNonNullElse(settings().key(), unkeyed);
  }

  /** Says, in the settings' words, how messages get their lines. It is stored. */
  public String lineScheme() {
    return switch (settings().order()) {
      case KEY -> "key: " + keyScheme();
      case STRICT -> "order: strict";
      case NONE, VERSION -> "no order";
    };
  }

  boolean hasSameKeys(FeedPlan other) {
    return settings().order() == other.settings().order()
        && Objects.equals(settings().key(), other.settings().key());
  }

  boolean hasSameSubscription(FeedPlan other) {
    return isOrdered() == other.isOrdered()
        && Objects.equals(selector, other.selector)
        && deadLetterQueue().equals(other.deadLetterQueue());
  }

  public Retry retry(@Nullable PartnerConfig partner) {
    return config.retryFor(settings(), partner);
  }
}
