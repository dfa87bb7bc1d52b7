package dev.triage.messaging.artemis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.messaging.artemis.ArtemisMessage.Headers;
import dev.triage.messaging.artemis.ArtemisMessage.Receipt;
import java.io.ByteArrayInputStream;
import java.io.SequenceInputStream;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.utils.CompositeAddress;
import org.jspecify.annotations.Nullable;

/** Turns a Core message into an {@link ArtemisMessage}, and back. Its properties are stored. */
final class CoreFormat {
  /** On a copy whose own priority is the lowest, the one that the sender gave. */
  private static final String PRIORITY = "triagePriority";

  /** On the copy of a topic's message. */
  static final String TOPIC = "triageTopic";

  static final String TOPICS_ID = "triageTopicMessageId";

  /** The JMS headers that Core keeps as properties, and their names there. */
  private static final Map<String, String> TEXTS =
      Map.of(
          "JMSCorrelationID", "JMSCorrelationID",
          "JMSType", "JMSType",
          "JMSReplyTo", "JMSReplyTo",
          "JMSXGroupID", "_AMQ_GROUP_ID",
          "JMSXUserID", "_AMQ_VALIDATED_USER");

  /** The broker's own. On a copy, they could have it dropped as a duplicate, or delayed again. */
  private static final Pattern INTERNAL =
      Pattern.compile("_AMQ|__AMQ|__HDR_|JMS_AMQP|NATIVE_MESSAGE_ID$");

  private static final long LATEST_TIME = 99_999_999_999_999L;

  private CoreFormat() {}

  static ArtemisMessage read(
      ClientMessage message, @Nullable ClientConsumer from, Runnable onProgress)
      throws ActiveMQException {
    Map<String, Object> all = new LinkedHashMap<>();
    for (SimpleString name : message.getPropertyNames()) {
      Object value = message.getObjectProperty(name);
      if (value != null) {
        all.put(name.toString(), value instanceof SimpleString ? value.toString() : value);
      }
    }
    Content body = Content.of(message, onProgress);
    Spill.restore(all, body);
    Headers head = takeHeaders(message, all);
    all.keySet().removeIf(name -> INTERNAL.matcher(name).lookingAt());
    return new ArtemisMessage(
        head,
        Collections.unmodifiableMap(all),
        new CoreBody(message.getType(), body),
        head.time(),
        message.getDeliveryCount(),
        from == null ? null : new Receipt(from, message.getMessageID()));
  }

  private static Headers takeHeaders(ClientMessage message, Map<String, Object> all) {
    Map<String, String> texts = new TreeMap<>();
    TEXTS.forEach(
        (header, property) -> {
          Object value = all.remove(property);
          if (value != null) {
            texts.put(
                header,
                value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString());
          }
        });
    Object stamped = all.getOrDefault("_AMQ_INGRESS_TIMESTAMP", all.get("__HDR_BROKER_IN_TIME"));
    long time = stamped instanceof Long given && given > 0 ? given : message.getTimestamp();
    return new Headers(
        all.remove(TOPICS_ID) instanceof String id ? id : idOf(message),
        message.getMessageID(),
        Math.max(0, Math.min(time, LATEST_TIME)),
        message.getTimestamp(),
        message.getExpiration(),
        all.remove(PRIORITY) instanceof Byte priority ? priority : message.getPriority(),
        message.isDurable(),
        message.getDeliveryCount() > 1,
        all.remove(TOPIC) instanceof String topic
            ? "topic://" + topic
            : CompositeAddress.extractQueueName(message.getAddress()),
        Objects.toString(all.get("_AMQ_ORIG_QUEUE"), ""),
        texts);
  }

  /** The id that the sender knows. STOMP and plain Core give none, so the broker's stands in. */
  static String idOf(ClientMessage message) {
    if (message.getObjectProperty("__HDR_MESSAGE_ID") instanceof String overOpenWire) {
      return overOpenWire;
    }
    // A broker on a new journal counts from the beginning again.
    return message.getUserID() == null
        ? "ID:" + message.getMessageID() + "-" + message.getTimestamp()
        : "ID:" + message.getUserID();
  }

  /**
   * A persistent message without an id, a timestamp or an expiry.
   *
   * @param atTheBack whether it must come behind all that its queue has. Artemis always sends
   *     higher priorities first.
   */
  static ClientMessage write(ArtemisMessage message, ClientSession session, boolean atTheBack) {
    byte priority = (byte) message.head().priority();
    ClientMessage copy =
        session.createMessage(message.stored().type(), true, 0, 0, atTheBack ? 0 : priority);
    message.properties().forEach(copy::putObjectProperty);
    TEXTS.forEach(
        (header, property) -> {
          String value = message.head().texts().get(header);
          if (value != null) {
            copy.putStringProperty(property, value);
          }
        });
    if (atTheBack) {
      copy.putByteProperty(PRIORITY, priority);
    }
    Content content = message.stored().content();
    byte[] spilled = Spill.of(copy);
    // The broker ends a connection at a frame of 128 KB. A stream goes in several.
    if (copy.getHeadersAndPropertiesEncodeSize() + content.size() + spilled.length
        > ActiveMQClient.DEFAULT_MIN_LARGE_MESSAGE_SIZE) {
      copy.setBodyInputStream(
          new SequenceInputStream(content.open(), new ByteArrayInputStream(spilled)));
    } else {
      copy.getBodyBuffer().writeBytes(content.start(content.size()));
      copy.getBodyBuffer().writeBytes(spilled);
    }
    return copy;
  }
}
