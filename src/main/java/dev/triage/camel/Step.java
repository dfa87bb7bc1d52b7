package dev.triage.camel;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.camel.NamedNode;
import org.apache.camel.model.CatchDefinition;
import org.apache.camel.model.EnrichDefinition;
import org.apache.camel.model.FinallyDefinition;
import org.apache.camel.model.MulticastDefinition;
import org.apache.camel.model.OnCompletionDefinition;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SendDefinition;
import org.apache.camel.model.SetHeaderDefinition;
import org.apache.camel.model.SetHeadersDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.TryDefinition;
import org.jspecify.annotations.Nullable;

/**
 * One step of a route, as the engine needs to know it.
 *
 * @param id stays the same through edits elsewhere in the route, since idempotency keys hang on it
 * @param ledgerId the id, and for one of several calls that are known only by their order, a mark
 *     that changes with that order. So none of them takes another's row after an edit.
 * @param signature see {@link StepSignature}
 * @param within the id of the split or loop around it, which comes before it in a path. Without one
 *     it is {@link #IN_HANDLER}, {@link #IN_SUB_ROUTE}, or empty in a feed's own route.
 * @param tried whether it stands in a doTry, where the route wants its failure at once
 * @param branches its branch in each multicast around it, by the multicast's id
 * @param unwatched whether Camel leaves it without an error handler
 * @param bodyAfter what its route does with the body that it leaves
 * @param headersSet the headers that it sets by name
 */
