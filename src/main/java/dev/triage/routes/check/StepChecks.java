package dev.triage.routes.check;

import dev.triage.camel.definition.Catalog;
import dev.triage.camel.definition.Definitions;
import dev.triage.camel.definition.Schemes;
import dev.triage.config.Place;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.NamedNode;
import org.apache.camel.model.ConvertBodyDefinition;
import org.apache.camel.model.EnrichDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ToDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.support.ScriptHelper;

/**
 * Checks what Camel would look at only when it starts a step's route, or when a message arrives.
 */
public final class StepChecks {
  /** How a condition that Java code has put together describes a Simple expression in it. */
  private static final Pattern IN_JAVA =
      Pattern.compile("simple\\{((?:[^{}]|\\{(?:[^{}]|\\{[^{}]*})*+})*+)}");

  private StepChecks() {}

  /** Throws for the first mistake of the node itself. */
  public static void check(CamelContext camel, NamedNode node, Path folder, Place place)
      throws Exception {
    UnaryOperator<String> placeholders = text -> placeholdersFilled(camel, text);
    for (StepExpression expression : StepExpression.of(node, placeholders)) {
      if (expression.language().equals("simple")) {
        SimpleFunctions.check(camel, withResource(camel, expression.text()));
      } else if (expression.language().isEmpty()) {
        IN_JAVA
            .matcher(expression.text())
            .results()
            .forEach(it -> SimpleFunctions.check(camel, it.group(1)));
      }
    }
    if (node instanceof ConvertBodyDefinition convert
        && convert.getTypeClass() == null
        && convert.getType() != null) {
      camel
          .getClassResolver()
          .resolveMandatoryClass(placeholders.apply(convert.getType())); // Camel would not name it.
    }
    String written = node instanceof ProcessorDefinition<?> step ? Definitions.uriOf(step) : null;
    String uri = written == null ? "" : placeholders.apply(written);
    String scheme = Schemes.schemeOf(uri);
    if (node instanceof ToDefinition && scheme.equals("validator")) {
      camel.getEndpoint(uri).createProducer();
    } else if (node instanceof ToDefinition && scheme.equals("xslt")) {
      Stylesheets.check(camel, uri, folder, place);
    } else if (namesItsScheme(node, uri) && camel.getComponent(scheme, true, false) == null) {
      throw place.error(Catalog.missingComponent(scheme));
    }
  }

  private static boolean namesItsScheme(NamedNode node, String uri) {
    return uri.matches("(?s)(?!language:)[\\w+-]+:.*")
        && ((node instanceof ToDynamicDefinition send && send.getIgnoreInvalidEndpoint() == null)
            || (node instanceof EnrichDefinition enrich
                && enrich.getIgnoreInvalidEndpoint() == null
                && String.valueOf(enrich.getExpression().getLanguage())
                    .matches("simple|constant")));
  }

  /** Camel reports a placeholder that is not set, where it reads one. */
  static String placeholdersFilled(CamelContext camel, String text) {
    try {
      return Objects.requireNonNullElse(camel.resolvePropertyPlaceholders(text), "");
    } catch (IllegalArgumentException e) {
      return text;
    }
  }

  private static String withResource(CamelContext camel, String text) {
    return text.startsWith("resource:") && !text.contains("${")
        ? ScriptHelper.resolveOptionalExternalScript(camel, text)
        : text;
  }
}
