package dev.triage.routes;

import dev.triage.camel.definition.Definitions;
import dev.triage.config.ConfigException;
import dev.triage.config.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.NamedNode;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.ModelLifecycleStrategySupport;
import org.apache.camel.model.OptionalIdentifiedDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.jspecify.annotations.Nullable;

/**
 * Finds the two routes or steps that share an id. Camel refuses most such pairs without naming a
 * place, and lets a route silently replace one of the same id from another file.
 */
final class RouteIds extends ModelLifecycleStrategySupport {
  private static final Pattern REFUSED =
      Pattern.compile("Duplicate id detected: (.*)\\. Please correct");

  private final List<RouteDefinition> read = new ArrayList<>();

  @Override
  public void onAddRouteDefinition(RouteDefinition route) {
    read.add(route);
  }

  /** The routes that were read and that Camel no longer has. */
  List<RouteDefinition> replaced(RouteSources sources) {
    List<RouteDefinition> kept = ((ModelCamelContext) sources.camel()).getRouteDefinitions();
    return read.stream().filter(route -> !kept.contains(route)).toList();
  }

  /** Null if the failure is not about an id, or if the id is not to be found as it is written. */
  @Nullable ConfigException explain(Throwable thrown, RouteSources sources) {
    Matcher refused = REFUSED.matcher(String.valueOf(thrown.getMessage()));
    return refused.find() ? clash(refused.group(1), sources) : null;
  }

  /** A mistake at the second use of the id, which names the first. */
  @Nullable ConfigException clash(String id, RouteSources sources) {
    List<NamedNode> users =
        read.stream()
            .flatMap(RouteIds::withDescendants)
            .filter(
                node ->
                    node instanceof OptionalIdentifiedDefinition<?> named
                        && named.hasCustomIdAssigned()
                        && (id.equals(named.getId())
                            || id.equals(sources.resolve(named.getId(), node))))
            .sorted(
                Comparator.comparing(
                    sources::placeOf, Comparator.comparing(Place::file).thenComparing(Place::line)))
            .toList();
    if (users.size() < 2) {
      return null;
    }
    NamedNode first = users.get(0);
    NamedNode second = users.get(1);
    return sources
        .placeOf(second)
        .error(
            "this %s has the id `%s`, and so has the %s at %s. Rename one: an id must be unique among all routes and steps."
                .formatted(kindOf(second), id, kindOf(first), sources.placeOf(first)));
  }

  private static String kindOf(NamedNode node) {
    return node instanceof RouteDefinition ? "route" : "step";
  }

  /** Without handlers such as onException, which Camel copies into each route. */
  private static Stream<NamedNode> withDescendants(NamedNode node) {
    return node instanceof ProcessorDefinition<?> step && step.isAbstract()
        ? Stream.empty()
        : Stream.concat(
            Stream.of(node),
            Definitions.childrenOf(node).stream().flatMap(RouteIds::withDescendants));
  }
}
