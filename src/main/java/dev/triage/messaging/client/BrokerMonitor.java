package dev.triage.messaging.client;

import dev.triage.messaging.BrokerException;
import org.jspecify.annotations.Nullable;

/** Knows whether the broker can be reached, by keeping one idle connection to it. */
public final class BrokerMonitor implements AutoCloseable {
  private final SharedConnection<?> connection;
  private volatile String lastFailure = "the connection was lost";

  /** Throws if the broker cannot be reached now. */
  public BrokerMonitor(BrokerAdapter broker) throws BrokerException {
    this.connection = new SharedConnection<>(broker.connector());
    connection.get();
  }

  /** Null while the broker is there. */
  public @Nullable String problem() {
    return connection.isOpen() ? null : lastFailure;
  }

  /** Connects again if need be, which may take seconds. */
  public void check() {
    try {
      connection.get();
    } catch (BrokerException e) {
      lastFailure = BrokerException.describe(e);
    }
  }

  @Override
  public void close() {
    connection.close();
  }
}
