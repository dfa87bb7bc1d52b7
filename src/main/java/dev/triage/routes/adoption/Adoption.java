package dev.triage.routes.adoption;

import dev.triage.camel.definition.Definitions;
import dev.triage.camel.definition.Schemes;
import dev.triage.camel.http.HttpTarget;
import dev.triage.config.Config;
import dev.triage.config.FeedConfig;
import dev.triage.config.Order;
import dev.triage.config.Place;
import dev.triage.config.Secrets;
import dev.triage.routes.adoption.PartnerSettings.Caller;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.NamedNode;
import org.apache.camel.model.ExpressionNode;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RecipientListDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.RoutingSlipDefinition;
import org.apache.camel.model.language.ConstantExpression;
import org.apache.camel.model.language.ExpressionDefinition;
import org.apache.camel.model.language.SimpleExpression;
import org.jspecify.annotations.Nullable;

/**
 * Makes settings of what the loaded routes say, and takes out of them what Triage does itself. It
 * works on Camel's model, and so alike for each language.
 */
public final class Adoption {
  private static final String NOT_ATOMIC =
      "a message stays on its queue until it is settled. A send to a queue or a database is no"
          + " longer atomic with the receive, and a later failure does not undo it.";

  private final Sources sources;
  private final JmsBeans beans;
  private final Secrets secrets;
  private final JmsEndpoints jms;
  private final Map<RouteDefinition, Readings> ofRoutes = new LinkedHashMap<>();
  private final Map<String, Readings> ofFeeds = new HashMap<>();
  private final Set<RouteDefinition> transacted = new HashSet<>();
  private final List<String> warnings = new ArrayList<>();

  public Adoption(Sources sources, JmsBeans beans, Secrets secrets) {
    this.sources = sources;
    this.beans = beans;
    this.secrets = secrets;
    this.jms = new JmsEndpoints(sources, beans);
  }

  /**
   * Comes first, since an old spelling may hide a feed or a sub-route.
   *
   * @param durable whether a route from a topic is to be a feed
   */
  public void respell(List<RouteDefinition> routes, Predicate<RouteDefinition> durable) {
    Map<RouteDefinition, EndpointUri> inputs = new LinkedHashMap<>();
    for (RouteDefinition route : routes) {
      String from = route.getInput().getEndpointUri();
      sources.check(route, () -> inputs.put(route, EndpointUri.of(sources.resolve(from, route))));
    }
    inputs.values().forEach(from -> secrets.learnUri(from.toString()));
    inputs.entrySet().stream()
        .filter(it -> !it.getValue().isTopic() || durable.test(it.getKey()))
        .sorted(Comparator.comparing(it -> it.getValue().isTopic()))
        .forEach(it -> sources.check(it.getKey(), () -> jms.noteInput(it.getKey(), it.getValue())));
    for (RouteDefinition route : routes) {
      sources.check(route, () -> new Respelling(sources, jms, route, readingsOf(route)).apply());
    }
  }

  private Readings readingsOf(RouteDefinition route) {
    return ofRoutes.computeIfAbsent(route, it -> new Readings());
  }

  /**
   * The settings, with what the routes say wherever triage.yaml is silent.
   *
   * @param subRoutes the routes from {@code direct:}, by name
   */
  public Config settings(Config written, List<Feed> feeds, Map<String, RouteDefinition> subRoutes) {
    Transactions transactions = new Transactions(sources, beans, subRoutes);
    Set<RouteDefinition> onPaths = new LinkedHashSet<>();
    feeds.forEach(feed -> onPaths.addAll(feed.routes()));
    for (RouteDefinition route : onPaths) {
      for (Place place : transactions.remove(route)) {
        transacted.add(route);
        readingsOf(route).add(place, "`transacted` gives way: " + NOT_ATOMIC);
      }
    }

    Map<String, FeedConfig.Adopted> adopted = new HashMap<>();
    PartnerSettings partners = new PartnerSettings(sources.mistakes()::add);
    for (Feed feed : feeds) {
      Readings readings = new Readings();
      ofFeeds.put(feed.name(), readings);
      jms.listUnused(readings);
      feed.routes().forEach(route -> readings.addAll(readingsOf(route)));
      FeedConfig.Adopted settings = read(feed, written.feed(feed.name()), readings);
      if (!settings.equals(FeedConfig.Adopted.NOTHING)) {
        adopted.put(feed.name(), settings);
      }
      int consumers = feed.options().consumers();
      if (consumers <= 1) {
        boolean serial = settings.order() == Order.STRICT;
        consumers = serial && !written.feed(feed.name()).orderDeclared() ? 1 : 0;
      }
      readCalls(
          feed, new Caller(consumers, sources.placeOf(feed.route()), readings), written, partners);
      warnIfRead(feed, settings.deadLetterQueue(), feeds);
    }
    ofRoutes.forEach(
        (route, readings) -> {
          if (!onPaths.contains(route)) {
            if (beans.hasDroppedTransactions()) {
              transactions
                  .remove(route)
                  .forEach(
                      place ->
                          readings.add(
                              place,
                              "`transacted` gives way with its JMS transaction manager, so a failure undoes no send."));
            }
            warnings.addAll(readings.lines());
          }
        });
    return written.adopting(adopted, partners.adopted());
  }

