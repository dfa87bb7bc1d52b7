package dev.triage.messaging.topics;

import dev.triage.messaging.DurableSubscription;
import dev.triage.util.Json;
import jakarta.jms.Connection;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.jms.support.JmsUtils;

/**
 * A transacted session for one subscription, its queue and its record. The record is a message on
 * the broker that says how the subscription was made, since not every broker tells a client that.
 * For one thread.
 */
final class SubscriptionSession implements AutoCloseable {
  private static final String RECORDS = "triage.subscription.";
  private static final long WAIT_MILLIS = 1_000;
  private static final int PURGED_AT_ONCE = 200;

  private final TopicBroker broker;
  private final Connection connection;
  private final String queue;
  private final String records;
  private final Session session;
  private TopicBroker.@Nullable Forwarder forwarder;

  SubscriptionSession(TopicBroker broker, Connection connection, String queue) throws JMSException {
    this.broker = broker;
    this.connection = connection;
    this.queue = queue;
    this.records = RECORDS + queue.substring(DurableSubscription.PREFIX.length());
    this.session = connection.createSession(true, Session.SESSION_TRANSACTED);
  }

  /** Null if Triage has never had the subscription, or has removed it. */
  @Nullable DurableSubscription recorded() throws JMSException {
    List<? extends Message> all = broker.browse(connection, records);
    return !all.isEmpty() && all.get(all.size() - 1) instanceof TextMessage last
        ? Json.read(last.getText(), DurableSubscription.class)
        : null;
  }

  /** Brings the record up to date with a subscription that another program has made, if it can. */
  void recordExisting(DurableSubscription named) throws JMSException {
    DurableSubscription found = broker.lookUp(connection, named);
    if (found != null && !found.equals(recorded())) {
      record(found);
    }
  }

  /** Replaces the record in one commit. Null removes it. */
  void record(@Nullable DurableSubscription subscription) throws JMSException {
    int old = broker.browse(connection, records).size();
    try (MessageConsumer remover = session.createConsumer(session.createQueue(records));
        MessageProducer writer = session.createProducer(session.createQueue(records))) {
      while (old > 0 && remover.receive(WAIT_MILLIS) != null) {
        old--;
      }
      if (subscription != null) {
        writer.send(session.createTextMessage(Json.write(subscription)));
      }
      session.commit();
    }
  }

  /** Makes the subscription if need be. If it differs, the broker drops its backlog. */
  MessageConsumer subscribe(DurableSubscription to) throws JMSException {
    return session.createDurableSubscriber(
        session.createTopic(to.topic()), to.name(), to.selector(), to.noLocal());
  }

  /** Gets what the subscription would from now on, until it is closed. */
  MessageConsumer listen(DurableSubscription as) throws JMSException {
    return session.createConsumer(session.createTopic(as.topic()), as.selector());
  }

  void unsubscribe(DurableSubscription from) throws JMSException {
    try {
      session.unsubscribe(from.name());
    } catch (InvalidDestinationException gone) {
      // Someone has removed it on the broker.
    }
  }

  void prepareToForward() throws JMSException {
    forwarder = broker.forwarder(session, queue);
  }

  void forward(Message message) throws JMSException {
    Objects.requireNonNull(forwarder).forward(message);
  }

  String idOf(Message message) throws JMSException {
    return broker.idOf(message);
  }

  void commit() throws JMSException {
    session.commit();
  }

  /** Whether the subscription or its queue has a message. If so, only close the session. */
  boolean hasBacklog(DurableSubscription subscription) throws JMSException {
    if (broker.isKnownToHaveBacklog(session, subscription)) {
      return true;
    }
    try (MessageConsumer unmoved = subscribe(subscription);
        MessageConsumer moved = session.createConsumer(session.createQueue(queue))) {
      return unmoved.receive(WAIT_MILLIS) != null || moved.receive(WAIT_MILLIS) != null;
    }
  }

  void purgeQueue() throws JMSException {
    try (MessageConsumer moved = session.createConsumer(session.createQueue(queue))) {
      for (int count = 1; moved.receive(WAIT_MILLIS) != null; count++) {
        if (count % PURGED_AT_ONCE == 0) {
          session.commit();
        }
      }
      session.commit();
    }
  }

  /** Rolls back what is not committed. */
  @Override
  public void close() {
    JmsUtils.closeSession(session);
  }
}
