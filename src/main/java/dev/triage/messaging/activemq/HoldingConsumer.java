package dev.triage.messaging.activemq;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQMessageConsumer;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ConsumerId;
import org.jspecify.annotations.Nullable;

/**
 * A consumer in individual-acknowledge mode that can hold thousands of messages. The client's own
 * lists them for {@code recover()}, which Triage never calls, and searches that list from the wrong
 * end for each acknowledgement.
 */
final class HoldingConsumer extends ActiveMQMessageConsumer {
  /** Apart from the ids of browsers and of the wait queues' consumers. */
  private static final long ID = 1L << 49;

  HoldingConsumer(ActiveMQConnection connection, String queue, @Nullable String selector)
      throws JMSException {
    super(
        (ActiveMQSession) connection.createSession(false, ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE),
        new ConsumerId(TransactedSender.sessionOf(connection), ID),
        new ActiveMQQueue(queue),
        /* name= */ null,
        selector,
        connection.getPrefetchPolicy().getQueuePrefetch(),
        /* maximumPendingMessageCount= */ 0,
        /* noLocal= */ false,
        /* browser= */ false,
        /* dispatchAsync= */ true,
        /* messageListener= */ null);
  }

  /** Null if none comes in that time. */
  @Nullable ActiveMQMessage next(long waitMillis) throws JMSException {
    Message message = waitMillis > 0 ? receive(waitMillis) : receiveNoWait();
    synchronized (deliveredMessages) {
      deliveredMessages.clear();
    }
    return (ActiveMQMessage) message;
  }
}