  private FeedConfig.Adopted read(Feed feed, FeedConfig written, Readings readings) {
    ConsumerOptions options = feed.options();
    Place place = sources.placeOf(feed.route());
    List<String> replaced = new ArrayList<>(options.replaced());
    replaced.remove("transacted");
    if (options.transacted() && !transacted.contains(feed.route())) {
      readings.add(place, "transacted=true gives way: " + NOT_ATOMIC);
    }
    if (!replaced.isEmpty()) {
      readings.add(place, "Triage's own consumer replaces %s.", String.join(", ", replaced));
    }

    // A YAML route that says nothing is taken to be written for Triage.
    boolean moved = !sources.isYaml(feed.route());
    Order order = null;
    if (options.consumers() > 1) {
      order = Order.KEY;
      readings.add(
          place,
          "with %d consumers, only messages with one JMSXGroupID went in sequence, as under"
              + " `order: key`. Steps that call no partner may now run more at once.%s",
          options.consumers(),
          Readings.unless(written.orderDeclared()));
    } else if ((moved || options.consumers() == 1) && !written.orderDeclared()) {
      order = Order.STRICT;
      readings.add(
          place,
          "one consumer is read as `order: strict` with `after-dead-letter: continue`, so a"
              + " replay after a later delivery needs --force. To go faster, give the feed a `key` or `order: none` in triage.yaml.");
    }

    boolean redelivered = options.redelivered() || transacted.contains(feed.route());
    ErrorHandling errors = new ErrorHandling(sources, feed, written, redelivered, readings);
    return new FeedConfig.Adopted(
        order, errors.deadLetterQueue(), moved && options.replies(), errors.retries());
  }

  private void readCalls(Feed feed, Caller caller, Config written, PartnerSettings partners) {
    for (NamedNode node : feed.routes().stream().flatMap(Definitions::descendantsOf).toList()) {
      if (node instanceof ProcessorDefinition<?> step && !Definitions.isDisabled(step)) {
        sources.check(step, () -> readCall(step, caller, written, partners));
      }
    }
  }

  private void readCall(
      ProcessorDefinition<?> step, Caller caller, Config written, PartnerSettings partners) {
    String uri = uriOf(step);
    if (Definitions.fixedStartOf(uri).contains(":")
        && !Schemes.isLocal(uri)
        && !Schemes.isInMemory(uri)) {
      secrets.learnUri(uri.replaceAll("\\$\\{[^&]*", ""));
      Respelling.loginAsOptions(step, sources);
      Place place = sources.placeOf(step);
      partners.add(CallOptions.read(uriOf(step), written, place, caller.readings()), caller);
    }
    for (String listed : listedIn(step)) {
      boolean beforeHost = Respelling.hasLoginBeforeHost(listed);
      if (HttpTarget.isHttp(listed) && (beforeHost || HttpTarget.parse(listed).hasLogin())) {
        secrets.learnUri(listed.replaceAll("\\$\\{[^&]*", ""));
        Place place = sources.placeOf(step);
        if (beforeHost || listed.contains("${")) {
          caller
              .readings()
              .add(
                  place,
                  "a login in this %s is not adopted. Remove it, and give its partner `auth` in triage.yaml.",
                  step.getShortName());
        } else {
          partners.add(CallOptions.read(listed, written, place, caller.readings()), caller);
        }
      }
    }
  }

  /** The endpoints that are written out in a recipient list or a routing slip. */
  private List<String> listedIn(ProcessorDefinition<?> step) {
    String delimiter;
    if (step instanceof RecipientListDefinition<?> list) {
      delimiter = list.getDelimiter();
    } else if (step instanceof RoutingSlipDefinition<?> slip) {
      delimiter = slip.getUriDelimiter();
    } else {
      return List.of();
    }
    ExpressionDefinition list = ((ExpressionNode) step).getExpression();
    if (!(list instanceof ConstantExpression || list instanceof SimpleExpression)) {
      return List.of();
    }
    String between = Pattern.quote(sources.resolve(Objects.toString(delimiter, ","), step));
    String text = sources.resolve(Objects.toString(list.getExpression(), ""), step);
    return Stream.of(
            "false".equalsIgnoreCase(delimiter) ? new String[] {text} : text.split(between))
        .map(String::strip)
        .toList();
  }

  private String uriOf(ProcessorDefinition<?> step) {
    return sources.resolve(Objects.toString(Definitions.uriOf(step), ""), step);
  }

  private void warnIfRead(Feed feed, @Nullable String deadLetterQueue, List<Feed> feeds) {
    for (Feed reader : feeds) {
      if (reader.queue().equals(deadLetterQueue)) {
        warnings.add(
            "%s: this feed takes the dead letters of %s off their queue, so they cannot be replayed. To keep them, give %2$s another `dead-letter-queue` in triage.yaml."
                .formatted(sources.placeOf(reader.route()), feed.name()));
      }
    }
  }

  /** How each thing on a feed's path was read, with its place. */
  public List<String> readingsOf(String feed) {
    return ofFeeds.getOrDefault(feed, new Readings()).lines().stream().map(secrets::mask).toList();
  }

  /** Those about other routes, and about feeds that do not fit together. */
  public List<String> warnings() {
    Set<String> said = new HashSet<>();
    ofFeeds.values().forEach(readings -> said.addAll(readings.lines()));
    return warnings.stream().filter(said::add).map(secrets::mask).toList();
  }
}
