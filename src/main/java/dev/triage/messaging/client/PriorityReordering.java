package dev.triage.messaging.client;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Notices that the broker has sent a message ahead of an earlier one because of its priority, as
 * Artemis does, and Classic under prioritizedMessages. That cannot be undone in general: the
 * earlier one may lie behind more messages than a feed can hold. For the messages of one
 * subscription, on one thread.
 */
public final class PriorityReordering {
  private static final int KEYS_KEPT = 10_000;

  /**
   * Where a message stands on its queue, and who sent it.
   *
   * @param transacted whether it may have been sent in a transaction
   */
  public record Arrival(
      long inTime, long sequence, int priority, String sender, boolean transacted) {
    /** The sequence starts again with the broker, and racing senders' times may be swapped. */
    boolean mayBeAfter(Arrival other) {
      return inTime > other.inTime || sequence > other.sequence;
    }
  }

  /** Of each key's messages so far, the one that the broker got last. Least recently used first. */
  private final Map<String, Arrival> latest = new LinkedHashMap<>(16, 0.75f, true);

  /** Whether a later message of this key, with a higher priority, was received before this one. */
  public boolean wasOvertaken(String key, Arrival now) {
    Arrival ahead = latest.get(key);
    if (ahead == null || now.mayBeAfter(ahead)) {
      latest.put(key, now);
      if (latest.size() > KEYS_KEPT) {
        latest.remove(latest.keySet().iterator().next());
      }
      return false;
    }
    // A transaction's messages join the queue at its commit, behind what others sent meanwhile.
    boolean mayHaveCommittedLate = now.transacted() && !now.sender().equals(ahead.sender());
    return now.priority() < ahead.priority() && !mayHaveCommittedLate;
  }
}
