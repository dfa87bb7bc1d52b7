package dev.triage.routes;

import dev.triage.camel.CamelFeed;
import dev.triage.camel.FeedSupport;
import dev.triage.camel.definition.Definitions;
import dev.triage.camel.definition.Schemes;
import dev.triage.config.Config;
import dev.triage.config.FeedConfig;
import dev.triage.config.Order;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Place;
import dev.triage.config.Secrets;
import dev.triage.config.Spelling;
import dev.triage.delivery.FeedPlan;
import dev.triage.model.Step;
import dev.triage.partner.Partners;
import dev.triage.routes.adoption.Adoption;
import dev.triage.routes.adoption.Feed;
import dev.triage.routes.check.DroppedHeaders;
import dev.triage.routes.check.SimpleFunctions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.AsyncProducer;
import org.apache.camel.CamelContext;
import org.apache.camel.Expression;
import org.apache.camel.Predicate;
import org.apache.camel.Route;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.support.AsyncProcessorConverterHelper;
import org.apache.camel.support.DefaultExchange;
import org.jspecify.annotations.Nullable;

/** Finds the feeds among loaded routes, checks them against the settings, and plans each. */
final class FeedPlanner {
  /** The routes that consume by themselves, and so start only when this version takes over. */
  final List<RouteDefinition> plain = new ArrayList<>();

  final List<String> notes = new ArrayList<>();

  private final RouteSources sources;
  private final CamelContext camel;
  private final Adoption adoption;
  private Config config;
  private final Secrets secrets;
  private final Map<FeedSource, FeedPath> feeds = new LinkedHashMap<>();
  private final Map<String, Expression> tenants = new HashMap<>();
  private final Map<String, AsyncProcessor> fallbacks = new HashMap<>();
  private final Map<String, AsyncProcessor> verifiers = new HashMap<>();
  private final Set<String> skipped = new HashSet<>();

  private final Map<String, RouteDefinition> subRoutes = new LinkedHashMap<>();

  FeedPlanner(RouteSources sources, Config config, Adoption adoption, Secrets secrets) {
    this.sources = sources;
    this.camel = sources.camel();
    this.config = config;
    this.adoption = adoption;
    this.secrets = secrets;
  }

  /**
   * Before Camel builds the routes. Returns the settings, with what was adopted from the routes.
   */
  Config prepare(RouteIds ids) {
    for (RouteDefinition replaced : ids.replaced(sources)) {
      if (meetsPrecondition(replaced)) {
        sources
            .mistakes()
            .add(
                Objects.requireNonNullElseGet(
                    ids.clash(replaced.getId(), sources),
                    () ->
                        sources
                            .placeOf(replaced)
                            .error("another route has the same id. Rename one.")));
        sources.unread().add(replaced.getId() + " " + replaced.getInput());
      }
    }
    List<RouteDefinition> routes = ((ModelCamelContext) camel).getRouteDefinitions();
    adoption.respell(
        routes.stream().filter(this::mayRun).toList(),
        route -> config.feed(nameOf(route)).durable());
    List<RouteDefinition> refused =
        routes.stream().filter(route -> !sources.check(route, () -> sort(route))).toList();
    refused.forEach(this::passOver);
    feeds.forEach((feed, path) -> path.follow(feed.route(), false));
    for (PartnerConfig partner : config.partners()) {
      sources.mistakes().check(() -> VerifyRoutes.requireRoute(partner, subRoutes, sources));
    }
    List<Feed> found = new ArrayList<>();
    feeds.forEach(
        (feed, path) ->
            found.add(
                new Feed(feed.name(), feed.queue(), feed.options(), List.copyOf(path.routes))));
    config = adoption.settings(config, found, subRoutes);
    notes.addAll(adoption.warnings());
    found.stream()
        .flatMap(feed -> feed.routes().stream())
        .distinct()
        .forEach(route -> FeedSupport.watch(route, camel, !plain.isEmpty()));
    List<String> names = feeds.keySet().stream().map(FeedSource::name).toList();
    config
        .feeds()
        .values()
        .forEach(settings -> sources.mistakes().check(() -> checkKnown(settings, names)));
    return config;
  }

  void listCalls(Partners partners) {
    feeds.values().forEach(path -> path.listCalls(partners));
  }

