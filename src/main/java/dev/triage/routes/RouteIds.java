package dev.triage.routes;

import dev.triage.camel.definition.Definitions;
import dev.triage.config.ConfigException;
import dev.triage.config.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.camel.NamedNode;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.ModelLifecycleStrategySupport;
import org.apache.camel.model.OptionalIdentifiedDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.RouteDefinitionHelper;
import org.jspecify.annotations.Nullable;

/**
 * Finds the two routes or steps that share an id. Camel refuses most such pairs without naming a
 * place, and lets a route silently replace one of the same id from another file.
 */
final class RouteIds extends ModelLifecycleStrategySupport {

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

  /** Reports each id that Camel would refuse, and changes it so that Camel can go on. */
  void refuseClashes(RouteSources sources) {
    List<RouteDefinition> routes = ((ModelCamelContext) sources.camel()).getRouteDefinitions();
    for (RouteDefinition route : routes) {
      for (String id = usedTwice(route, routes); id != null; id = usedTwice(route, routes)) {
        ConfigException clash = clash(id, sources);
        if (clash == null) {
          throw sources.placeOf(route).error("the id `" + id + "` is used twice. Rename one.");
        }
        NamedNode second = usersOf(id, sources).get(1);
        if (!sources.mistakes().places().contains(sources.placeOf(second))) {
          sources.mistakes().add(clash);
        }
        ((OptionalIdentifiedDefinition<?>) second).setId(UUID.randomUUID().toString());
      }
    }
  }

  private static @Nullable String usedTwice(RouteDefinition route, List<RouteDefinition> all) {
    return RouteDefinitionHelper.validateUniqueIds(route, all, route.getNodePrefixId());
  }

  private List<NamedNode> usersOf(String id, RouteSources sources) {
    return read.stream()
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
  }

  /** A mistake at the second use of the id, which names the first. */
  @Nullable ConfigException clash(String id, RouteSources sources) {
    List<NamedNode> users = usersOf(id, sources);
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
