package dev.triage.messaging.topics;

import dev.triage.messaging.DurableSubscription;
import org.jspecify.annotations.Nullable;

/**
 * How a subscription was made, and how far a {@link Replacement} of it has come.
 *
 * @param name the name under which the broker keeps the messages
 * @param spare the name of a second subscription that may exist, whose messages are not needed
 */
record SubscriptionRecord(DurableSubscription subscription, String name, @Nullable String spare) {
  SubscriptionRecord(DurableSubscription subscription) {
    this(subscription, subscription.name(), null);
  }

  SubscriptionRecord withSpare(@Nullable String other) {
    return new SubscriptionRecord(subscription, name, other);
  }

  boolean isOnBridge() {
    return !name.equals(subscription.name());
  }
}
