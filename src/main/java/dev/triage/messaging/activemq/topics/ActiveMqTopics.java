package dev.triage.messaging.activemq.topics;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.DurableSubscription;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.Browse;
import dev.triage.messaging.topics.TopicBroker;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.advisory.AdvisorySupport;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.SessionId;
import org.jspecify.annotations.Nullable;

/** What a relay needs of ActiveMQ Classic. */
public record ActiveMqTopics(ActiveMqBroker broker) implements TopicBroker {
  /** It is small because nothing bounds it in bytes. */
  private static final int PREFETCH = 16;

  private static final int IDS_KEPT = 5_000;
  private static final long ADVISORY_MILLIS = 200;
  private static final AtomicLong SENT = new AtomicLong();

  @Override
  public @Nullable Connection connect(String clientId) throws BrokerException {
    ActiveMQConnection connection = broker.lease(clientId, UnaryOperator.identity());
    if (connection != null) {
      connection.getPrefetchPolicy().setAll(PREFETCH);
    }
    return connection;
  }

  /**
   * The broker describes only subscribers that are connected, to a new reader of its advisories.
   */
  @Override
  public @Nullable DurableSubscription lookUp(Connection connection, DurableSubscription named)
      throws JMSException {
    // Only a recent JMS client puts its client id on a consumer. A STOMP client does not.
    ConnectionInfo owner =
        firstAdvised(
            connection,
            AdvisorySupport.getConnectionAdvisoryTopic().getPhysicalName(),
            ConnectionInfo.class,
            it -> named.clientId().equals(it.getClientId()));
    if (owner == null) {
      return null;
    }
    ConsumerInfo found =
        firstAdvised(
            connection,
            AdvisorySupport.TOPIC_CONSUMER_ADVISORY_TOPIC_PREFIX + ">",
            ConsumerInfo.class,
            it ->
                named.name().equals(it.getSubscriptionName())
                    && owner
                        .getConnectionId()
                        .getValue()
                        .equals(it.getConsumerId().getConnectionId()));
    if (found == null) {
      return null;
    }
    String topic = found.getDestination().getPhysicalName();
    return new DurableSubscription(
        topic, found.getSelector(), found.isNoLocal(), named.name(), named.givenClientId());
  }

  private static <T> @Nullable T firstAdvised(
      Connection connection, String advisories, Class<T> type, Predicate<T> wanted)
      throws JMSException {
    try (Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE)) {
      MessageConsumer reader = session.createConsumer(session.createTopic(advisories));
      // Those that are connected already come first. On a busy broker, others follow without end.
      long until = Long.MAX_VALUE;
      while (reader.receive(ADVISORY_MILLIS) instanceof ActiveMQMessage advisory
          && advisory.getBrokerInTime() < until) {
        until = Math.min(until, advisory.getBrokerInTime() + ADVISORY_MILLIS * 10);
        Object subject = advisory.getDataStructure();
        if (type.isInstance(subject) && wanted.test(type.cast(subject))) {
          return type.cast(subject);
        }
      }
      return null;
    }
  }

  /** Not the JMSMessageID, which an AMQP sender chooses and may repeat. */
  @Override
  public String idOf(Message received) {
    return ((ActiveMQMessage) received).getMessageId().toProducerKey();
  }

  @Override
  public Forwarder forwarder(Session transacted, String queue) throws JMSException {
    var session = (ActiveMQSession) transacted;
    ActiveMQConnection connection = session.getConnection();
    // A connection's relays share one producer, in the session that every connection has.
    var producer =
        new ProducerId(new SessionId(connection.getConnectionInfo().getConnectionId(), -1), 1);
    connection.syncSendPacket(new ProducerInfo(producer));
    var to = new ActiveMQQueue(queue);
    // After a reconnection under load, the broker may send a subscriber again what it has not yet
    // committed. The ids hold for as long as the session does, which ends at any failure.
    Set<String> forwarded = new LinkedHashSet<>();
    return received -> {
      if (forwarded.add(idOf(received))) {
        forward(received, session, producer, to);
      }
      if (forwarded.size() > IDS_KEPT) {
        forwarded.remove(forwarded.iterator().next());
      }
    };
  }

  @Override
  public List<? extends Message> browse(Connection connection, String queue) throws JMSException {
    return Browse.all((ActiveMQConnection) connection, queue);
  }

  /** Uses OpenWire's own command, since a JMS send overwrites the id, timestamp and expiry. */
  private static void forward(
      Message received, ActiveMQSession session, ProducerId producer, ActiveMQQueue queue)
      throws JMSException {
    var copy = (ActiveMQMessage) ((ActiveMQMessage) received).copy();
    // The broker goes by the numbers, and a consumer sees the text.
    MessageId id = new MessageId(producer, SENT.incrementAndGet());
    id.setTextView(received.getJMSMessageID());
    copy.setMessageId(id);
    copy.setProducerId(producer);
    copy.setOriginalDestination(copy.getDestination());
    copy.setDestination(queue);
    copy.setPersistent(true);
    copy.setRedeliveryCounter(0);
    copy.setBrokerPath(null);
    copy.setBrokerOutTime(0);
    // The broker syncs its disk for a send that asks for an answer. A refusal fails the commit.
    copy.setResponseRequired(false);
    session.getTransactionContext().begin();
    copy.setTransactionId(session.getTransactionContext().getTransactionId());
    session.getConnection().asyncSendPacket(copy);
  }
}
