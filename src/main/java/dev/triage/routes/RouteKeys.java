package dev.triage.routes;

import dev.triage.camel.definition.Definitions;
import dev.triage.camel.definition.Schemes;
import dev.triage.config.Place;
import dev.triage.routes.FeedOutline.Call;
import dev.triage.routes.FeedOutline.KeySource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.camel.NamedNode;
import org.apache.camel.model.ChoiceDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RemoveHeaderDefinition;
import org.apache.camel.model.RemoveHeadersDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SetHeaderDefinition;
import org.apache.camel.model.SetHeadersDefinition;
import org.apache.camel.support.PatternHelper;
import org.jspecify.annotations.Nullable;

/**
 * Follows an Idempotency-Key that a route sets to the calls that carry it, and warns where a
 * partner would take different calls for repeats, or a repeat for a new call.
 */
final class RouteKeys {
  private static final String HEADER = "Idempotency-Key";
  private static final Pattern VARIES =
      Pattern.compile("\\$\\{(uuid|random|exchangeId|date:now|date-with-timezone:now)\\b");

  /** Ends the walk through routes that call each other. */
  private static final int MOST_VISITS = 16;

  /** {@code inherited}: it was set outside the split or loop that is being followed. */
  private record Key(String expression, Place setAt, boolean inherited) {}

  /** {@code branches} has the branch that leads to the call, for each choice on the way. */
  private record Use(Call call, Key key, Map<NamedNode, NamedNode> branches) {}

  final Map<Call, KeySource> keySources = new HashMap<>();
  final Set<String> notes = new LinkedHashSet<>();

  private final RouteSources sources;
  private final Map<String, RouteDefinition> subRoutes;
  private final Map<NamedNode, Set<Call>> calls;
  private final List<Use> uses = new ArrayList<>();
  private final Map<RouteDefinition, Integer> visits = new HashMap<>();
  private final Map<NamedNode, NamedNode> branches = new HashMap<>();

  RouteKeys(
      RouteSources sources,
      Map<String, RouteDefinition> subRoutes,
      Map<NamedNode, Set<Call>> calls) {
    this.sources = sources;
    this.subRoutes = subRoutes;
    this.calls = calls;
  }

  void follow(RouteDefinition feed) {
    inside(feed, Set.of());
  }

  /** Takes the keys that the header may hold before the node, and returns those after it. */
  private Set<Key> visit(NamedNode node, Set<Key> keys) {
    if (!(node instanceof ProcessorDefinition<?> step)) {
      return inside(node, keys);
    } else if ("true".equals(step.getDisabled())
        || step.isAbstract()
        || step.getShortName().equals("wireTap")) {
      return keys;
    }
    String uri = Definitions.uriOf(step);
    if (uri != null) {
      return send(sources.resolve(uri, step), step, keys);
    }
    return switch (step.getShortName()) {
      case "choice", "loadBalance" -> eitherOf(step, keys);
      case "filter", "doCatch" -> union(keys, inside(step, keys));
      case "multicast" -> {
        Set<Key> last = keys;
        for (NamedNode branch : Definitions.childrenOf(step)) {
          last = visit(branch, keys);
        }
        yield last;
      }
      case "split" -> {
        inside(step, inherited(keys));
        yield keys;
      }
      case "loop" -> {
        Set<Key> before = inherited(keys);
        Set<Key> after = inside(step, before);
        yield after.equals(before) ? keys : after;
      }
      default -> inside(step, after(step, keys));
    };
  }

  private Set<Key> inside(NamedNode parent, Set<Key> before) {
    Set<Key> keys = before;
    for (NamedNode child : Definitions.childrenOf(parent)) {
      keys = visit(child, keys);
    }
    return keys;
  }

  private Set<Key> eitherOf(ProcessorDefinition<?> step, Set<Key> keys) {
    boolean optional = step instanceof ChoiceDefinition choice && choice.getOtherwise() == null;
    Set<Key> after = optional ? keys : Set.of();
    for (NamedNode branch : Definitions.childrenOf(step)) {
      branches.put(step, branch);
      after = union(after, visit(branch, keys));
    }
    branches.remove(step);
    return after;
  }

