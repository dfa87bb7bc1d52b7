package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.MemoryBudget;
import dev.triage.messaging.client.PriorityReordering;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.activemq.command.ActiveMQMessage;

/**
 * Puts the head of a queue back in order. When two consumers fail in quick succession, a broker
 * with default settings redelivers the second one's messages behind the rest of the first one's.
 * One with prioritizedMessages sends the higher priorities first.
 */
final class Redeliveries {
  /** The sequence number alone will not do: it starts again when the broker does. */
  private static final Comparator<ActiveMQMessage> ARRIVAL =
      Comparator.comparingLong(ActiveMQMessage::getBrokerInTime)
          .thenComparingLong(message -> message.getMessageId().getBrokerSequenceId());

  private Redeliveries() {}

  /**
   * Receives until no earlier message can still be coming, or up to the limits, and sorts.
   *
   * @param first the first message that the subscription received
   */
  static List<ActiveMQMessage> inOrder(ActiveMQMessage first, ActiveMqSubscription from)
      throws BrokerException {
    List<ActiveMQMessage> head = new ArrayList<>();
    long bytes = 0;
    int unflaggedInARow = 0;
    boolean mixed = false;
    boolean prioritized = false;
    PriorityReordering overtaking = new PriorityReordering();
    // A raised priority may have overtaken messages that are still on their way.
    boolean raised = first.getPriority() > ActiveMQMessage.DEFAULT_PRIORITY;
    for (ActiveMQMessage next = first;
        next != null;
        next = from.next(mixed || raised ? 1500 : 50)) {
      head.add(next);
      bytes += PrefetchLimit.bytesOf(next);
      prioritized |= overtaking.wasOvertaken("", ActiveMqMessage.arrivalOf(next));
      mixed |= prioritized || next.isRedelivered();
      unflaggedInARow = next.isRedelivered() ? 0 : unflaggedInARow + 1;
      // What a consumer had prefetched but not received comes back unflagged, among the flagged.
      boolean pastRedeliveries = !prioritized && unflaggedInARow > ActiveMqBroker.PREFETCH;
      boolean sentSinceWeBegan = next.getBrokerInTime() > first.getBrokerOutTime();
      // All that the last two owners had may have come back mixed up.
      boolean full =
          head.size() >= 2 * MemoryBudget.FEED_MESSAGES || bytes >= 2 * MemoryBudget.FEED_BYTES;
      if (pastRedeliveries || sentSinceWeBegan || full) {
        break;
      }
    }
    if (mixed) {
      head.sort(ARRIVAL);
    }
    return head;
  }
}
