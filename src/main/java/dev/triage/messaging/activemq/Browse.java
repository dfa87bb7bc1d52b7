package dev.triage.messaging.activemq;

import dev.triage.messaging.activemq.transport.RequestTimeout;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.util.JMSExceptionSupport;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a queue without taking from it. The client's QueueBrowser has no time limit, and goes on
 * waiting even after its connection has failed.
 */
public final class Browse {
  /** Above the ids that others give to consumers in a connection's own session. */
  private static final AtomicLong IDS = new AtomicLong(1L << 32);

  private static final long POLL_MILLIS = 100;

  private Browse() {}

  /** All of a queue that is kept short. Having none is asked twice, since much follows from it. */
  public static List<ActiveMQMessage> all(ActiveMQConnection connection, String queue)
      throws JMSException {
    // A browse can come up empty if the queue changes under it.
    List<ActiveMQMessage> all = first(Short.MAX_VALUE, connection, queue, null);
    return all.isEmpty() ? first(Short.MAX_VALUE, connection, queue, null) : all;
  }

  /**
   * The first messages that match, unacknowledged ones included. A shorter list means there are no
   * more.
   */
  public static List<ActiveMQMessage> first(
      int most, ActiveMQConnection connection, String queue, @Nullable String selector)
      throws JMSException {
    return first(most, connection, queue, selector, RequestTimeout.DEFAULT);
  }

  static List<ActiveMQMessage> first(
      int most,
      ActiveMQConnection connection,
      String queue,
      @Nullable String selector,
      Duration limit)
      throws JMSException {
    List<ActiveMQMessage> found = new ArrayList<>();
    each(most, connection, queue, selector, limit, found::add);
    return found;
  }

  /** As {@link #first}, but it keeps no message, and ends when {@code goOn} returns false. */
  static void each(
      int most,
      ActiveMQConnection connection,
      String queue,
      @Nullable String selector,
      Duration limit,
      Predicate<ActiveMQMessage> goOn)
      throws JMSException {
    SessionId session = new SessionId(connection.getConnectionInfo().getConnectionId(), -1);
    ConsumerInfo browser = new ConsumerInfo(new ConsumerId(session, IDS.incrementAndGet()));
    browser.setDestination(new ActiveMQQueue(queue));
    browser.setBrowser(true);
    browser.setSelector(selector);
    browser.setPrefetchSize(most);
    browser.setDispatchAsync(true);
    BlockingQueue<MessageDispatch> arrived = new LinkedBlockingQueue<>();
    connection.addDispatcher(browser.getConsumerId(), arrived::add);
    try {
      connection.syncSendPacket(browser);
      try {
        collect(most, connection, arrived, limit, goOn);
      } finally {
        connection.asyncSendPacket(browser.createRemoveCommand());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw JMSExceptionSupport.create(e);
    } finally {
      connection.removeDispatcher(browser.getConsumerId());
    }
  }

  private static void collect(
      int most,
      ActiveMQConnection connection,
      BlockingQueue<MessageDispatch> arrived,
      Duration limit,
      Predicate<ActiveMQMessage> goOn)
      throws JMSException, InterruptedException {
    long pollsLeft = limit.toMillis() / POLL_MILLIS;
    int left = most;
    while (left > 0) {
      MessageDispatch next = arrived.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
      if (next != null && next.getMessage() instanceof ActiveMQMessage message) {
        left = goOn.test(message) ? left - 1 : 0;
      } else if (next != null) {
        break; // A dispatch without a message marks the end.
      } else if (connection.isTransportFailed() || connection.isClosed()) {
        throw new JMSException("the connection was lost");
      } else if (--pollsLeft <= 0) {
        throw JMSExceptionSupport.create(RequestTimeout.exceeded(limit));
      }
    }
  }
}
