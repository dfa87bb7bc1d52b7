package dev.triage.messaging.activemq;

import jakarta.jms.JMSException;
import java.util.List;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.jspecify.annotations.Nullable;

/**
 * Finds a message that the broker has and does not send, by browsing on a connection of its own.
 * The broker stamps a message with the time whenever it sends it to anyone, a browser included.
 *
 * <p>The selector keeps out what Triage may be acknowledging, and not only to save the download:
 * with persistJMSRedelivered, the broker stores a message again when it is browsed.
 */
public final class QueueProbe implements AutoCloseable {
  /** A message that was found, with the broker's stamps as the browse left them. */
  public record Unsent(String id, long inTime, long outTime) {}

  private static final String IN = "JMSActiveMQBrokerInTime";
  private static final String OUT = "JMSActiveMQBrokerOutTime";

  private final ActiveMqBroker broker;
  private volatile @Nullable ActiveMQConnection connection;

  public QueueProbe(ActiveMqBroker broker) {
    this.broker = broker;
  }

  /**
   * A message that came before {@code cameBefore} and has never been sent. With {@code cameAfter},
   * also one that came after that time, whoever has been sent it.
   */
  public @Nullable Unsent find(
      String queue, @Nullable String selector, long cameBefore, @Nullable Long cameAfter)
      throws JMSException {
    String unsent = OUT + " = 0" + (cameAfter == null ? "" : " OR " + IN + " > " + cameAfter);
    return first(queue, selector, IN + " < " + cameBefore + " AND (" + unsent + ")");
  }

  /** The same message, if it is still there and nobody has been sent it since. */
  public @Nullable Unsent findAgain(String queue, @Nullable String selector, Unsent last)
      throws JMSException {
    return first(
        queue, selector, IN + " = " + last.inTime() + " AND " + OUT + " = " + last.outTime());
  }

  private @Nullable Unsent first(String queue, @Nullable String selector, String condition)
      throws JMSException {
    String both =
        selector == null || selector.isBlank() ? condition : condition + " AND (" + selector + ")";
    List<ActiveMQMessage> found = Browse.first(1, connection(), queue, both);
    if (found.isEmpty()) {
      return null;
    }
    ActiveMQMessage message = found.get(0);
    return new Unsent(
        message.getJMSMessageID(), message.getBrokerInTime(), message.getBrokerOutTime());
  }

  private ActiveMQConnection connection() throws JMSException {
    ActiveMQConnection current = connection;
    if (current == null || current.isTransportFailed()) {
      ActiveMqBroker.close(current);
      current = broker.connect();
      connection = current;
    }
    return current;
  }

  /** Not while a search is under way. */
  @Override
  public void close() {
    ActiveMqBroker.close(connection);
  }
}