  private Set<Key> after(ProcessorDefinition<?> step, Set<Key> keys) {
    List<SetHeaderDefinition> assignments =
        step instanceof SetHeadersDefinition several
            ? several.getHeaders()
            : step instanceof SetHeaderDefinition one ? List.of(one) : List.of();
    for (SetHeaderDefinition set : assignments) {
      if (HEADER.equalsIgnoreCase(set.getName()) && set.getExpression() != null) {
        String expression = String.valueOf(set.getExpression().getExpression());
        return Set.of(new Key(expression, sources.placeOf(step), false));
      }
    }
    boolean removed =
        (step instanceof RemoveHeaderDefinition one && HEADER.equalsIgnoreCase(one.getName()))
            || (step instanceof RemoveHeadersDefinition many
                && fits(many.getPattern())
                && !fits(many.getExcludePattern()));
    return removed ? Set.of() : keys;
  }

  private Set<Key> send(String uri, ProcessorDefinition<?> step, Set<Key> keys) {
    if (uri.startsWith("direct:")) {
      RouteDefinition route = subRoutes.get(FeedPath.directName(uri));
      return route == null || visits.merge(route, 1, Integer::sum) > MOST_VISITS
          ? keys
          : inside(route, keys);
    }
    if (!keys.isEmpty()) {
      List<Use> earlier = List.copyOf(uses);
      for (Call call : calls.getOrDefault(step, Set.of())) {
        if (isQueue(call) || !call.method().isEmpty()) {
          keySources.putIfAbsent(call, KeySource.ROUTE);
          keys.forEach(key -> check(new Use(call, key, Map.copyOf(branches)), earlier));
        }
      }
    }
    return keys;
  }

  private void check(Use use, List<Use> earlier) {
    Call call = use.call();
    Key key = use.key();
    if (!isQueue(call) && !Set.of("POST", "PATCH").contains(call.method())) {
      return; // Partners act on the other methods whatever their key.
    }
    uses.add(use);
    boolean varies = VARIES.matcher(key.expression()).find();
    if (varies) {
      notes.add(
          key.setAt()
              + ": this Idempotency-Key differs each time that the route runs, so a call cannot be"
              + " repeated under it after a restart or a replay. Derive it from the message, or"
              + " remove this step.");
    }
    if (key.inherited()) {
      shared(call, "every part or round sends the Idempotency-Key that is set at " + key.setAt());
    }
    for (Use other : earlier) {
      boolean sameKey =
          other.key().expression().equals(key.expression())
              && (!varies || other.key().setAt().equals(key.setAt()));
      if (sameKey && haveOneReceiver(call, other.call()) && mayBothRun(use, other)) {
        keySources.put(other.call(), KeySource.SHARED);
        shared(
            call,
            "the route gives this call the same Idempotency-Key as the call at "
                + other.call().place());
        return;
      }
    }
  }

  private void shared(Call call, String what) {
    keySources.put(call, KeySource.SHARED);
    notes.add(
        ("%s: %s, so %s may drop all but the first as repeats. Set a different key before each"
                + " call, or remove the header, and Triage gives each call its own.")
            .formatted(call.place(), what, isQueue(call) ? "its consumer" : call.partner().name()));
  }

  private static boolean haveOneReceiver(Call one, Call other) {
    return isQueue(one)
        ? one.uri().equals(other.uri())
        : one.partner().name().equals(other.partner().name());
  }

  private static boolean mayBothRun(Use one, Use other) {
    return one.branches().entrySet().stream()
        .allMatch(
            taken ->
                Objects.equals(
                    other.branches().getOrDefault(taken.getKey(), taken.getValue()),
                    taken.getValue()));
  }

  private static boolean isQueue(Call call) {
    return Schemes.QUEUE_SCHEMES.contains(Schemes.schemeOf(call.uri()));
  }

  private static boolean fits(@Nullable String pattern) {
    return pattern != null && PatternHelper.matchPattern(HEADER, pattern);
  }

  private static Set<Key> inherited(Set<Key> keys) {
    Set<Key> all = new LinkedHashSet<>();
    keys.forEach(key -> all.add(new Key(key.expression(), key.setAt(), true)));
    return all;
  }

  private static Set<Key> union(Set<Key> some, Set<Key> others) {
    Set<Key> all = new LinkedHashSet<>(some);
    all.addAll(others);
    return all;
  }
}
