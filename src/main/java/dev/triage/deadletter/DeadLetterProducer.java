package dev.triage.deadletter;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.messaging.activemq.QueueCursor;
import dev.triage.messaging.activemq.TransactedSender;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.util.JMSExceptionSupport;
import org.jspecify.annotations.Nullable;

/** Sends dead letters, on a connection that is made when it is needed. Thread-safe. */
final class DeadLetterProducer implements AutoCloseable {
  /** A larger letter goes alone, so that it cannot fail others if the broker refuses its size. */
  private static final int SHARES_UP_TO = 256 << 10;

  private final Map<String, Slot> slots = new ConcurrentHashMap<>();
  private final ActiveMqBroker broker;
  private @Nullable ActiveMQConnection connection;
  private boolean closed;

  DeadLetterProducer(ActiveMqBroker broker) {
    this.broker = broker;
  }

  /**
   * Transacted, because a plain send that times out can still arrive. Here only the commit can
   * leave that doubt.
   */
  void send(String queue, InboundMessage message) throws BrokerException {
    ActiveMQMessage letter = ActiveMqMessage.unwrap(message);
    try {
      if (letter.getSize() > SHARES_UP_TO) {
        commit(queue, List.of(letter));
      } else {
        slots.computeIfAbsent(queue, Slot::new).send(letter);
      }
    } catch (JMSException e) {
      throw new BrokerException(e);
    }
  }

  private void commit(String queue, List<ActiveMQMessage> letters) throws JMSException {
    try (TransactedSender sender = new TransactedSender(connection())) {
      for (ActiveMQMessage letter : letters) {
        sender.send(queue, letter, true);
      }
      sender.commit();
    }
  }

  private record Bundle(List<ActiveMQMessage> letters, CompletableFuture<Boolean> sent) {}

  /** Letters for one queue that come during a commit share the next, and so the disk's sync. */
  private final class Slot {
    private final String queue;
    private final Object committing = new Object();
    private @Nullable Bundle gathering;

    Slot(String queue) {
      this.queue = queue;
    }

    void send(ActiveMQMessage letter) throws JMSException {
      Bundle bundle;
      boolean first;
      synchronized (this) {
        first = gathering == null;
        bundle =
            gathering == null
                ? new Bundle(new ArrayList<>(), new CompletableFuture<>())
                : gathering;
        bundle.letters().add(letter);
        gathering = bundle;
      }
      if (first) {
        sendInTurn(bundle);
      }
      try {
        bundle.sent().join();
      } catch (CompletionException e) {
        throw JMSExceptionSupport.create(Objects.requireNonNull(e.getCause()));
      }
    }

    private void sendInTurn(Bundle bundle) {
      synchronized (committing) {
        synchronized (this) {
          gathering = null;
        }
        try {
          commit(queue, bundle.letters());
          bundle.sent().complete(true);
        } catch (JMSException | RuntimeException | Error e) {
          bundle.sent().completeExceptionally(e);
        }
      }
    }
  }

  /** False also if the broker will not say. */
  boolean isKnownEmpty(String queue) {
    try {
      return QueueCursor.isEmpty(connection(), queue);
    } catch (JMSException e) {
      return false;
    }
  }

  private synchronized ActiveMQConnection connection() throws JMSException {
    if (closed) {
      throw new JMSException("Triage is stopping");
    }
    if (connection == null || connection.isTransportFailed() || connection.isClosed()) {
      ActiveMqBroker.close(connection);
      connection = null;
      connection = broker.connect();
    }
    return connection;
  }

  @Override
  public synchronized void close() {
    closed = true;
    ActiveMqBroker.close(connection);
  }
}
