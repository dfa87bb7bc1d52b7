package dev.triage.camel.definition;

import static dev.triage.model.Step.BodyUse.DROPPED;
import static dev.triage.model.Step.BodyUse.LEFT;
import static dev.triage.model.Step.BodyUse.READ;

import dev.triage.model.Step.BodyUse;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.camel.NamedNode;
import org.apache.camel.model.BasicExpressionNode;
import org.apache.camel.model.EnrichDefinition;
import org.apache.camel.model.ExpressionNode;
import org.apache.camel.model.LogDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SetHeadersDefinition;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.model.ToDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.language.ExpressionDefinition;
import org.jspecify.annotations.Nullable;

/**
 * What a route does with the body that a step leaves. A large reply is kept only if it may be read,
 * so whatever is not known to ignore the body counts as reading it.
 */
final class BodyUses {
  private static final Set<String> WITHOUT_BODY =
      Set.of("constant", "header", "exchangeProperty", "variable");

  /** A Simple function other than those that are known to leave the body alone. */
  private static final Pattern MAY_READ_BODY =
      Pattern.compile(
          "\\$(simple)?\\{(?!(headers?|exchangeProperty|variables?)[.:\\[]|date:|routeId}|id}"
              + "|exchangeId}|uuid)");

  private BodyUses() {}

  /** Of the body that a call leaves. */
  static BodyUse after(ProcessorDefinition<?> call) {
    String uri = Definitions.uriOf(call);
    boolean plainCall =
        uri != null
            && (uri.startsWith("direct:") || !Schemes.isLocal(uri))
            && !(call instanceof EnrichDefinition enrich
                && (enrich.getAggregationStrategy() != null || enrich.getVariableReceive() != null))
            && !usesVariables(call);
    return plainCall ? following(call) : READ;
  }

  private static BodyUse following(ProcessorDefinition<?> step) {
    ProcessorDefinition<?> parent = step.getParent();
    if (parent == null) {
      return READ;
    }
    BodyUse rest =
        switch (parent.getShortName()) {
          case "route", "filter", "step", "pipeline", "split" -> inTurn(after(step, parent));
          case "choice" ->
              inTurn(
                  Definitions.childrenOf(parent).stream()
                      .flatMap(it -> after(step, it).stream())
                      .toList());
          default -> READ;
        };
    if (rest != LEFT) {
      return rest;
    } else if (parent instanceof SplitDefinition split) {
      return split.getAggregationStrategy() == null ? DROPPED : READ;
    } else if (parent instanceof RouteDefinition) {
      return hasHandler(step, "onCompletion") ? READ : LEFT;
    }
    return following(parent);
  }

  /** The children of the parent that come after this one; none if it is not among them. */
  private static List<NamedNode> after(NamedNode step, NamedNode parent) {
    List<NamedNode> children = new ArrayList<>(Definitions.childrenOf(parent));
    int index = children.indexOf(step);
    return index < 0 ? List.of() : children.subList(index + 1, children.size());
  }

  private static BodyUse inTurn(Iterable<NamedNode> steps) {
    for (NamedNode step : steps) {
      BodyUse use = by(step);
      if (use != LEFT) {
        return use;
      }
    }
    return LEFT;
  }

  private static BodyUse by(NamedNode step) {
    return switch (step.getShortName()) {
      case "removeHeader", "removeHeaders", "removeProperty", "removeProperties" -> LEFT;
      case "log" -> unless(mayRead(((LogDefinition) step).getMessage()), LEFT);
      case "setHeader", "setProperty", "setVariable", "delay" -> unless(mayRead(step), LEFT);
      case "setHeaders" -> inTurn(List.copyOf(((SetHeadersDefinition) step).getHeaders()));
      case "setBody", "transform" -> unless(mayRead(step), DROPPED);
      case "to", "toD" -> unless(!isLookup((ProcessorDefinition<?>) step), DROPPED);
      case "choice", "otherwise", "when", "filter" ->
          unless(mayRead(step) || branchesOf(step).contains(READ), LEFT);
      default -> READ;
    };
  }

  private static List<BodyUse> branchesOf(NamedNode step) {
    Set<NamedNode> children = Definitions.childrenOf(step);
    return step.getShortName().equals("choice")
        ? children.stream().map(BodyUses::by).toList()
        : List.of(inTurn(children));
  }

  private static BodyUse unless(boolean reads, BodyUse otherwise) {
    return reads ? READ : otherwise;
  }

  /** A GET sends no body. If it fails, an onException gets the body from before. */
  private static boolean isLookup(ProcessorDefinition<?> call) {
    String uri = String.valueOf(Definitions.uriOf(call));
    return uri.matches(".*[?&]httpMethod=GET(&.*)?")
        && !uri.contains("getWithBody")
        && !mayRead(uri)
        && !usesVariables(call)
        && !hasHandler(call, "onException");
  }

  private static boolean usesVariables(ProcessorDefinition<?> call) {
    return (call instanceof ToDefinition to && to.getVariableReceive() != null)
        || (call instanceof ToDynamicDefinition toD && toD.getVariableReceive() != null);
  }

  private static boolean hasHandler(ProcessorDefinition<?> step, String kind) {
    RouteDefinition route = ProcessorDefinitionHelper.getRoute(step);
    return route == null
        || route.getOutputs().stream().anyMatch(it -> it.getShortName().equals(kind));
  }

  private static boolean mayRead(NamedNode step) {
    ExpressionDefinition expression;
    if (step instanceof ExpressionNode node) {
      expression = node.getExpression();
    } else if (step instanceof BasicExpressionNode<?> node) {
      expression = node.getExpression();
    } else {
      return false;
    }
    if (expression == null) {
      return true;
    }
    String language = String.valueOf(expression.getLanguage());
    return language.equals("simple")
        ? mayRead(expression.getExpression())
        : !WITHOUT_BODY.contains(language);
  }

  /** A placeholder or a file may hold any text. */
  private static boolean mayRead(@Nullable String simple) {
    return simple == null
        || simple.startsWith("resource:")
        || simple.startsWith("{{")
        || MAY_READ_BODY.matcher(simple).find();
  }
}
