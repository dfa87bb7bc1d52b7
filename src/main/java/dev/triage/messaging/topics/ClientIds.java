package dev.triage.messaging.topics;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.DurableSubscription;
import jakarta.jms.Connection;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.jms.support.JmsUtils;

/** One connection for each client id, since several subscriptions may have the same. */
final class ClientIds {
  /** A share in a connection, which closes with its last share. */
  record Share(Connection connection, Runnable release) implements AutoCloseable {
    @Override
    public void close() {
      release.run();
    }
  }

  /** A program that is not Triage has the client id. */
  static final class TakenException extends BrokerException {
    private static final long serialVersionUID = 1L;

    TakenException(String id) {
      super("another program is connected with the client id " + id + ". Stop that program");
    }
  }

  /** Instances ask for this id first, so that they can tell each other from other programs. */
  private static final String LEASE = "triage.client.";

  private final TopicBroker broker;
  private final Map<String, Client> clients = new ConcurrentHashMap<>();

  ClientIds(TopicBroker broker) {
    this.broker = broker;
  }

  /** Null while another instance has the subscription's client id. */
  @Nullable Share take(DurableSubscription subscription) throws BrokerException {
    boolean given = subscription.givenClientId() != null;
    return clients.computeIfAbsent(subscription.clientId(), id -> new Client(id, given)).take();
  }

  /** A connection for a look at the broker, which needs no particular id. */
  Connection any() throws BrokerException {
    return Objects.requireNonNull(broker.connect("triage." + UUID.randomUUID()));
  }

  private final class Client {
    private final String id;
    private final boolean given;
    private @Nullable Connection lease;
    private @Nullable Connection connection;
    private int shares;

    Client(String id, boolean given) {
      this.id = id;
      this.given = given;
    }

    synchronized @Nullable Share take() throws BrokerException {
      shares++;
      try {
        if (connection == null) {
          connect();
        }
      } finally {
        if (connection == null) {
          release();
        }
      }
      return connection == null ? null : new Share(connection, this::release);
    }

    private void connect() throws BrokerException {
      if (!given) {
        connection = broker.connect(id);
        return;
      }
      lease = broker.connect(LEASE + id);
      if (lease != null) {
        connection = broker.connect(id);
        if (connection == null) {
          throw new TakenException(id);
        }
      }
    }

    private synchronized void release() {
      if (--shares == 0) {
        JmsUtils.closeConnection(connection);
        JmsUtils.closeConnection(lease);
        connection = null;
        lease = null;
      }
    }
  }
}
