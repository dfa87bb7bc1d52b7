package dev.triage.messaging.activemq;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.activemq.command.ActiveMQMessage;

/**
 * Notices that the broker has sent a message ahead of an earlier one because of its priority, as it
 * does under prioritizedMessages. That cannot be undone in general: the earlier one may lie behind
 * more messages than a feed can hold. For the messages of one subscription, on one thread.
 */
final class PriorityReordering {
  private static final int KEYS_KEPT = 10_000;

  private record Arrival(long inTime, long sequence, int priority, String sender) {
    static Arrival of(ActiveMQMessage message) {
      return new Arrival(
          message.getBrokerInTime(),
          message.getMessageId().getBrokerSequenceId(),
          message.getPriority(),
          message.getMessageId().getProducerId().getConnectionId());
    }

    /** The sequence starts again with the broker, and racing senders' times may be swapped. */
    boolean mayBeAfter(Arrival other) {
      return inTime > other.inTime || sequence > other.sequence;
    }
  }

  /** Of each key's messages so far, the one that the broker got last. Least recently used first. */
  private final Map<String, Arrival> latest = new LinkedHashMap<>(16, 0.75f, true);

  /** Whether a later message of this key, with a higher priority, was received before this one. */
  boolean wasOvertaken(String key, ActiveMQMessage message) {
    Arrival now = Arrival.of(message);
    Arrival ahead = latest.get(key);
    if (ahead == null || now.mayBeAfter(ahead)) {
      latest.put(key, now);
      if (latest.size() > KEYS_KEPT) {
        latest.remove(latest.keySet().iterator().next());
      }
      return false;
    }
    // A transaction's messages join the queue at its commit, behind what others sent meanwhile.
    boolean mayHaveCommittedLate =
        message.isInTransaction() && !now.sender().equals(ahead.sender());
    return now.priority() < ahead.priority() && !mayHaveCommittedLate;
  }
}
