package dev.triage.routes;

import dev.triage.config.Config;
import dev.triage.config.Place;
import dev.triage.messaging.DurableSubscription;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.camel.component.jms.EndpointMessageListener;
import org.jspecify.annotations.Nullable;

/** Reads the subscription of a route that starts at a topic. */
final class TopicSource {
  private TopicSource() {}

  /**
   * Takes the subscription's options out of {@code options}. Null if the route is to run as plain
   * Camel, with a copy of each message for every instance.
   *
   * @param feed the route's id, or else the topic
   */
  static @Nullable DurableSubscription read(
      String topic, String feed, Map<String, Object> options, Config config, Place place) {
    String selector = take(options, "selector", "messageSelector");
    String clientId = take(options, "clientId");
    String name = take(options, "durableSubscriptionName", "subscriptionName");
    String durable = take(options, "subscriptionDurable");
    boolean noLocal = Boolean.parseBoolean(take(options, "pubSubNoLocal"));
    options.remove("subscriptionShared");

    // A broker allows no durable subscription to its own notices.
    if (!config.feed(feed).durable() || topic.startsWith("ActiveMQ.Advisory.")) {
      if (name != null || Boolean.parseBoolean(durable)) {
        throw place.error(
            "a route that is not durable cannot have a durable subscription. Remove that"
                + " option, or `durable: false` from triage.yaml.");
      }
      return null;
    }
    if (!topic.matches("[^,\\s:\\p{Cntrl}]+")) {
      throw place.error("a feed reads one topic. Write jms:topic:NAME, a route for each.");
    }
    if (clientId != null && clientId.startsWith("triage.")) {
      throw place.error("client ids that begin with `triage.` are Triage's own. Choose another.");
    }
    if (name == null) {
      // Spring names a durable subscription after its listener's class.
      boolean unnamed = clientId != null && Boolean.parseBoolean(durable);
      name = unnamed ? EndpointMessageListener.class.getName() : feed;
    }
    return new DurableSubscription(topic, selector, noLocal, name, clientId);
  }

  private static @Nullable String take(Map<String, Object> options, String... names) {
    String first = null;
    for (String name : names) {
      String value = Objects.toString(options.remove(name), "");
      if (first == null && !value.isBlank()) {
        first = value;
      }
    }
    return first;
  }

  /** For a route that stays plain Camel. Every instance runs it, so none can have the client id. */
  static String withoutClientId(String from) {
    return from.replaceFirst("(?<=[?&])clientId=[^&]*&?", "").replaceFirst("[?&]$", "");
  }

  static String clash(DurableSubscription subscription, Place other) {
    return "the route at %s has the subscription %s too. Give each its own `id` or durableSubscriptionName."
        .formatted(other, subscription.name());
  }

  /** What `check` should say of a subscription that another program may have made. */
  static List<String> notes(@Nullable DurableSubscription subscription, String feed, Place place) {
    if (subscription == null) {
      return List.of();
    } else if (subscription.givenClientId() != null) {
      return List.of(
          ("%s: if another program made the subscription %s, keep that program's topic and selector"
                  + " for Triage's first start, or start Triage while the program is still connected."
                  + " Otherwise ActiveMQ Classic drops its backlog.")
              .formatted(place, subscription.name()));
    } else if (!subscription.name().equals(feed)) {
      return List.of(
          ("%s: the subscription %s has no clientId, so it is Triage's own. To take over another"
                  + " program's subscription, add that program's clientId to the uri.")
              .formatted(place, subscription.name()));
    }
    return List.of();
  }
}
