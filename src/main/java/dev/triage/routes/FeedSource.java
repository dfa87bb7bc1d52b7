package dev.triage.routes;

import dev.triage.camel.definition.Schemes;
import dev.triage.config.Config;
import dev.triage.config.Place;
import dev.triage.messaging.DurableSubscription;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.util.URISupport;
import org.jspecify.annotations.Nullable;

/** A route that starts at a queue, or at a topic whose subscription fills one. */
record FeedSource(
    String name,
    String queue,
    @Nullable String selector,
    @Nullable DurableSubscription topic,
    RouteDefinition route,
    Place place) {
  private static final Pattern URI =
      Pattern.compile("[^:]+:(?://)?(?:(queue|topic|temp:queue|temp:topic):)?([^?]*)(?:\\?(.*))?");

  /** These say what a feed does anyway. */
  private static final Set<String> HARMLESS = Set.of("selector", "disableReplyTo", "asyncConsumer");

  /** Null if the route is no feed, and runs as plain Camel. */
  static @Nullable FeedSource of(
      RouteDefinition route, String from, RouteSources sources, Config config) {
    String scheme = Schemes.schemeOf(from);
    Place place = sources.placeOf(route);
    Matcher uri = URI.matcher(from);
    if (!uri.matches() || "temp:topic".equals(uri.group(1))) {
      return null;
    }
    if (!Schemes.QUEUE_SCHEMES.contains(scheme)) {
      if (sources.camel().getComponent(scheme, true, false) instanceof JmsComponent) {
        throw place.error(
            "a queue on the component "
                + scheme
                + " would get none of Triage's guarantees. Write jms:queue:NAME, and name the"
                + " broker with --broker.");
      }
      return null;
    }
    String queue = uri.group(2);
    String name = route.hasCustomIdAssigned() ? sources.resolve(route.getId(), route) : queue;
    Map<String, Object> options = optionsOf(uri.group(3), place);
    DurableSubscription topic = null;
    if ("topic".equals(uri.group(1))) {
      topic = TopicSource.read(queue, name, options, config, place);
      if (topic == null) {
        return null;
      }
      queue = topic.queue();
    } else if (!queue.matches("[^,*>\\s:]+") || "temp:queue".equals(uri.group(1))) {
      throw place.error("a feed reads one lasting queue. Write jms:queue:NAME, a route for each.");
    }
    for (String option : options.keySet()) {
      if (!HARMLESS.contains(option)) {
        throw place.error("the option " + option + " has no effect on a feed. " + fixFor(option));
      }
    }
    return new FeedSource(name, queue, (String) options.get("selector"), topic, route, place);
  }

  static String queueOf(String from) {
    Matcher uri = URI.matcher(from);
    return uri.matches() ? uri.group(2) : from;
  }

  private static Map<String, Object> optionsOf(@Nullable String query, Place place) {
    try {
      Map<String, Object> options = URISupport.parseQuery(query);
      URISupport.resolveRawParameterValues(options);
      return options;
    } catch (URISyntaxException e) {
      throw place.error("the endpoint's options cannot be read: " + e.getReason());
    }
  }

  private static String fixFor(String option) {
    if (option.endsWith("oncurrentConsumers")) {
      return "Remove it, and give the partner a `concurrency` in triage.yaml.";
    } else if (option.startsWith("destination")) {
      return "Name the queue in the uri, as jms:queue:NAME, or write `uri: jms` alone.";
    } else if (option.startsWith("replyTo")) {
      return "Remove it, and give the feed `reply: true` in triage.yaml.";
    } else if (Set.of("connectionFactory", "username", "password", "brokerURL").contains(option)) {
      return "Remove it, and name the broker with --broker and TRIAGE_BROKER_USER.";
    }
    return "Remove it: Triage keeps each message on its queue until it is delivered or"
        + " dead-lettered.";
  }
}
