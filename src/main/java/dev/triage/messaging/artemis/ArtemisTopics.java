package dev.triage.messaging.artemis;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.DurableSubscription;
import dev.triage.messaging.topics.TopicBroker;
import jakarta.jms.Connection;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.jms.client.ActiveMQConnection;
import org.apache.activemq.artemis.jms.client.ActiveMQDestination;
import org.apache.activemq.artemis.jms.client.ActiveMQMessage;
import org.apache.activemq.artemis.jms.client.ActiveMQSession;
import org.apache.activemq.artemis.jms.client.JMSExceptionHelper;
import org.apache.activemq.artemis.utils.SelectorTranslator;
import org.jspecify.annotations.Nullable;
import org.springframework.jms.support.JmsUtils;

/** Durable subscriptions on Artemis, where each is a queue on its topic's address. */
record ArtemisTopics(ArtemisBroker broker) implements TopicBroker {
  @Override
  public @Nullable Connection connect(String clientId) throws BrokerException {
    ActiveMQConnection connection = BrokerException.from(broker::connectForJms);
    boolean granted = false;
    try {
      granted = Leases.inTurn(connection.getInitialSession(), () -> start(connection, clientId));
      return granted ? connection : null;
    } finally {
      if (!granted) {
        JmsUtils.closeConnection(connection);
      }
    }
  }

  private static boolean start(Connection connection, String clientId) throws JMSException {
    try {
      connection.setClientID(clientId);
    } catch (InvalidClientIDException taken) {
      return false;
    }
    connection.start();
    return true;
  }

  @Override
  public @Nullable DurableSubscription lookUp(Connection connection, DurableSubscription named)
      throws JMSException {
    var name =
        ActiveMQDestination.createQueueNameForSubscription(true, named.clientId(), named.name());
    try (Session session = connection.createSession()) {
      var found = ((ActiveMQSession) session).getCoreSession().queueQuery(name);
      if (!found.isExists() || named.noLocal()) { // The client adds noLocal to the filter.
        return null;
      }
      String filter = Objects.toString(found.getFilterString(), null);
      boolean same =
          Objects.equals(
              filter, SelectorTranslator.convertToActiveMQFilterString(named.selector()));
      return new DurableSubscription(
          found.getAddress().toString(),
          same ? named.selector() : filter,
          false,
          named.name(),
          named.givenClientId());
    } catch (ActiveMQException e) {
      throw JMSExceptionHelper.convertFromActiveMQException(e);
    }
  }

  @Override
  public String idOf(Message received) {
    return CoreFormat.idOf(((ActiveMQMessage) received).getCoreMessage());
  }

  /**
   * Tries a send first. Once the relay has received messages, each failure would use up one of
   * their deliveries.
   */
  @Override
  public Forwarder forwarder(Session transacted, String queue) throws JMSException {
    ClientSession core = ((ActiveMQSession) transacted).getCoreSession();
    CoreQueues queues = new CoreQueues(core);
    try {
      queues.send(queue, core.createMessage(true), null);
      core.rollback();
    } catch (ActiveMQException e) {
      throw JMSExceptionHelper.convertFromActiveMQException(e);
    }
    return received -> {
      try {
        queues.send(queue, copyOf(((ActiveMQMessage) received).getCoreMessage(), core), null);
      } catch (ActiveMQException e) {
        throw JMSExceptionHelper.convertFromActiveMQException(e);
      }
    };
  }

  private static ClientMessage copyOf(ClientMessage received, ClientSession core)
      throws ActiveMQException {
    received.getBodyBuffer().resetReaderIndex(); // JMS has read it already.
    ArtemisMessage message = CoreFormat.read(received, null, () -> {});
    Map<String, Object> origin =
        Map.of(CoreFormat.TOPIC, received.getAddress(), CoreFormat.TOPICS_ID, message.id());
    ClientMessage copy = CoreFormat.write(message.withProperties(Set.of(), origin), core, false);
    copy.setTimestamp(received.getTimestamp());
    copy.setExpiration(received.getExpiration());
    return copy;
  }

  @Override
  public List<? extends Message> browse(Connection connection, String queue) throws JMSException {
    try (Session session = connection.createSession()) {
      // Artemis may delete an empty queue that JMS has made, just before the browser begins.
      CoreQueues.create(((ActiveMQSession) session).getCoreSession(), QueueConfiguration.of(queue));
      Enumeration<?> all = session.createBrowser(session.createQueue(queue)).getEnumeration();
      return Collections.list(all).stream().map(Message.class::cast).toList();
    } catch (ActiveMQException e) {
      throw JMSExceptionHelper.convertFromActiveMQException(e);
    }
  }

  /** To receive one of the messages would use up one of its deliveries. */
  @Override
  public boolean isKnownToHaveBacklog(Session session, DurableSubscription of) throws JMSException {
    ClientSession core = ((ActiveMQSession) session).getCoreSession();
    var name = ActiveMQDestination.createQueueNameForSubscription(true, of.clientId(), of.name());
    try {
      return CoreQueues.count(core, name.toString()) + CoreQueues.count(core, of.queue()) > 0;
    } catch (ActiveMQException e) {
      throw JMSExceptionHelper.convertFromActiveMQException(e);
    }
  }
}
