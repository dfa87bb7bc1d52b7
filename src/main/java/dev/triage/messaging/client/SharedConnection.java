package dev.triage.messaging.client;

import dev.triage.messaging.BrokerException;
import org.jspecify.annotations.Nullable;

/** A connection that is made when it is first needed, and again after it has failed. */
public final class SharedConnection<C> implements AutoCloseable {
  private final Connector<C> connector;
  private volatile @Nullable C connection;
  private volatile boolean closed;

  public SharedConnection(Connector<C> connector) {
    this.connector = connector;
  }

  public synchronized C get() throws BrokerException {
    if (!closed && !isOpen()) {
      closeConnection();
      connection = BrokerException.from(connector.connect());
    }
    if (closed || connection == null) {
      closeConnection();
      throw new BrokerException("Triage is stopping");
    }
    return connection;
  }

  boolean isOpen() {
    C current = connection;
    return current != null && connector.isOpen().test(current);
  }

  private void closeConnection() {
    C current = connection;
    if (current != null) {
      connector.close().accept(current);
    }
  }

  /** Does not wait for a connection that is being made: {@link #get} then closes that one. */
  @Override
  public void close() {
    closed = true;
    closeConnection();
  }
}
