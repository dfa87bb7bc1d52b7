package dev.triage.delivery.waiting;

import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.PendingMessage;
import dev.triage.model.RetryState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages in memory of one order key, or one message that has none, at one moment. */
final class Line {
  final @Nullable String key;

  /** In the order in which they are to go. */
  final List<PendingMessage> messages = new ArrayList<>(1);

  /** What the scan saw of the first message. */
  Dispatcher.@Nullable Snapshot head;

  /** How many come first with no unread copy of their key ahead of them, and are not leaving. */
  int front;

  /** The share of the feed's memory that the front takes. */
  int weight;

  /** What the first message waits for, if it is a gate, a distant retry or a dead letter. */
  @Nullable WaitCause waitsFor;

  /** Whether that wait is known to be long. It is not at a gate that is open. */
  boolean blocked;

  /** Whether one of its messages is near the broker's limit on deliveries. */
  boolean needsFreshCopy;

  /** Whether it waits for a retry before it comes to its gate again. */
  boolean inBackoff;

  Line(@Nullable String key) {
    this.key = key;
  }

  PendingMessage first() {
    return messages.get(0);
  }

  int attempts() {
    return first().calls.latest().attempts();
  }

  /** Whether its first message could fail as a trial call and still have an attempt left. */
  boolean canBeTrial() {
    RetryState retries = first().calls.latest();
    return retries.attempts() == 0 || retries.attempts() + 1 < retries.allowed();
  }
}
