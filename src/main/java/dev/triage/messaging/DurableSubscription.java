package dev.triage.messaging;

import dev.triage.util.Text;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A feed's subscription to a topic. Its messages are moved to a queue of its own, which the feed
 * reads like any other. It is stored as JSON, and the names that derive from it must never change.
 *
 * @param givenClientId null if the route names none
 * @param noLocal has no effect on Triage, but a broker takes it for a part of the selector
 */
public record DurableSubscription(
    String topic,
    @Nullable String selector,
    boolean noLocal,
    String name,
    @Nullable String givenClientId) {
  /** What the names of all subscriptions' queues begin with. */
  public static final String PREFIX = "triage.topic.";

  private static final String PART = "[\\w-]+(\\.[\\w-]+)*";
  private static final Pattern QUEUE =
      Pattern.compile(Pattern.quote(PREFIX) + PART + "(@" + PART + ")?");

  /** It depends only on what the broker knows the subscription by. */
  public String queue() {
    if (givenClientId != null) {
      return PREFIX + plain(name) + "@" + plain(givenClientId);
    }
    return PREFIX + plain(topic) + (name.equals(topic) ? "" : "." + plain(name));
  }

  public String clientId() {
    return givenClientId == null ? queue() : givenClientId;
  }

  /** Whether {@link #queue} could have returned this. */
  public static boolean isQueue(String name) {
    return QUEUE.matcher(name).matches();
  }

  /** A broker would read some characters as a wildcard, a list or options. */
  private static String plain(String text) {
    return text.matches(PART) ? text : text.replaceAll("[^\\w-]", "_") + "-" + Text.name(6, text);
  }
}
