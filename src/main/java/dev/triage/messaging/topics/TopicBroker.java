package dev.triage.messaging.topics;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.DurableSubscription;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a relay needs of a broker that the JMS API does not promise. Thread-safe. */
public interface TopicBroker {
  /** Sends in the transaction of one session, to one queue. */
  interface Forwarder {
    /**
     * Sends a persistent copy that is not flagged as redelivered. The feed must see the message's
     * own id, timestamp and expiry, and its topic as JMSDestination. A refusal may also make the
     * commit fail.
     */
    void forward(Message received) throws JMSException;
  }

  /**
   * A started connection whose consumers read little ahead. Once it fails, it stays failed. Null
   * while another connection has the client id.
   */
  @Nullable Connection connect(String clientId) throws BrokerException;

  /**
   * The subscription with this name and client id as the broker has it, which may be with another
   * topic or selector. Null if there is none, or the broker will not say.
   */
  @Nullable DurableSubscription lookUp(Connection connection, DurableSubscription named)
      throws JMSException;

  /** Never null, which a JMSMessageID may be. */
  default String idOf(Message received) throws JMSException {
    return received.getJMSMessageID();
  }

  /** For a broker that can count the messages of a subscription and of its queue. */
  default boolean isKnownToHaveBacklog(Session session, DurableSubscription of)
      throws JMSException {
    return false;
  }

  /** Call it before the session has received or sent anything. */
  Forwarder forwarder(Session transacted, String queue) throws JMSException;

  /** All of a queue that is kept short. */
  List<? extends Message> browse(Connection connection, String queue) throws JMSException;
}
