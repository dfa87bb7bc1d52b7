package dev.triage.messaging.artemis;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.client.SharedConnection;
import org.apache.activemq.artemis.api.core.ActiveMQException;

/** A session that threads use in turn. A failure ends it, and with it what was not committed. */
final class SharedSession implements AutoCloseable {
  interface Work<T> {
    T in(CoreSession session) throws ActiveMQException;
  }

  private final SharedConnection<CoreSession> connection;

  SharedSession(ArtemisBroker broker) {
    this.connection = new SharedConnection<>(broker.connector());
  }

  synchronized <T> T use(Work<T> work) throws BrokerException {
    CoreSession session = connection.get();
    try {
      return CoreSession.from(() -> work.in(session));
    } catch (BrokerException | RuntimeException | Error e) {
      session.drop();
      throw e;
    }
  }

  @Override
  public void close() {
    connection.close();
  }
}
