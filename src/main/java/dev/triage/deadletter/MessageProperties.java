package dev.triage.deadletter;

import dev.triage.messaging.InboundMessage;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A message's properties. Reading never fails: what is absent or unreadable is empty, or 0. */
public final class MessageProperties {
  /** Only these exact names are Triage's. A sender's {@code triageNurse} is the sender's. */
  static final Set<String> OWN =
      Stream.concat(
              Envelope.propertyNames(),
              Stream.of(
                  "triageForced", "triageConfirmed", "triageConfirmedActed", "triageGivenReply"))
          .collect(Collectors.toUnmodifiableSet());

  private final Map<String, Object> values;

  MessageProperties(Map<String, Object> values) {
    this.values = values;
  }

  public static MessageProperties of(InboundMessage message) {
    return new MessageProperties(message.properties());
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
    Map<String, Object> senders = new TreeMap<>(values);
    senders.keySet().removeIf(Origin::isOwnProperty);
    return senders;
  }

  /** A copy whose only properties of Triage's are these. The body is shared and never decoded. */
  public static InboundMessage relabel(InboundMessage message, Map<String, Object> own) {
    return message.withProperties(OWN, own);
  }
}
