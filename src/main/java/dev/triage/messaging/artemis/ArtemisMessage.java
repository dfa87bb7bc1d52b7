package dev.triage.messaging.artemis;

import dev.triage.messaging.Body;
import dev.triage.messaging.InboundMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A message of Artemis's as an {@link InboundMessage}.
 *
 * @param receivedAt see {@link ArtemisMarks.Stored#place}
 * @param source null if it is not to be acknowledged
 */
record ArtemisMessage(
    Headers head,
    Map<String, Object> properties,
    CoreBody stored,
    long receivedAt,
    int deliveries,
    @Nullable Receipt source)
    implements InboundMessage {

  /** For the headers and the broker's own properties, which count towards its limit on paging. */
  private static final int HEADER_BYTES = 1 << 10;

  /** What a consumer needs to acknowledge it. */
  record Receipt(ClientConsumer consumer, long id) {}

  /**
   * All but the body and the properties. A copy on a wait queue stores it, as JSON.
   *
   * @param sequence the broker's own id, which grows through its restarts too
   * @param time the broker's time of its arrival if the message has that, and else its timestamp
   * @param texts the JMS headers that Core keeps as properties
   */
  record Headers(
      String id,
      long sequence,
      long time,
      long timestamp,
      long expiresAt,
      int priority,
      boolean persistent,
      boolean redelivered,
      String destination,
      String originalQueue,
      Map<String, String> texts) {
    Headers asRedelivered() {
      return new Headers(
          id,
          sequence,
          time,
          timestamp,
          expiresAt,
          priority,
          persistent,
          true,
          destination,
          originalQueue,
          texts);
    }
  }

  /** A message that Triage makes up. */
  static ArtemisMessage of(CoreBody body, Map<String, Object> properties) {
    int priority = Message.DEFAULT_PRIORITY;
    Headers none = new Headers("", 0, 0, 0, 0, priority, true, false, "", "", Map.of());
    return new ArtemisMessage(none, properties, body, 0, 0, null);
  }

  Receipt receipt() {
    return Objects.requireNonNull(source);
  }

  ArtemisMessage with(Headers changed, long placed) {
    return new ArtemisMessage(changed, properties, stored, placed, deliveries, source);
  }

  @Override
  public String id() {
    return head.id();
  }

  @Override
  public @Nullable String correlationId() {
    return head.texts().get("JMSCorrelationID");
  }

  @Override
  public @Nullable String group() {
    return head.texts().get("JMSXGroupID");
  }

  @Override
  public @Nullable Object replyTo() {
    String address = head.texts().get("JMSReplyTo");
    return address == null ? null : Destinations.of(address);
  }

  @Override
  public long sequence() {
    return head.sequence();
  }

  /** A sender's clock says nothing of the order. The letter sorts it behind all of Classic's. */
  @Override
  public String position() {
    return "a"
        + StringUtils.leftPad(Long.toString(head.sequence()), 19, '0')
        + "-"
        + StringUtils.leftPad(Long.toString(head.time()), 14, '0');
  }

  @Override
  public boolean redelivered() {
    return head.redelivered();
  }

  @Override
  public long expiresAt() {
    return head.expiresAt();
  }

  @Override
  public long size() {
    long size = HEADER_BYTES + stored.content().size();
    for (Object value : properties.values()) {
      size += Spill.sizeOf(value);
    }
    return Math.min(size, SIZE_LIMIT + 1);
  }

  @Override
  public Map<String, Object> headers() {
    Map<String, Object> headers = new LinkedHashMap<>(head.texts());
    headers.computeIfPresent("JMSReplyTo", (name, address) -> Destinations.of((String) address));
    headers.put("JMSMessageID", head.id());
    headers.put("JMSDestination", Destinations.of(head.destination()));
    headers.put("JMSTimestamp", head.timestamp());
    headers.put("JMSExpiration", head.expiresAt());
    headers.put("JMSPriority", head.priority());
    headers.put(
        "JMSDeliveryMode",
        head.persistent() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
    headers.put("JMSRedelivered", head.redelivered());
    return headers;
  }

  @Override
  public @Nullable Object body() {
    return stored.decode();
  }

  @Override
  public String fingerprint() {
    return stored.fingerprint();
  }

  @Override
  public Body preview(int limit) {
    return stored.preview(limit);
  }

  @Override
  public String originalQueue() {
    return head.originalQueue();
  }

  @Override
  public ArtemisMessage withProperties(Set<String> removed, Map<String, Object> added) {
    Map<String, Object> changed = new LinkedHashMap<>(properties);
    changed.keySet().removeAll(removed);
    changed.putAll(added);
    changed.values().removeIf(Objects::isNull);
    return new ArtemisMessage(
        head, Collections.unmodifiableMap(changed), stored, receivedAt, deliveries, source);
  }

  @Override
  public InboundMessage withBody(Object body) {
    return new ArtemisMessage(head, properties, CoreBody.of(body), receivedAt, deliveries, source);
  }
}
