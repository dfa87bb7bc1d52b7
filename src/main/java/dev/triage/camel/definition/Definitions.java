package dev.triage.camel.definition;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.camel.CamelContext;
import org.apache.camel.Expression;
import org.apache.camel.NamedNode;
import org.apache.camel.model.EnrichDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.SendDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.TryDefinition;
import org.jspecify.annotations.Nullable;

/** The parts of a step in Camel's model: its children, its endpoint and its expressions. */
public final class Definitions {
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
