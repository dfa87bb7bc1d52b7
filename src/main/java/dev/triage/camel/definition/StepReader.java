package dev.triage.camel.definition;

import static dev.triage.camel.definition.Definitions.childrenOf;
import static dev.triage.camel.definition.Definitions.uriOf;
import static dev.triage.camel.definition.Definitions.withoutOptions;
import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import dev.triage.model.Branches;
import dev.triage.model.Step;
import dev.triage.model.Step.Kind;
import dev.triage.model.StepSignature;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.NamedNode;
import org.apache.camel.model.CatchDefinition;
import org.apache.camel.model.FinallyDefinition;
import org.apache.camel.model.OnCompletionDefinition;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SetHeaderDefinition;
import org.apache.camel.model.SetHeadersDefinition;
import org.apache.camel.model.TryDefinition;

/** Makes a {@link Step} of Camel's definition. Ids, marks and signatures are stored formats. */
public final class StepReader {
  private static final String MARK = "+";

  private StepReader() {}

  /** An endpoint that a recipient list or a routing slip has picked. */
  public static Step recipient(String uri) {
    String address = withoutOptions(uri);
    String mark = uri.equals(address) ? "" : MARK + sha256Hex(uri).substring(0, 6);
    return Step.implied(address, mark, "to " + address);
  }

  public static Step of(ProcessorDefinition<?> node) {
    boolean tried = false;
    boolean unwatched = false;
    boolean afterwards = false;
    boolean handling = false;
    NamedNode child = node;
    for (NamedNode parent = node.getParent(); parent != null; parent = parent.getParent()) {
      boolean rescue = child instanceof CatchDefinition || child instanceof FinallyDefinition;
      tried |= parent instanceof TryDefinition && !rescue;
      unwatched |= parent instanceof TryDefinition || parent instanceof OnExceptionDefinition;
      afterwards |= parent instanceof OnCompletionDefinition;
      handling |= parent instanceof OnExceptionDefinition;
      child = parent;
    }
    Kind kind = afterwards ? Kind.DETACHED : kindOf(node);
    String id = (handling ? Step.HANDLING : "") + idOf(node);
    return new Step(
        id,
        id + markOf(node),
        signatureOf(node),
        withinOf(node),
        labelOf(node),
        kind,
        tried,
        branchesOf(node),
        unwatched,
        BodyUses.after(node),
        headersSetBy(node));
  }

  private static Branches branchesOf(ProcessorDefinition<?> node) {
    Map<String, Integer> parallel = new HashMap<>();
    Map<String, Integer> conditional = new HashMap<>();
    for (ProcessorDefinition<?> step = node; step.getParent() != null; step = step.getParent()) {
      ProcessorDefinition<?> parent = step.getParent();
      switch (parent.getShortName()) {
        case "multicast" -> parallel.put(idOf(parent), branchOf(step, parent));
        case "choice", "loadBalance" -> conditional.put(idOf(parent), branchOf(step, parent));
        case "filter", "idempotentConsumer" -> conditional.put(idOf(parent), 0);
        case "doTry" -> {
          if (!(step instanceof FinallyDefinition)) {
            boolean catches = step instanceof CatchDefinition;
            conditional.put(idOf(parent), catches ? 1 + branchOf(step, parent) : 0);
          }
        }
        default -> {}
      }
    }
    return new Branches(parallel, conditional, node.getShortName().equals("stop"));
  }

  /** A choice's steps stand in its `when` clauses, and have the choice as their parent. */
  private static int branchOf(NamedNode step, NamedNode parent) {
    List<NamedNode> branches = List.copyOf(childrenOf(parent));
    return IntStream.range(0, branches.size())
        .filter(i -> branches.get(i).equals(step) || childrenOf(branches.get(i)).contains(step))
        .findFirst()
        .orElse(-1);
  }

  private static String withinOf(ProcessorDefinition<?> node) {
    ProcessorDefinition<?> around = null;
    for (ProcessorDefinition<?> outer = node.getParent();
        outer != null;
        outer = outer.getParent()) {
      if (outer.isAbstract()) {
        return Step.IN_HANDLER;
      } else if (around == null && kindOf(outer) != Kind.PLAIN) {
        around = outer;
      }
    }
    return around != null ? idOf(around) : subRouteOf(node).isEmpty() ? "" : Step.IN_SUB_ROUTE;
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

  /** Empty for a step that has an id or no endpoint. */
  private static String signatureOf(ProcessorDefinition<?> step) {
    String uri = uriOf(step);
    if (uri == null || step.hasCustomIdAssigned()) {
      return "";
    }
    List<NamedNode> alike = alike(step).toList();
    long identical =
        alike.stream().filter(it -> uri.equals(uriOf((ProcessorDefinition<?>) it))).count();
    String text = identical == 1 ? uri : uri + identical + preparationOf(step);
    return StepSignature.of(text, alike.size() > 1);
  }

  /** What stands around the step, and before it since the last call. It makes the request. */
  private static List<String> preparationOf(ProcessorDefinition<?> step) {
    List<String> steps = new ArrayList<>();
    ProcessorDefinition<?> parent = step.getParent();
    for (NamedNode sibling : parent == null ? List.<NamedNode>of() : childrenOf(parent)) {
      if (sibling.equals(step)) {
        break;
      } else if (sibling instanceof ProcessorDefinition<?> other && uriOf(other) != null) {
        steps.clear();
      } else if (sibling.getShortName().matches("set.*|transform")) {
        steps.add(sibling.toString());
      }
    }
    steps.add(parent == null || parent.getParent() == null ? "" : parent.getShortName());
    return steps;
  }

  /** The steps of its route, itself included, that only their order tells from it. */
  private static Stream<NamedNode> alike(ProcessorDefinition<?> node) {
    RouteDefinition route = ProcessorDefinitionHelper.getRoute(node);
    String name = nameOf(node);
    return route == null || node.hasCustomIdAssigned()
        ? Stream.of(node)
        : Definitions.descendantsOf(route)
            .filter(
                other -> other instanceof ProcessorDefinition<?> step && nameOf(step).equals(name));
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

  public static List<String> headersSetBy(ProcessorDefinition<?> node) {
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
