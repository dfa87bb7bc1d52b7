package dev.triage.deadletter;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.util.ByteSequence;
import org.fusesource.hawtbuf.UTF8Buffer;
import org.jspecify.annotations.Nullable;

/** A message's properties. Reading never fails: what is absent or unreadable is empty, or 0. */
public final class MessageProperties {
  /** Only these exact names are Triage's. A sender's {@code triageNurse} is the sender's. */
  static final Set<String> OWN =
      Set.of(
          "triageId",
          "triageFeed",
          "triageSource",
          "triagePartner",
          "triageDestination",
          "triageStep",
          "triageBucket",
          "triageReason",
          "triageAttempts",
          "triageStatus",
          "triageError",
          "triageRequest",
          "triageReply",
          "triageWhy",
          "triageCorrelationId",
          "triageKey",
          "triageFirstAttemptAt",
          "triageDeadAt",
          "triageReplays",
          "triageHistory",
          "triageMessageId",
          "triagePosition",
          "triageFingerprint",
          "triageCalls",
          "triageOutcomeUnknown",
          "triageForced",
          "triageConfirmed");

  /** Holds, in Base64, properties that could not be decoded and so could not be added to. */
  static final String UNREAD = "triageUnreadProperties";

  private final Map<String, Object> values;

  private MessageProperties(Map<String, Object> values) {
    this.values = values;
  }

  public static MessageProperties of(ActiveMQMessage message) {
    try {
      return new MessageProperties(message.getProperties());
    } catch (IOException | RuntimeException e) {
      return new MessageProperties(Map.of());
    }
  }

  @Nullable String optional(String name) {
    Object value = values.get(name);
    return value == null ? null : value.toString();
  }

  public String text(String name) {
    return Objects.requireNonNullElse(optional(name), "");
  }

  /** A header as any client may spell it: in any case, and with Camel's word for a hyphen. */
  String header(String name) {
    for (String spelling : values.keySet()) {
      if (spelling.replace("_HYPHEN_", "-").equalsIgnoreCase(name)) {
        return text(spelling);
      }
    }
    return "";
  }

  public int number(String name) {
    String digits = text(name);
    return digits.matches("[0-9]{1,9}") ? Integer.parseInt(digits) : 0;
  }

  boolean flag(String name) {
    return Boolean.parseBoolean(optional(name));
  }

  /** What the sender set, by name. */
  public Map<String, Object> senders() {
    Map<String, Object> senders = new TreeMap<>();
    values.forEach(
        (name, value) -> {
          if (value != null && !OWN.contains(name) && !name.equals(UNREAD)) {
            senders.put(name, value instanceof UTF8Buffer ? value.toString() : value);
          }
        });
    return senders;
  }

  /** A copy whose only properties of Triage's are these. The body is shared and never decoded. */
  public static ActiveMQMessage relabel(ActiveMQMessage message, Map<String, Object> own) {
    ActiveMQMessage copy = (ActiveMQMessage) message.copy();
    try {
      for (String name : OWN) {
        copy.removeProperty(name);
      }
    } catch (IOException | RuntimeException unreadable) {
      byte[] raw = bytes(message.getMarshalledProperties());
      copy.setMarshalledProperties(null);
      setAll(copy, Map.of(UNREAD, Base64.getEncoder().encodeToString(raw)));
    }
    setAll(copy, own);
    return copy;
  }

  /** Takes any name and value that ActiveMQ can carry, which is more than JMS allows. */
  public static void setAll(ActiveMQMessage message, Map<String, Object> properties) {
    try {
      for (Map.Entry<String, Object> property : properties.entrySet()) {
        message.setProperty(property.getKey(), property.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] bytes(ByteSequence raw) {
    return Arrays.copyOfRange(raw.data, raw.offset, raw.offset + raw.length);
  }
}
