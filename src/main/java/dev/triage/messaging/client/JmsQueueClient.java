package dev.triage.messaging.client;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.QueueClient;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.springframework.jms.support.JmsUtils;

/** The part of a {@link QueueClient} that plain JMS can do. */
public abstract class JmsQueueClient implements QueueClient {
  /** What the name of a scan's lease begins with. Every release must ask for the same name. */
  public static final String LEASE = "triage-pass:";

  private final ConnectionFactory factory;

  protected JmsQueueClient(ConnectionFactory factory) {
    this.factory = factory;
  }

  @Override
  public void sendAll(String queue, List<?> bodies, Map<String, String> headers)
      throws BrokerException {
    Connection own = null;
    String outcome = "Nothing was sent";
    try {
      own = factory.createConnection();
      Session session = own.createSession(Session.SESSION_TRANSACTED);
      MessageProducer producer = session.createProducer(session.createQueue(addressOf(queue)));
      for (Object body : bodies) {
        Message message = create(session, body);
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
    } catch (JMSException | BrokerException e) {
      throw new BrokerException(outcome + ": " + e.getMessage(), e);
    } finally {
      JmsUtils.closeConnection(own);
    }
  }

  /** The name under which a JMS producer reaches this queue and no other. */
  protected String addressOf(String queue) throws BrokerException {
    return queue;
  }

  /** A message whose body is a byte array, or else text. */
  public static Message create(Session session, Object body) throws JMSException {
    if (body instanceof byte[] bytes) {
      BytesMessage message = session.createBytesMessage();
      message.writeBytes(bytes);
      return message;
    }
    return session.createTextMessage(body.toString());
  }

  @Override
  public boolean isForbidden(BrokerException failure) {
    return isRefusal(failure);
  }

  /** Whether the broker has refused a login, or what its user asked for. */
  public static boolean isRefusal(Throwable failure) {
    // The refusal of a plain OpenWire command is not wrapped in a JMSException.
    return ExceptionUtils.getThrowableList(failure).stream()
        .anyMatch(
            cause -> cause instanceof JMSSecurityException || cause instanceof SecurityException);
  }
}
