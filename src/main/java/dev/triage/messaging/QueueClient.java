package dev.triage.messaging;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends to queues and scans them. Thread-safe. */
public interface QueueClient extends QueueSender, AutoCloseable {
  /**
   * Sends new, persistent messages in one transaction. A failure says whether any may have arrived.
   *
   * @param bodies each a String or a byte array
   * @param headers for each message: properties, and JMSXGroupID, JMSCorrelationID, JMSType and
   *     JMSReplyTo, which names a queue
   */
  void sendAll(String queue, List<?> bodies, Map<String, String> headers) throws BrokerException;

  /** False also if the broker will not say. */
  boolean isKnownEmpty(String queue);

  /** Whether this failure says that the broker's user may not use the queue. */
  boolean isForbidden(BrokerException failure);

  /** Null while another scan of the queue is open, in this instance or any other. */
  @Nullable QueueScan scan(String queue) throws BrokerException;

  @Override
  void close();
}
