package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import jakarta.jms.JMSException;
import org.apache.activemq.ActiveMQConnection;
import org.jspecify.annotations.Nullable;

/** Knows whether the broker can be reached, by keeping one idle connection to it. */
public final class BrokerMonitor implements AutoCloseable {
  private final ActiveMqBroker broker;
  private volatile ActiveMQConnection connection;
  private volatile String lastFailure = "the connection was lost";

  /** Throws if the broker cannot be reached now. */
  public BrokerMonitor(ActiveMqBroker broker) throws JMSException {
    this.broker = broker;
    this.connection = broker.connect();
  }

  /** Null while the broker is there. */
  public @Nullable String problem() {
    return connection.isTransportFailed() ? lastFailure : null;
  }

  /** Connects again if need be, which may take seconds. */
  public void check() {
    if (connection.isTransportFailed()) {
      try {
        ActiveMQConnection failed = connection;
        connection = broker.connect();
        ActiveMqBroker.close(failed);
      } catch (JMSException e) {
        lastFailure = BrokerException.describe(e);
      }
    }
  }

  @Override
  public void close() {
    ActiveMqBroker.close(connection);
  }
}
