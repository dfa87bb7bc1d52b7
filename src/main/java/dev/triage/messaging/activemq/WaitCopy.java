package dev.triage.messaging.activemq;

import dev.triage.util.Json;
import jakarta.jms.Message;
import java.io.IOException;
import java.util.Objects;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.util.ByteSequence;
import org.apache.activemq.util.ByteSequenceData;
import org.jspecify.annotations.Nullable;

/** The form of a message on a wait queue, and the way back. It is a stored format. */
final class WaitCopy {
  private static final String LABEL = "triageWait";
  private static final String HEADERS = "triageWaitHeaders";
  private static final String UNDECODED = "triageWaitProperties";

  /** What a send overwrites, and what would let the broker expire or reorder the copy. */
  private record Headers(
      String id,
      long receivedAt,
      long sequence,
      long timestamp,
      long expiresAt,
      byte priority,
      boolean persistent,
      boolean redelivered,
      @Nullable String user) {}

  private WaitCopy() {}

  /** The copy shares the message's body. Without a message, it is a marker. */
  static ActiveMQMessage of(@Nullable ActiveMQMessage message, String label) throws IOException {
    ActiveMQMessage copy = message == null ? new ActiveMQMessage() : copyOf(message);
    copy.setProperty(LABEL, label);
    copy.setPriority((byte) Message.DEFAULT_PRIORITY);
    return copy;
  }

  private static ActiveMQMessage copyOf(ActiveMQMessage message) throws IOException {
    ActiveMQMessage copy = (ActiveMQMessage) message.copy();
    try {
      copy.getProperties();
    } catch (IOException | RuntimeException undecodable) {
      copy.setMarshalledProperties(null);
      copy.setProperty(UNDECODED, ByteSequenceData.toByteArray(message.getMarshalledProperties()));
    }
    Headers headers =
        new Headers(
            message.getJMSMessageID(),
            message.getBrokerInTime(),
            message.getMessageId().getBrokerSequenceId(),
            message.getTimestamp(),
            message.getExpiration(),
            message.getPriority(),
            message.isPersistent(),
            message.isRedelivered(),
            message.getUserID());
    copy.setProperty(HEADERS, Json.write(headers));
    return copy;
  }

  /** Null for a message that Triage did not put on the wait queue. */
  static @Nullable String labelOf(ActiveMQMessage copy) {
    try {
      return Objects.toString(copy.getProperty(LABEL), null);
    } catch (IOException | RuntimeException undecodable) {
      return null;
    }
  }

  /** Turns a copy with a label back into its message. Returns false if it is a marker. */
  static boolean restore(ActiveMQMessage copy, String feedQueue) throws IOException {
    Object stored = copy.getProperty(HEADERS);
    if (stored == null) {
      return false;
    }
    Headers headers = Json.read(stored.toString(), Headers.class);
    if (copy.getProperty(UNDECODED) instanceof byte[] undecoded) {
      copy.clearProperties();
      copy.setMarshalledProperties(new ByteSequence(undecoded));
    } else {
      copy.removeProperty(LABEL);
      copy.removeProperty(HEADERS);
    }
    MessageId id = new MessageId(copy.getMessageId().getProducerId(), 0);
    id.setTextView(headers.id());
    id.setBrokerSequenceId(headers.sequence());
    copy.setMessageId(id);
    copy.setDestination(new ActiveMQQueue(feedQueue));
    copy.setBrokerInTime(headers.receivedAt());
    copy.setTimestamp(headers.timestamp());
    copy.setExpiration(headers.expiresAt());
    copy.setPriority(headers.priority());
    copy.setPersistent(headers.persistent());
    copy.setRedelivered(headers.redelivered() || copy.isRedelivered());
    copy.setUserID(headers.user());
    return true;
  }
}
