package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.QueueProbe;
import dev.triage.messaging.client.SharedConnection;
import org.apache.activemq.ActiveMQConnection;
import org.jspecify.annotations.Nullable;

/**
 * Finds a message that the broker has and does not send, by browsing on a connection of its own.
 * The broker stamps a message with the time whenever it sends it to anyone, a browser included.
 *
 * <p>The selector keeps out what Triage may be acknowledging, and not only to save the download:
 * with persistJMSRedelivered, the broker stores a message again when it is browsed.
 */
public final class ActiveMqProbe implements QueueProbe {
  static final String IN = "JMSActiveMQBrokerInTime";
  static final String OUT = "JMSActiveMQBrokerOutTime";

  private final SharedConnection<ActiveMQConnection> connection;

  public ActiveMqProbe(ActiveMqBroker broker) {
    this.connection = new SharedConnection<>(broker.connector());
  }

  @Override
  public @Nullable Unsent find(
      String queue, @Nullable String selector, long cameBefore, @Nullable Long cameAfter)
      throws BrokerException {
    String unsent = OUT + " = 0" + (cameAfter == null ? "" : " OR " + IN + " > " + cameAfter);
    return first(queue, selector, IN + " < " + cameBefore + " AND (" + unsent + ")");
  }

  @Override
  public @Nullable Unsent findAgain(String queue, @Nullable String selector, Unsent last)
      throws BrokerException {
    return first(
        queue, selector, IN + " = " + last.inTime() + " AND " + OUT + " = " + last.outTime());
  }

  private @Nullable Unsent first(String queue, @Nullable String selector, String condition)
      throws BrokerException {
    String both =
        selector == null || selector.isBlank() ? condition : condition + " AND (" + selector + ")";
    return BrokerException.from(() -> Browse.first(1, connection.get(), queue, both)).stream()
        .map(it -> new Unsent(it.getJMSMessageID(), it.getBrokerInTime(), it.getBrokerOutTime()))
        .findFirst()
        .orElse(null);
  }

  @Override
  public String advice(int unacknowledged) {
    return unacknowledged == ActiveMqBroker.PREFETCH
        ? ("The broker stops at %d unacknowledged messages. Remove usePrefetchExtension=\"false\""
                + " from the broker's policy for this queue.")
            .formatted(unacknowledged)
        : "See whether the queue is paused on the broker, or has another consumer.";
  }

  @Override
  public void close() {
    connection.close();
  }
}
