package dev.triage.routes.adoption;

import dev.triage.call.Effect;
import dev.triage.camel.Effects;
import dev.triage.camel.definition.Definitions;
import dev.triage.config.Place;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.NamedNode;
import org.apache.camel.model.ChoiceDefinition;
import org.apache.camel.model.OnCompletionDefinition;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.OutputNode;
import org.apache.camel.model.PolicyDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.TransactedDefinition;
import org.apache.camel.model.WireTapDefinition;
import org.apache.camel.spi.TransactedPolicy;

/** Takes {@code transacted} out of routes, where the steps inside it are safe without it. */
final class Transactions {
  private static final Set<String> DATABASES =
      Set.of("sql", "sql-stored", "jdbc", "spring-jdbc", "jpa", "mybatis", "mybatis-bean", "jooq");

  private final Sources sources;
  private final JmsBeans beans;
  private final Map<String, RouteDefinition> subRoutes;

  Transactions(Sources sources, JmsBeans beans, Map<String, RouteDefinition> subRoutes) {
    this.sources = sources;
    this.beans = beans;
    this.subRoutes = subRoutes;
  }

  /** Puts each transaction's steps in its place. Returns where they stood. */
  List<Place> remove(RouteDefinition route) {
    List<Place> places = new ArrayList<>();
    List<NamedNode> found = Definitions.descendantsOf(route).filter(this::isTransaction).toList();
    for (NamedNode node : found) {
      ProcessorDefinition<?> step = (ProcessorDefinition<?>) node;
      Place place = sources.placeOf(step);
      places.add(place);
      // Until Camel has prepared the route, the steps may stand beside the transaction.
      NamedNode scope = step instanceof TransactedDefinition ? route : step;
      sources.check(step, () -> requireOneWrite(scope, place));
      Stream.concat(Stream.of(route), Definitions.descendantsOf(route))
          .toList()
          .forEach(parent -> unwrap(step, parent));
    }
    return places;
  }

  private boolean isTransaction(NamedNode node) {
    return node instanceof TransactedDefinition
        || (node instanceof PolicyDefinition policy
            && (policy.getPolicy() instanceof TransactedPolicy
                || beans.isTransactionPolicy(String.valueOf(policy.getRef()))));
  }

  private static void unwrap(ProcessorDefinition<?> step, NamedNode parent) {
    List<ProcessorDefinition<?>> siblings = List.of();
    if (parent instanceof ProcessorDefinition<?> outer && !(outer instanceof ChoiceDefinition)) {
      siblings = outer.getOutputs();
    } else if (parent instanceof OutputNode branch) {
      siblings = branch.getOutputs();
    }
    int at = siblings.indexOf(step);
    if (at >= 0) {
      siblings.remove(at);
      siblings.addAll(at, step.getOutputs());
      step.getOutputs().forEach(inner -> inner.setParent(step.getParent()));
    }
  }

  private void requireOneWrite(NamedNode scope, Place place) {
    if (writes(scope, new HashSet<>()) > 1) {
      throw place.error(
          "`transacted` stands around several database writes, and a feed commits each by itself."
              + " Make them one statement, one stored procedure or one bean that has its own"
              + " transaction. If they need not be atomic, remove `transacted`.");
    }
  }

  /** The most database writes that one message can make here, counted up to 2. */
  private int writes(NamedNode node, Set<NamedNode> entered) {
    if (node instanceof OnExceptionDefinition
        || node instanceof OnCompletionDefinition
        || node instanceof WireTapDefinition
        || !entered.add(node)) {
      return 0;
    }
    IntStream inner = Definitions.childrenOf(node).stream().mapToInt(it -> writes(it, entered));
    int count =
        switch (node.getShortName()) {
          case "choice", "loadBalance" -> inner.max().orElse(0);
          case "split", "loop" -> 2 * inner.sum();
          default -> inner.sum();
        };
    String written = node instanceof ProcessorDefinition<?> step ? Definitions.uriOf(step) : null;
    if (written != null) {
      EndpointUri uri = EndpointUri.of(sources.resolve(written, node));
      RouteDefinition route = subRoutes.get(uri.path().replaceFirst("^//", ""));
      if (uri.scheme().equals("direct") && route != null) {
        count += writes(route, entered);
      } else if (DATABASES.contains(uri.scheme()) && !isQuery(uri)) {
        count++;
      }
    }
    entered.remove(node);
    return Math.min(2, count);
  }

  private static boolean isQuery(EndpointUri uri) {
    return uri.scheme().equals("sql")
        && Effects.ofStatement(uri.path().replaceFirst("^//", "")).equals(Effect.HARMLESS);
  }
}
