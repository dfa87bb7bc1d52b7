package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.QueueClient;
import dev.triage.messaging.QueueScan;
import dev.triage.util.Clock;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Connects when there is something to do. Each scan and each {@link #sendAll} connects anew. */
public final class ActiveMqQueueClient implements QueueClient, AutoCloseable {
  /** A larger message goes alone, so that it cannot fail others if the broker refuses its size. */
  private static final int SHARES_UP_TO = 256 << 10;

  private final Map<String, Slot> slots = new ConcurrentHashMap<>();
  private final ActiveMqBroker broker;
  private final Clock clock;
  private final SharedConnection connection;

  public ActiveMqQueueClient(ActiveMqBroker broker, Clock clock) {
    this.broker = broker;
    this.clock = clock;
    this.connection = new SharedConnection(broker);
  }

  /**
   * Transacted, because a plain send that times out can still arrive. Here only the commit can
   * leave that doubt.
   */
  @Override
  public void send(String queue, InboundMessage original) throws BrokerException {
    ActiveMQMessage message = ActiveMqMessage.unwrap(original);
    if (message.getSize() > SHARES_UP_TO) {
      commit(queue, List.of(message));
    } else {
      slots.computeIfAbsent(queue, name -> new Slot()).send(queue, message);
    }
  }

  private void commit(String queue, List<ActiveMQMessage> messages) throws BrokerException {
    try (TransactedSender sender = new TransactedSender(connection.get(), clock)) {
      for (ActiveMQMessage message : messages) {
        sender.send(queue, message, true);
      }
      sender.commit();
    }
  }

  private record Batch(List<ActiveMQMessage> messages, CompletableFuture<Boolean> sent) {}

  /** Messages for one queue that come during a commit share the next, and so the disk's sync. */
  private final class Slot {
    private final Object committing = new Object();
    private @Nullable Batch gathering;

    void send(String queue, ActiveMQMessage message) throws BrokerException {
      Batch batch;
      boolean first;
      synchronized (this) {
        first = gathering == null;
        batch =
            gathering == null ? new Batch(new ArrayList<>(), new CompletableFuture<>()) : gathering;
        batch.messages().add(message);
        gathering = batch;
      }
      if (first) {
        sendInTurn(queue, batch);
      }
      try {
        batch.sent().join();
      } catch (CompletionException e) {
        throw new BrokerException(Objects.requireNonNull(e.getCause()));
      }
    }

    private void sendInTurn(String queue, Batch batch) {
      synchronized (committing) {
        synchronized (this) {
          gathering = null;
        }
        try {
          commit(queue, batch.messages());
          batch.sent().complete(true);
        } catch (BrokerException | RuntimeException | Error e) {
          batch.sent().completeExceptionally(e);
        }
      }
    }
  }

  @Override
  public void sendAll(String queue, List<?> bodies, Map<String, String> headers)
      throws BrokerException {
    ActiveMQConnection own = null;
    String outcome = "Nothing was sent";
    try {
      own = broker.connect();
      Session session = own.createSession(Session.SESSION_TRANSACTED);
      MessageProducer producer = session.createProducer(session.createQueue(queue));
      producer.setDeliveryMode(DeliveryMode.PERSISTENT);
      for (Object body : bodies) {
        Message message = ActiveMqMessage.create(body);
        for (Map.Entry<String, String> header : headers.entrySet()) {
          String value = header.getValue();
          switch (header.getKey()) {
            case "JMSCorrelationID" -> message.setJMSCorrelationID(value);
            case "JMSType" -> message.setJMSType(value);
            case "JMSReplyTo" -> message.setJMSReplyTo(session.createQueue(value));
            default -> message.setStringProperty(header.getKey(), value);
          }
        }
        producer.send(message);
      }
      outcome = "The broker did not confirm, so either all were sent or none";
      session.commit();
    } catch (JMSException e) {
      throw new BrokerException(outcome + ": " + e.getMessage(), e);
    } finally {
      ActiveMqBroker.close(own);
    }
  }

  @Override
  public @Nullable QueueScan scan(String queue) throws BrokerException {
    // Instances of every release must ask for the same client id.
    ActiveMQConnection leased = broker.lease("triage-pass:" + queue, UnaryOperator.identity());
    if (leased == null) {
      return null;
    }
    try {
      return new ActiveMqQueueScan(leased, queue, clock);
    } catch (BrokerException | RuntimeException | Error e) {
      ActiveMqBroker.close(leased);
      throw e;
    }
  }

  @Override
  public boolean isKnownEmpty(String queue) {
    try {
      return ActiveMqQueueScan.isEmpty(connection.get(), queue);
    } catch (BrokerException e) {
      return false;
    }
  }

  @Override
  public boolean isForbidden(BrokerException failure) {
    // The refusal of a plain OpenWire command is not wrapped in a JMSException.
    return ExceptionUtils.getThrowableList(failure).stream()
        .anyMatch(
            cause -> cause instanceof JMSSecurityException || cause instanceof SecurityException);
  }

  @Override
  public void close() {
    connection.close();
  }
}
