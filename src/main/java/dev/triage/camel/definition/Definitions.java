package dev.triage.camel.definition;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.ErrorHandlerFactory;
import org.apache.camel.Expression;
import org.apache.camel.NamedNode;
import org.apache.camel.model.EnrichDefinition;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SendDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.TryDefinition;
import org.apache.camel.model.language.ConstantExpression;
import org.jspecify.annotations.Nullable;

/** The parts of a step in Camel's model: its children, its endpoint and its expressions. */
public final class Definitions {
  private static final String EXPRESSION = "(?<!:#)\\$\\{([^{}]|\\{[^{}]*})*+}";

  private Definitions() {}

  /** Camel's own list leaves out a doCatch or doFinally that is written as a key of its doTry. */
  public static Set<NamedNode> childrenOf(NamedNode node) {
    Set<NamedNode> children = new LinkedHashSet<>(node.getChildren());
    if (node instanceof TryDefinition doTry) {
      children.addAll(doTry.getCatchClauses());
      Optional.ofNullable(doTry.getFinallyClause()).ifPresent(children::add);
    }
    return children;
  }

  public static Stream<NamedNode> descendantsOf(NamedNode node) {
    return childrenOf(node).stream()
        .flatMap(child -> Stream.concat(Stream.of(child), descendantsOf(child)));
  }

  /** Whether the step, or one around it, is switched off. */
  public static boolean isDisabled(@Nullable NamedNode node) {
    return node != null
        && ((node instanceof ProcessorDefinition<?> step && "true".equals(step.getDisabled()))
            || isDisabled(node.getParent()));
  }

  /** The one that Camel would give the route. Null if no file names one. */
  public static @Nullable ErrorHandlerFactory errorHandlerOf(
      RouteDefinition route, CamelContext camel) {
    return route.isErrorHandlerFactorySet()
        ? route.getErrorHandlerFactory()
        : camel.getCamelContextExtension().getErrorHandlerFactory();
  }

  /** Whether a failure may be handled or continued, and so leave no dead letter. */
  public static boolean mayEndFailure(OnExceptionDefinition clause) {
    return Stream.of(clause.getHandled(), clause.getContinued())
        .anyMatch(
            it ->
                it != null
                    && !(it.getExpressionType() instanceof ConstantExpression constant
                        && "false".equals(constant.getExpression())));
  }

  /** What comes before the first expression in a URI. */
  public static String fixedStartOf(String uri) {
    return uri.split("\\$\\{", 2)[0];
  }

  /** The URI with a word in the place of each expression. */
  public static String sampleOf(String uri) {
    return uri.replaceAll(EXPRESSION, "value");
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

  public static Expression compile(CamelContext camel, String language, String source) {
    Expression expression = camel.resolveLanguage(language).createExpression(source);
    expression.init(camel);
    return expression;
  }
}
