package dev.triage.routes.adoption;

import dev.triage.config.Place;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the options of a feed's {@code from} said of its consumer. Camel checks their names.
 *
 * @param consumers the most that ran at once; 0 if the route does not say
 * @param redelivered whether the broker delivered a failed message again
 * @param replies false if the route turned replies off
 * @param replaced the options whose work Triage does in its own way
 */
public record ConsumerOptions(
    int consumers,
    boolean transacted,
    boolean redelivered,
    boolean replies,
    List<String> replaced) {
  private static final Set<String> HONOURED =
      Set.of(
          "selector",
          "disableReplyTo",
          "asyncConsumer",
          "exchangePattern",
          "concurrentConsumers",
          "maxConcurrentConsumers");

  /** Throws for an option that changes what the route gets, or where its result goes. */
  public static ConsumerOptions read(Map<String, Object> options, Place place) {
    options.forEach(
        (name, value) -> {
          String fix = fixFor(name, value.toString());
          if (fix != null) {
            throw place.error("a feed cannot honour the option " + name + ". " + fix);
          }
        });
    boolean transacted = isOn(options, "transacted");
    return new ConsumerOptions(
        Math.max(
            count(options, "concurrentConsumers", place),
            count(options, "maxConcurrentConsumers", place)),
        transacted,
        transacted || "CLIENT_ACKNOWLEDGE".equals(options.get("acknowledgementModeName")),
        !isOn(options, "disableReplyTo"),
        options.keySet().stream().filter(name -> !HONOURED.contains(name)).toList());
  }

  private static @Nullable String fixFor(String option, String value) {
    boolean off = value.equalsIgnoreCase("false");
    return switch (option) {
      case "destinationName", "destinationType", "destinationResolver" ->
          "Name the queue in the uri, as jms:queue:NAME, or write `uri: jms` alone.";
      case "replyTo", "replyToOverride" ->
          "Remove it, and end the route with a `to` for jms:queue:" + value + ".";
      case "messageConverter", "headerFilterStrategy" ->
          "Remove it, and change the body or the headers in the route's first step.";
      case "mapJmsMessage" ->
          off ? "Remove it: the route gets a message's text, bytes or map as its body." : null;
      case "autoStartup" -> off ? "Remove it, and run `triage pause` for the feed." : null;
      default -> null;
    };
  }

  private static boolean isOn(Map<String, Object> options, String name) {
    return Boolean.parseBoolean(String.valueOf(options.get(name)));
  }

  private static int count(Map<String, Object> options, String name, Place place) {
    Object value = options.get(name);
    if (value != null && !value.toString().matches("[1-9]\\d{0,5}")) {
      throw place.error(name + " is `" + value + "`. Write a whole number from 1 up.");
    }
    return value == null ? 0 : Integer.parseInt(value.toString());
  }
}
