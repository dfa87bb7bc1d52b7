package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import org.apache.activemq.ActiveMQConnection;
import org.jspecify.annotations.Nullable;

/** A connection that is made when it is first needed, and again after it has failed. */
final class SharedConnection implements AutoCloseable {
  private final ActiveMqBroker broker;
  private volatile @Nullable ActiveMQConnection connection;
  private volatile boolean closed;

  SharedConnection(ActiveMqBroker broker) {
    this.broker = broker;
  }

  synchronized ActiveMQConnection get() throws BrokerException {
    if (!closed
        && (connection == null || connection.isTransportFailed() || connection.isClosed())) {
      ActiveMqBroker.close(connection);
      connection = BrokerException.from(broker::connect);
    }
    if (closed || connection == null) {
      ActiveMqBroker.close(connection);
      throw new BrokerException("Triage is stopping");
    }
    return connection;
  }

  /** Does not wait for a connection that is being made: {@link #get} then closes that one. */
  @Override
  public void close() {
    closed = true;
    ActiveMqBroker.close(connection);
  }
}
