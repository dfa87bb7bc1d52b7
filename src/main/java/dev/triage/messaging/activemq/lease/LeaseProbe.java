package dev.triage.messaging.activemq.lease;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.messaging.OwnerMark;
import jakarta.jms.JMSException;
import java.net.URLEncoder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.SessionId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the broker whether a lease is held, in a way that it does not log. The holder has an idle
 * consumer on the lease's own connection, and the broker will not delete a queue that this consumer
 * matches. The consumer ends before the lease does, so no takeover waits for it.
 *
 * <p>Only the client id excludes anyone. Whenever the probe fails or finds no such consumer, the
 * caller asks for that id. Thread-safe.
 */
public final class LeaseProbe {
  private static final Logger LOG = LoggerFactory.getLogger(LeaseProbe.class);

  /** The session that every connection has. */
  private static final long SESSION = -1;

  /** Tells the holder's consumer from another program's wildcard, which may stay for ever. */
  private static final long CONSUMER = 874_243_001;

  private static final int ANSWER_MILLIS = 2_000;

  /** After so many refusals in a row, the holder is taken to have no consumer, as in 0.1.0. */
  private static final int IN_VAIN = 5;

  /** From then on, one try in so many is probed. */
  private static final int SELDOM = 20;

  /** Refusals in a row, for each lease that has ever been refused. */
  private final Map<String, Integer> refusals = new ConcurrentHashMap<>();

  /** False for a lease that nobody else has been seen to want. */
  public boolean isDue(String lease) {
    Integer inARow = refusals.get(lease);
    return inARow != null && (inARow < IN_VAIN || inARow % SELDOM == 0);
  }

  /** True only if it surely is. */
  public boolean isHeld(ActiveMQConnection connection, String lease) {
    ActiveMQQueue queue = queueOf(lease, "probe");
    try {
      change(connection, DestinationInfo.ADD_OPERATION_TYPE, queue);
      change(connection, DestinationInfo.REMOVE_OPERATION_TYPE, queue);
    } catch (JMSException e) {
      // The error names the consumer that is in the way.
      if (String.valueOf(e.getMessage()).contains(":" + SESSION + ":" + CONSUMER)) {
        refusals.put(lease, 0);
        return true;
      }
      LOG.debug("Cannot tell whether {} is held.", lease, e);
    }
    return false;
  }

  private static void change(ActiveMQConnection connection, byte operation, ActiveMQQueue queue)
      throws JMSException {
    var id = connection.getConnectionInfo().getConnectionId();
    connection.syncSendPacket(new DestinationInfo(id, operation, queue), ANSWER_MILLIS);
  }

  public void refused(String lease) {
    refusals.merge(lease, 1, Integer::sum);
  }

  /**
   * Adds the holder's consumer. It has a wildcard, so that no queue is made until one is probed.
   */
  public void granted(ActiveMQConnection holder, String lease) {
    refusals.replace(lease, 0);
    try {
      var session = new SessionId(holder.getConnectionInfo().getConnectionId(), SESSION);
      var consumer = new ConsumerInfo(new ConsumerId(session, CONSUMER));
      consumer.setDestination(queueOf(lease, "*"));
      consumer.setPrefetchSize(0);
      holder.syncSendPacket(consumer);
    } catch (JMSException e) {
      LOG.debug("Others cannot see that {} is held, and will ask for it.", lease, e);
    }
  }

  /** Encoded, since a comma or a wildcard in a client id would name other queues. */
  private static ActiveMQQueue queueOf(String lease, String ending) {
    String name = URLEncoder.encode(lease, UTF_8).replace("*", "%2A");
    return new ActiveMQQueue(OwnerMark.queueOf("lease:" + name + "." + ending));
  }
}