  private boolean mayRun(RouteDefinition route) {
    return route.getInput() != null
        && route.getInput().getEndpointUri() != null
        && sources.mistakes().read(() -> meetsPrecondition(route)).orElse(false);
  }

  /** What names a refused route is no further mistake. Its steps are still checked as a feed's. */
  private void passOver(RouteDefinition route) {
    sources.unread().add(route.getId() + " " + route.getInput());
    if (route.getInput() != null
        && Schemes.QUEUE_SCHEMES.contains(
            Schemes.schemeOf(String.valueOf(route.getInput().getEndpointUri())))) {
      new FeedPath(sources, subRoutes, config, secrets).follow(route, false);
    }
  }

  private void sort(RouteDefinition route) {
    if (route.getInput() == null || route.getInput().getEndpointUri() == null) {
      throw sources.placeOf(route).error("a route needs a `from` with a `uri`.");
    }
    if (!meetsPrecondition(route)) {
      skip(route);
      return;
    }
    String from = sources.resolve(route.getInput().getEndpointUri(), route);
    FeedSource feed = FeedSource.of(route, from, sources, config);
    boolean starts =
        route.getAutoStartup() == null
            || !sources.resolve(route.getAutoStartup(), route).equalsIgnoreCase("false");
    if (feed != null && !starts) {
      throw feed.place()
          .error(
              "a feed cannot have `autoStartup: false`. Run `triage pause " + feed.name() + "`.");
    } else if (feed != null) {
      add(feed);
    } else if (from.startsWith("direct:")) {
      if (subRoutes.put(FeedPath.directName(from), route) != null) {
        throw sources
            .placeOf(route)
            .error("another route starts from " + from + " too. Rename one.");
      }
    } else if (starts) {
      route.setAutoStartup("false");
      plain.add(route);
      if (from.matches("[^:]+:(//)?topic:.*")) {
        skipped.add(nameOf(route)); // It is listed for the sake of `durable: false`.
        route.getInput().setUri(TopicSource.withoutClientId(from));
      }
    }
  }

  /** Camel asks the same when it starts, and drops the route. */
  private boolean meetsPrecondition(RouteDefinition route) {
    if (route.getPrecondition() == null) {
      return true;
    }
    try {
      String simple = sources.resolve(route.getPrecondition(), route).strip();
      Predicate precondition = camel.resolveLanguage("simple").createPredicate(simple);
      precondition.init(camel);
      return precondition.matches(new DefaultExchange(camel));
    } catch (RuntimeException e) {
      throw sources.explain(e, sources.placeOf(route));
    }
  }

  /** Its settings may stay in triage.yaml. */
  private void skip(RouteDefinition route) {
    notes.add(sources.placeOf(route) + ": this route is skipped: its precondition is false.");
    skipped.add(nameOf(route));
  }

  private String nameOf(RouteDefinition route) {
    return route.hasCustomIdAssigned()
        ? sources.resolve(route.getId(), route)
        : FeedSource.queueOf(sources.resolve(route.getInput().getEndpointUri(), route));
  }

  private void add(FeedSource feed) {
    for (FeedSource other : feeds.keySet()) {
      if (other.queue().equals(feed.queue()) && feed.topic() != null) {
        throw feed.place().error(TopicSource.clash(feed.topic(), other.place()));
      } else if (other.queue().equals(feed.queue())) {
        throw feed.place()
            .error(
                "the feed %s reads the queue %s too. Join the two with a `choice`."
                    .formatted(other.name(), feed.queue()));
      } else if (other.name().equals(feed.name())) {
        throw feed.place()
            .error(
                "the feed at %s is named %s too. Give this another `id`."
                    .formatted(other.place(), feed.name()));
      }
    }
    if (feed.topic() != null) {
      // Camel would start a consumer of its own on the topic.
      feed.route().getInput().setUri("jms:queue:" + feed.queue());
    } else if (!config.feed(feed.name()).durable()) {
      throw Objects.requireNonNull(config.feed(feed.name()).placeOf("durable"))
          .error("`durable` is for a route from a topic, and this feed reads a queue. Remove it.");
    }
    feeds.put(feed, new FeedPath(sources, subRoutes, config, secrets));
  }

