package dev.triage.testing;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.ActiveMQMessage;
import org.springframework.jms.support.JmsUtils;

/**
 * A plain JMS client. Messages are persistent. It connects when first used and again after a broker
 * restart; while the broker is away its methods throw IllegalStateException.
 */
public final class Queues implements AutoCloseable {
  public interface Maker {
    Message make(Session session) throws JMSException;
  }

  public interface NumberedMaker {
    Message make(Session session, int index) throws JMSException;
  }

  private interface Work<T> {
    T in(Session session) throws JMSException;
  }

  private static final int BATCH = 500;

  /** A browser stops here on a broker with any queue policy. */
  private static final int BROWSE_LIMIT = 400;

  private final ConnectionFactory factory;
  private Connection connection;

  public Queues(String brokerUrl) {
    this(brokerUrl, null, null);
  }

  public Queues(String brokerUrl, String user, String password) {
    this(overOpenWire(brokerUrl, user, password));
  }

  public Queues(ConnectionFactory factory) {
    this.factory = factory;
  }

  private static ConnectionFactory overOpenWire(String brokerUrl, String user, String password) {
    var factory = new ActiveMQConnectionFactory(user, password, brokerUrl);
    factory.getRedeliveryPolicy().setMaximumRedeliveries(-1);
    factory.getPrefetchPolicy().setQueuePrefetch(200);
    factory.setConsumerExpiryCheckEnabled(false);
    factory.setCheckForDuplicates(false);
    factory.setWatchTopicAdvisories(false);
    factory.setCopyMessageOnSend(false);
    return factory;
  }

  /** Returns the JMSMessageID, as the other {@code send} methods do. */
  public String send(String queue, String text) {
    return send(queue, text, Map.of());
  }

  /** The property JMSCorrelationID sets the header of that name. */
  public String send(String queue, String text, Map<String, Object> properties) {
    return send(
        queue,
        session -> {
          Message message = session.createTextMessage(text);
          for (var property : properties.entrySet()) {
            message.setObjectProperty(property.getKey(), property.getValue());
          }
          return message;
        });
  }

  /**
   * A raised JMSPriority is kept. So is a JMSExpiration, or brought forward to now if it has
   * passed.
   */
  public String send(String queue, Maker maker) {
    return inSession(
        Session.AUTO_ACKNOWLEDGE,
        session -> {
          Message message = maker.make(session);
          MessageProducer producer = session.createProducer(session.createQueue(queue));
          if (message.getJMSPriority() > Message.DEFAULT_PRIORITY) {
            producer.setPriority(message.getJMSPriority());
          }
          long expiry = message.getJMSExpiration();
          if (expiry != 0) {
            producer.setTimeToLive(Math.max(1, expiry - System.currentTimeMillis()));
          }
          producer.send(message);
          return message.getJMSMessageID();
        });
  }

  /** Sends messages 0 to {@code count - 1} in order, in transactions of 500 or about 8 MB. */
  public void sendAll(String queue, int count, NumberedMaker maker) {
    inSession(
        Session.SESSION_TRANSACTED,
        session -> {
          MessageProducer producer = session.createProducer(session.createQueue(queue));
          long bytes = 0;
          for (int i = 0; i < count; i++) {
            Message message = maker.make(session, i);
            producer.send(message);
            bytes += message instanceof ActiveMQMessage sized ? sized.getSize() : 0;
            if ((i + 1) % BATCH == 0 || bytes > 8 << 20) {
              session.commit();
              bytes = 0;
            }
          }
          session.commit();
          return null;
        });
  }

  /** As {@link #sendAll}, for one text with the properties that each number is given. */
  public void sendAll(
      String queue, int count, String body, IntFunction<Map<String, ?>> properties) {
    sendAll(
        queue,
        count,
        (session, number) -> {
          Message message = session.createTextMessage(body);
          for (var property : properties.apply(number).entrySet()) {
            message.setObjectProperty(property.getKey(), property.getValue());
          }
          return message;
        });
  }

  /**
   * Every message on the queue, left there. Up to 400 are browsed, which disturbs nothing and also
   * sees those that a consumer holds. A deeper queue is received and not acknowledged, which misses
   * those held and flags the rest as redelivered.
   */
  public List<Message> peek(String queue) {
    List<Message> browsed = browse(queue);
    if (browsed.size() < BROWSE_LIMIT) {
      return browsed;
    }
    List<Message> all = new ArrayList<>();
    receive(queue, false, all::add);
    return Collections.unmodifiableList(all);
  }

  /** The first 400 messages at most, held ones included. It disturbs no consumer. */
  public List<Message> browse(String queue) {
    // Now and then, Classic's client misses the messages that come together with a browse's end.
    List<Message> first = browseOnce(queue);
    List<Message> second = browseOnce(queue);
    return first.size() > second.size() ? first : second;
  }

  private List<Message> browseOnce(String queue) {
    return inSession(
        Session.AUTO_ACKNOWLEDGE,
        session -> {
          List<Message> seen = new ArrayList<>();
          var all = session.createBrowser(session.createQueue(queue)).getEnumeration();
          while (seen.size() < BROWSE_LIMIT && all.hasMoreElements()) {
            seen.add((Message) all.nextElement());
          }
          return seen;
        });
  }

  /** Takes every message off the queue, but for those that another consumer holds. */
  public List<Message> drain(String queue) {
    List<Message> all = new ArrayList<>();
    drain(queue, all::add);
    return all;
  }

  public void drain(String queue, Consumer<Message> each) {
    receive(queue, true, each);
  }

  private void receive(String queue, boolean take, Consumer<Message> each) {
    inSession(
        Session.SESSION_TRANSACTED,
        session -> {
          MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
          int count = 0;
          for (Message message; (message = consumer.receive(1000)) != null; ) {
            each.accept(message);
            if (take && ++count % BATCH == 0) {
              session.commit();
            }
          }
          if (take) {
            session.commit();
          }
          return null;
        });
  }

  private <T> T inSession(int mode, Work<T> work) {
    Session session = null;
    try {
      session = connection().createSession(mode == Session.SESSION_TRANSACTED, mode);
      return work.in(session);
    } catch (JMSException e) {
      throw new IllegalStateException(e);
    } finally {
      JmsUtils.closeSession(session);
    }
  }

  /** The live connection, for what the methods above do not cover. */
  public synchronized Connection connection() throws JMSException {
    if (connection instanceof ActiveMQConnection open
        && (open.isTransportFailed() || open.isClosed())) {
      close();
    }
    if (connection == null) {
      connection = factory.createConnection();
      try {
        connection.start();
      } catch (JMSException e) {
        close();
        throw e;
      }
    }
    return connection;
  }

  @Override
  public synchronized void close() {
    JmsUtils.closeConnection(connection);
    connection = null;
  }
}
