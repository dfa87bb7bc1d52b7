package dev.triage.messaging.activemq;

import dev.triage.messaging.Body;
import dev.triage.messaging.DurableSubscription;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.client.PriorityReordering;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.policy.Reason;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.util.ByteSequenceData;
import org.apache.camel.component.jms.JmsBinding;
import org.fusesource.hawtbuf.UTF8Buffer;
import org.jspecify.annotations.Nullable;

/** A message of ActiveMQ's as an {@link InboundMessage}. */
public final class ActiveMqMessage implements InboundMessage {
  private static final JmsBinding BINDING = new JmsBinding();

  private final ActiveMQMessage message;
  private final Map<String, Object> properties = new LinkedHashMap<>();
  private final boolean decoded;

  public ActiveMqMessage(ActiveMQMessage message) {
    this.message = message;
    this.decoded = decodeProperties();
  }

  private boolean decodeProperties() {
    try {
      message
          .getProperties()
          .forEach(
              (name, value) ->
                  properties.put(name, value instanceof UTF8Buffer ? value.toString() : value));
      properties.values().removeIf(Objects::isNull);
      return true;
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }

  /** The message inside one that came from this adapter. */
  public static ActiveMQMessage unwrap(InboundMessage message) {
    return ((ActiveMqMessage) message).message;
  }

  static PriorityReordering.Arrival arrivalOf(ActiveMQMessage message) {
    return new PriorityReordering.Arrival(
        message.getBrokerInTime(),
        message.getMessageId().getBrokerSequenceId(),
        message.getPriority(),
        message.getMessageId().getProducerId().getConnectionId(),
        message.isInTransaction());
  }

  @Override
  public String id() {
    return String.valueOf(message.getJMSMessageID());
  }

  @Override
  public @Nullable String correlationId() {
    return message.getCorrelationId();
  }

  @Override
  public @Nullable String group() {
    return message.getGroupID();
  }

  @Override
  public @Nullable Object replyTo() {
    return message.getReplyTo();
  }

  @Override
  public long receivedAt() {
    return message.getBrokerInTime();
  }

  @Override
  public long sequence() {
    return message.getMessageId() == null ? 0 : message.getMessageId().getBrokerSequenceId();
  }

  @Override
  public boolean redelivered() {
    return message.isRedelivered();
  }

  @Override
  public long expiresAt() {
    return message.getExpiration();
  }

  @Override
  public long size() {
    return OpenWireBody.size(message, SIZE_LIMIT);
  }

  @Override
  public Map<String, Object> properties() {
    return Collections.unmodifiableMap(properties);
  }

  @Override
  public Map<String, Object> headers() {
    Map<String, Object> headers = new LinkedHashMap<>();
    headers.put("JMSMessageID", message.getJMSMessageID());
    headers.put("JMSCorrelationID", message.getJMSCorrelationID());
    headers.put("JMSDestination", destination());
    headers.put("JMSReplyTo", message.getJMSReplyTo());
    headers.put("JMSType", message.getJMSType());
    headers.put("JMSTimestamp", message.getJMSTimestamp());
    headers.put("JMSExpiration", message.getJMSExpiration());
    headers.put("JMSPriority", message.getJMSPriority());
    headers.put("JMSDeliveryMode", message.getJMSDeliveryMode());
    headers.put("JMSRedelivered", message.getJMSRedelivered());
    headers.put("JMSXGroupID", message.getGroupID());
    headers.put("JMSXUserID", message.getUserID());
    headers.values().removeIf(Objects::isNull);
    return headers;
  }

  /** For a message that came through a subscription's queue, it is the topic. */
  private @Nullable ActiveMQDestination destination() {
    ActiveMQDestination queue = message.getDestination();
    ActiveMQDestination first = message.getOriginalDestination();
    boolean relayed =
        first != null
            && first.isTopic()
            && queue != null
            && queue.getPhysicalName().startsWith(DurableSubscription.PREFIX);
    return relayed ? first : queue;
  }

  @Override
  public @Nullable Object body() throws IOException {
    if (!(message instanceof TextMessage
        || message instanceof BytesMessage
        || message instanceof MapMessage
        || message.getClass() == ActiveMQMessage.class)) {
      throw new UnprocessableMessageException(
          Reason.UNREADABLE,
          "Triage does not open an "
              + message.getClass().getSimpleName()
              + ". Send text, bytes or a map.");
    }
    // Reading a message changes it: text replaces its bytes, and a cursor moves. The copy shares
    // those bytes.
    ActiveMQMessage copy = (ActiveMQMessage) message.copy();
    Object body = BINDING.extractBodyFromJms(null, copy);
    if (!decoded) {
      copy.getProperties(); // Fails again, and says why.
    }
    return body;
  }

  @Override
  public String fingerprint() {
    return OpenWireBody.fingerprint(message);
  }

  @Override
  public Body preview(int limit) {
    return OpenWireBody.preview(message, limit);
  }

  @Override
  public String originalQueue() {
    ActiveMQDestination from = message.getOriginalDestination();
    return from != null && from.isQueue() ? from.getPhysicalName() : "";
  }

  @Override
  public InboundMessage withProperties(Set<String> removed, Map<String, Object> added) {
    ActiveMQMessage copy = (ActiveMQMessage) message.copy();
    try {
      for (String name : removed) {
        copy.removeProperty(name);
      }
    } catch (IOException | RuntimeException unreadable) {
      byte[] raw = ByteSequenceData.toByteArray(message.getMarshalledProperties());
      copy.setMarshalledProperties(null);
      setAll(copy, Map.of(UNDECODED, Base64.getEncoder().encodeToString(raw)));
    }
    return setAll(copy, added);
  }

  @Override
  public InboundMessage withBody(Object body) {
    ActiveMQMessage copy = create(body);
    copy.setCorrelationId(message.getCorrelationId());
    copy.setReplyTo(message.getReplyTo());
    copy.setType(message.getType());
    copy.setPriority(message.getPriority());
    copy.setGroupID(message.getGroupID());
    copy.setGroupSequence(message.getGroupSequence());
    copy.setUserID(message.getUserID());
    return setAll(copy, properties);
  }

  /** A new message whose body is a String or a byte array. */
  public static ActiveMQMessage create(Object body) {
    try {
      if (body instanceof byte[] content) {
        ActiveMQBytesMessage bytes = new ActiveMQBytesMessage();
        bytes.writeBytes(content);
        return bytes;
      }
      ActiveMQTextMessage text = new ActiveMQTextMessage();
      text.setText((String) body);
      return text;
    } catch (JMSException e) {
      throw new IllegalStateException("A new message is not writable", e);
    }
  }

  /** Takes any name and value that ActiveMQ can carry, which is more than JMS allows. */
  private static InboundMessage setAll(ActiveMQMessage message, Map<String, Object> properties) {
    try {
      for (Map.Entry<String, Object> property : properties.entrySet()) {
        message.setProperty(property.getKey(), property.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new ActiveMqMessage(message);
  }
}