  private void checkKnown(FeedConfig settings, List<String> names) {
    if (!names.contains(settings.name())
        && !skipped.contains(settings.name())
        && !sources.unread().mayHave(settings.name())) {
      throw Objects.requireNonNull(settings.place())
          .error(
              "no feed is named %s.%s A feed is named by its route's id, or else by its queue. The feeds are: %s."
                  .formatted(
                      settings.name(),
                      Spelling.didYouMean(settings.name(), names),
                      names.isEmpty() ? "none" : String.join(", ", names)));
    }
  }

  /** Once Camel has started. */
  List<FeedOutline> outlines(FeedSupport support, Partners partners) {

    for (PartnerConfig partner : config.partners()) {
      tenants.compute(
          partner.name(), (name, none) -> expression(partner.tenant(), partner.placeOf("tenant")));
      addProducer(fallbacks, partner, "fallback", partner.fallback());
      addProducer(verifiers, partner, "verify", partner.verify());
    }
    return feeds.keySet().stream()
        .flatMap(
            feed ->
                sources
                    .mistakes()
                    .read(() -> outline(feed, partners, support.steps(feed.route())))
                    .stream())
        .toList();
  }

  private void addProducer(
      Map<String, AsyncProcessor> byPartner,
      PartnerConfig partner,
      String setting,
      @Nullable String uri) {
    if (uri != null) {
      Place place = Objects.requireNonNull(partner.placeOf(setting));
      sources.mistakes().check(() -> byPartner.put(partner.name(), producer(uri, place)));
    }
  }

  private AsyncProducer producer(String uri, Place place) {
    try {
      AsyncProducer producer = camel.getEndpoint(uri).createAsyncProducer();
      camel.addService(producer);
      return producer;
    } catch (Exception e) {
      throw sources.explain(e, place);
    }
  }

  private FeedOutline outline(FeedSource feed, Partners partners, Map<String, Step> steps) {
    FeedConfig settings = config.feed(feed.name());
    Route route =
        Objects.requireNonNull(
            camel.getRoute(camel.resolvePropertyPlaceholders(feed.route().getId())));
    FeedPlan plan =
        new FeedPlan(
            feed.name(), feed.queue(), feed.selector(), feed.topic(), config, steps, secrets);
    CamelFeed built =
        new CamelFeed(
            plan,
            route.getEndpoint(),
            AsyncProcessorConverterHelper.convert(
                Objects.requireNonNull(route.getConsumer()).getProcessor()),
            expression(settings.key(), settings.placeOf("key")),
            expression(settings.version(), settings.placeOf("version")),
            partners,
            fallbacks,
            verifiers,
            tenants);
    if (plan.deadLetterQueue().equals(plan.queue())) {
      throw Objects.requireNonNullElse(settings.placeOf("dead-letter-queue"), feed.place())
          .error("a feed's dead letters cannot go to its own queue. Name another.");
    }
    FeedPath path = Objects.requireNonNull(feeds.get(feed));
    List<String> notes = new ArrayList<>(path.notes);
    RouteKeys keys = new RouteKeys(sources, subRoutes, path.callsByStep);
    keys.follow(feed.route());
    notes.addAll(keys.notes);
    notes.addAll(new DroppedHeaders(camel, subRoutes, sources::placeOf).of(feed.route(), settings));
    notes.addAll(TopicSource.notes(feed.topic(), feed.name(), feed.place()));
    if (!settings.orderDeclared() && settings.order() == Order.KEY) {
      notes.add(
          feed.place()
              + ": "
              + feed.name()
              + " has not declared its order: messages with one JMSXGroupID go in sequence, and"
              + " the rest in any order. Give it `order` or `key` in triage.yaml.");
    }
    return new FeedOutline(
        built, path.calls, adoption.readingsOf(feed.name()), notes, keys.keySources);
  }

  private @Nullable Expression expression(@Nullable String simple, @Nullable Place place) {
    if (simple == null) {
      return null;
    }
    try {
      SimpleFunctions.check(camel, simple);
      return Definitions.compile(camel, "simple", simple);
    } catch (RuntimeException e) {
      sources.mistakes().add(sources.explain(e, Objects.requireNonNull(place)));
      return null;
    }
  }
}
