package dev.triage.deadletter;

import dev.triage.config.Secrets;
import dev.triage.messaging.Body;
import dev.triage.messaging.InboundMessage;
import dev.triage.util.Text;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** A message as its sender wrote it, with credentials masked: fit for the ledger and for a page. */
public record OriginalMessage(Map<String, String> properties, String replyTo, Body body) {
  /** A shorter value would be found all over innocent text. */
  private static final int SHORTEST_SECRET = 6;

  /** Reads up to about {@code limit} bytes of the body, and of each property. */
  public static OriginalMessage of(InboundMessage message, int limit, Secrets secrets) {
    UnaryOperator<String> mask = maskFor(message, secrets);
    Map<String, String> properties = new TreeMap<>();
    MessageProperties.of(message)
        .senders()
        .forEach(
            (name, value) -> {
              String text = Secrets.isSensitive(name) ? Secrets.MASK : mask.apply(textOf(value));
              properties.put(name, text.length() > limit ? Text.cut(text, limit) : text);
            });
    if (message.group() != null) {
      properties.put("JMSXGroupID", message.group());
    }
    if (message.headers().get("JMSType") instanceof String type) {
      properties.put("JMSType", type);
    }
    return new OriginalMessage(
        properties, Objects.toString(message.replyTo(), ""), message.preview(limit).masked(mask));
  }

  /**
   * Masks configured credentials, and the sender's own wherever a route or partner repeats them.
   */
  public static UnaryOperator<String> maskFor(InboundMessage message, Secrets secrets) {
    if (message.properties().keySet().stream().noneMatch(Secrets::isSensitive)) {
      return secrets::mask;
    }
    List<String> senders =
        MessageProperties.of(message).senders().entrySet().stream()
            .filter(property -> Secrets.isSensitive(property.getKey()))
            .map(property -> textOf(property.getValue()).replaceFirst("(?i)^(Bearer|Basic) +", ""))
            .filter(value -> value.length() >= SHORTEST_SECRET)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
    return text -> {
      String masked = text;
      for (String secret : senders) {
        masked = masked.replace(secret, Secrets.MASK);
      }
      return secrets.mask(masked);
    };
  }

  /** False if the body or a property may have been cut. */
  public boolean isWhole() {
    return body.whole() && properties.values().stream().noneMatch(value -> value.endsWith("…"));
  }

  private static String textOf(Object value) {
    return value instanceof byte[] bytes
        ? Base64.getEncoder().encodeToString(bytes)
        : value.toString();
  }
}
