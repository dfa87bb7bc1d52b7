package dev.triage.routes;

import dev.triage.camel.definition.Schemes;
import dev.triage.config.Config;
import dev.triage.config.Place;
import dev.triage.messaging.DurableSubscription;
import dev.triage.routes.adoption.ConsumerOptions;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.util.URISupport;
import org.jspecify.annotations.Nullable;

/** A route that starts at a queue, or at a topic whose subscription fills one. */
record FeedSource(
    String name,
    String queue,
    @Nullable String selector,
    @Nullable DurableSubscription topic,
    ConsumerOptions options,
    RouteDefinition route,
    Place place) {
  private static final Pattern URI =
      Pattern.compile("[^:]+:(?://)?(?:(queue|topic|temp:queue|temp:topic):)?([^?]*)(?:\\?(.*))?");

  /** Null if the route is no feed, and runs as plain Camel. */
  static @Nullable FeedSource of(
      RouteDefinition route, String from, RouteSources sources, Config config) {
    String scheme = Schemes.schemeOf(from);
    Place place = sources.placeOf(route);
    Matcher uri = URI.matcher(from);
    if (!Schemes.QUEUE_SCHEMES.contains(scheme)
        || !uri.matches()
        || "temp:topic".equals(uri.group(1))) {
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
    return new FeedSource(
        name,
        queue,
        (String) options.get("selector"),
        topic,
        ConsumerOptions.read(options, place),
        route,
        place);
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
}