public record Step(
    String id,
    String ledgerId,
    String signature,
    String within,
    String label,
    Kind kind,
    boolean tried,
    Map<String, Integer> branches,
    boolean unwatched,
    BodyUse bodyAfter,
    List<String> headersSet) {

  public enum Kind {
    /** Leaves no trace in the path of the steps within it. */
    PLAIN,
    CALL,
    SPLIT,
    LOOP,
    RECIPIENTS,
    /** Calls endpoints one after another, as the message directs. */
    SLIP,
    /** What it starts is not waited for. */
    DETACHED
  }

  /** Marks the ids of steps that stand in no route. */
  public static final String IMPLIED = "~";

  /** Marks the ids of the steps of an onException. */
  public static final String HANDLING = "!";

  public static final String IN_HANDLER = "handler";
  public static final String IN_SUB_ROUTE = "direct";

  private static final String MARK = "+";

  /** What stands around a route's own steps. */
  static final Step ROUTE =
      new Step("", "", "", "", "", Kind.PLAIN, false, Map.of(), false, BodyUse.READ, List.of());

  public static Step implied(String name, String label) {
    String id = IMPLIED + sha256Hex(name).substring(0, 12);
    return new Step(
        id, id, "", "", label, Kind.CALL, false, Map.of(), false, BodyUse.READ, List.of());
  }

  /** An endpoint that a recipient list or a routing slip has picked. */
  public static Step recipient(String uri) {
    String address = withoutOptions(uri);
    Step step = implied(address, "to " + address);
    String mark = uri.equals(address) ? "" : MARK + sha256Hex(uri).substring(0, 6);
    return new Step(
        step.id,
        step.id + mark,
        "",
        "",
        step.label,
        Kind.CALL,
        false,
        Map.of(),
        false,
        BodyUse.READ,
        List.of());
  }

  static Step of(ProcessorDefinition<?> node) {
    boolean tried = false;
    boolean unwatched = false;
    boolean afterwards = false;
    Map<String, Integer> branches = new HashMap<>();
    boolean handling = false;
    NamedNode child = node;
    for (NamedNode parent = node.getParent(); parent != null; parent = parent.getParent()) {
      boolean rescue = child instanceof CatchDefinition || child instanceof FinallyDefinition;
      tried |= parent instanceof TryDefinition && !rescue;
      unwatched |= parent instanceof TryDefinition || parent instanceof OnExceptionDefinition;
      afterwards |= parent instanceof OnCompletionDefinition;
      if (parent instanceof MulticastDefinition multicast) {
        branches.put(idOf(multicast), multicast.getOutputs().indexOf(child));
      }
      handling |= parent instanceof OnExceptionDefinition;
      child = parent;
    }
    Kind kind = afterwards ? Kind.DETACHED : kindOf(node);
    String id = (handling ? HANDLING : "") + idOf(node);
    return new Step(
        id,
        id + markOf(node),
        StepSignature.of(node),
        withinOf(node),
        labelOf(node),
        kind,
        tried,
        branches,
        unwatched,
        BodyUse.after(node),
        headersSetBy(node));
  }

  private static String withinOf(ProcessorDefinition<?> node) {
    ProcessorDefinition<?> around = null;
    for (ProcessorDefinition<?> outer = node.getParent();
        outer != null;
        outer = outer.getParent()) {
      if (outer.isAbstract()) {
        return IN_HANDLER;
      } else if (around == null && kindOf(outer) != Kind.PLAIN) {
        around = outer;
      }
    }
    return around != null ? idOf(around) : subRouteOf(node).isEmpty() ? "" : IN_SUB_ROUTE;
  }

  /** The id in one segment of a path. */
  public static String idIn(String segment) {
    return segment.split("[.:]", 2)[0];
  }

  /** Whether the two stand in different branches of one multicast. */
  public boolean isBeside(Step other) {
    return branches.entrySet().stream()
        .anyMatch(
            own ->
                !other.branches.getOrDefault(own.getKey(), own.getValue()).equals(own.getValue()));
  }

  private static Kind kindOf(ProcessorDefinition<?> node) {
    return switch (node.getShortName()) {
      case "to", "toD", "enrich" -> Kind.CALL;
      case "split" -> Kind.SPLIT;
      case "loop" -> Kind.LOOP;
      case "recipientList" -> Kind.RECIPIENTS;
      case "routingSlip", "dynamicRouter" -> Kind.SLIP;
      case "wireTap" -> Kind.DETACHED;
      default -> Kind.PLAIN;
    };
  }

  /** The author's id; else what the step does, and how many like it come before it in its route. */
  private static String idOf(ProcessorDefinition<?> node) {
    long before = alike(node).takeWhile(other -> other != node).count();
    return sha256Hex(subRouteOf(node) + "\n" + nameOf(node) + "\n" + before).substring(0, 12);
  }

  private static String subRouteOf(ProcessorDefinition<?> node) {
    RouteDefinition route = ProcessorDefinitionHelper.getRoute(node);
    String from = route == null ? "" : withoutOptions(route.getInput().getEndpointUri());
    return from.startsWith("direct:") ? from.replace("//", "") : "";
  }

  private static String markOf(ProcessorDefinition<?> node) {
    long alike = alike(node).count();
    String uri = uriOf(node);
    return uri == null || alike < 2 ? "" : MARK + sha256Hex(alike + uri).substring(0, 6);
  }

  /** The steps of its route, itself included, that only their order tells from it. */
  static Stream<NamedNode> alike(ProcessorDefinition<?> node) {
    RouteDefinition route = ProcessorDefinitionHelper.getRoute(node);
    String name = nameOf(node);
    return route == null || node.hasCustomIdAssigned()
        ? Stream.of(node)
        : descendantsOf(route)
            .filter(
                other -> other instanceof ProcessorDefinition<?> step && nameOf(step).equals(name));
  }

  private static Stream<NamedNode> descendantsOf(NamedNode node) {
    return childrenOf(node).stream()
        .flatMap(child -> Stream.concat(Stream.of(child), descendantsOf(child)));
  }

  /** Camel's own list leaves out a doCatch or doFinally that is written as a key of its doTry. */
  public static Set<NamedNode> childrenOf(NamedNode node) {
    Set<NamedNode> children = new LinkedHashSet<>(node.getChildren());
    if (node instanceof TryDefinition doTry) {
      children.addAll(doTry.getCatchClauses());
      Optional.ofNullable(doTry.getFinallyClause()).ifPresent(children::add);
    }
    return children;
  }

  private static String nameOf(ProcessorDefinition<?> node) {
    if (node.hasCustomIdAssigned()) {
      return "#" + node.getId();
    }
    String uri = uriOf(node);
    return uri == null ? node.getShortName() : withoutOptions(uri);
  }

  private static String labelOf(ProcessorDefinition<?> node) {
    if (node.hasCustomIdAssigned()) {
      return node.getId();
    }
    String uri = uriOf(node);
    return uri == null ? node.getShortName() : node.getShortName() + " " + withoutOptions(uri);
  }

  /** The endpoint as written, placeholders and all. */
  public static @Nullable String uriOf(ProcessorDefinition<?> node) {
    if (node instanceof SendDefinition<?> send) {
      return send.getEndpointUri();
    } else if (node instanceof ToDynamicDefinition dynamic) {
      return dynamic.getUri();
    } else if (node instanceof EnrichDefinition enrich && enrich.getExpression() != null) {
      return enrich.getExpression().getExpression();
    }
    return null;
  }

  public static String withoutOptions(String uri) {
    return uri.split("\\?", 2)[0];
  }

  private static List<String> headersSetBy(ProcessorDefinition<?> node) {
    if (node instanceof SetHeadersDefinition several) {
      return several.getHeaders().stream()
          .map(SetHeaderDefinition::getName)
          .filter(Objects::nonNull)
          .toList();
    }
    return node instanceof SetHeaderDefinition one && one.getName() != null
        ? List.of(one.getName())
        : List.of();
  }
}
