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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jms.support.JmsUtils;

/**
 * A transacted session for one subscription, its queue and its record. The record is a message on
 * the broker that says how the subscription was made, since not every broker tells a client that.
 * For one thread.
 */
final class SubscriptionSession implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SubscriptionSession.class);
  private static final String RECORDS = "triage.subscription.";
  private static final String NAME = "triageName";
  private static final String SPARE = "triageSpare";
  private static final long WAIT_MILLIS = 700;
  private static final long LAST_WAIT_MILLIS = 300;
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
  @Nullable SubscriptionRecord recorded() throws JMSException {
    List<? extends Message> all = broker.browse(connection, records);
    if (all.isEmpty() || !(all.get(all.size() - 1) instanceof TextMessage last)) {
      return null;
    }
    DurableSubscription subscription = Json.read(last.getText(), DurableSubscription.class);
    String name = Objects.requireNonNullElse(last.getStringProperty(NAME), subscription.name());
    return new SubscriptionRecord(subscription, name, last.getStringProperty(SPARE));
  }

  /** Brings the record up to date with a subscription that another program has made, if it can. */
  void recordExisting(DurableSubscription named) throws JMSException {
    DurableSubscription found = broker.lookUp(connection, named);
    if (found == null) {
      return;
    }
    SubscriptionRecord known = recorded();
    if (known == null || !(known.isOnBridge() || found.equals(known.subscription()))) {
      record(new SubscriptionRecord(found).withSpare(known == null ? null : known.spare()));
      LOG.info("The subscription for {} exists, and its topic and selector are recorded.", queue);
    }
  }

  /** Replaces the record, and commits that with all that is pending. Null removes it. */
  void record(@Nullable SubscriptionRecord next) throws JMSException {
    int old = broker.browse(connection, records).size();
    try (MessageConsumer remover = session.createConsumer(session.createQueue(records));
        MessageProducer writer = session.createProducer(session.createQueue(records))) {
      while (old > 0 && receive(remover) != null) {
        old--;
      }
      if (next != null) {
        Message message = session.createTextMessage(Json.write(next.subscription()));
        if (next.isOnBridge()) {
          message.setStringProperty(NAME, next.name());
        }
        if (next.spare() != null) {
          message.setStringProperty(SPARE, next.spare());
        }
        writer.send(message);
      }
      session.commit();
    }
  }

  /** Makes the subscription if need be. If it differs, the broker drops its backlog. */
  MessageConsumer subscribe(SubscriptionRecord as) throws JMSException {
    DurableSubscription to = as.subscription();
    return session.createDurableSubscriber(
        session.createTopic(to.topic()), as.name(), to.selector(), to.noLocal());
  }

  /** Gets what the subscription would from now on, until it is closed. */
  MessageConsumer listen(DurableSubscription as) throws JMSException {
    return session.createConsumer(session.createTopic(as.topic()), as.selector());
  }

  /** Returns the record as it is afterwards. */
  SubscriptionRecord removeSpare(SubscriptionRecord of) throws JMSException {
    if (of.spare() != null) {
      unsubscribe(of.spare());
      record(of.withSpare(null));
    }
    return of.withSpare(null);
  }

  void unsubscribe(String name) throws JMSException {
    try {
      session.unsubscribe(name);
    } catch (InvalidDestinationException gone) {
      // It was never made, or is removed already.
    }
  }

  /**
   * Null if the consumer has had all that there is. A broker that stands still is silent too, so
   * the silence counts only if it goes on after the broker has answered a request.
   */
  @Nullable Message receive(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(WAIT_MILLIS);
    if (message != null) {
      return message;
    }
    broker.browse(connection, records); // On Classic, its answer follows any message on its way.
    return consumer.receive(LAST_WAIT_MILLIS);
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
  boolean hasBacklog(SubscriptionRecord of) throws JMSException {
    if (!of.isOnBridge() && broker.isKnownToHaveBacklog(session, of.subscription())) {
      return true;
    }
    try (MessageConsumer unmoved = subscribe(of);
        MessageConsumer moved = session.createConsumer(session.createQueue(queue))) {
      return receive(unmoved) != null || receive(moved) != null;
    }
  }

  void purgeQueue() throws JMSException {
    try (MessageConsumer moved = session.createConsumer(session.createQueue(queue))) {
      for (int count = 1; receive(moved) != null; count++) {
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
