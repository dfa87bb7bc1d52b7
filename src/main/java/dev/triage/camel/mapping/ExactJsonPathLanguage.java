package dev.triage.camel.mapping;

import static dev.triage.camel.definition.Definitions.compile;
import static dev.triage.camel.mapping.ExactJson.JSON;

import com.fasterxml.jackson.databind.JsonNode;
import com.jayway.jsonpath.InvalidPathException;
import com.jayway.jsonpath.JsonPath;
import com.jayway.jsonpath.Option;
import dev.triage.camel.uri.StepBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.jsonpath.JsonPathLanguage;
import org.apache.camel.jsonpath.easypredicate.EasyPredicateParser;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.model.language.JsonPathExpression;
import org.apache.camel.reifier.language.ExpressionReifier;
import org.apache.camel.support.CamelContextHelper;
import org.apache.camel.support.ExpressionAdapter;
import org.jspecify.annotations.Nullable;

/** Camel's jsonpath language with all of its options, evaluated by {@link ExactJsonPath}. */
public final class ExactJsonPathLanguage extends JsonPathLanguage {
  private ExactJsonPathLanguage() {}

  public static void install(CamelContext camel) {
    camel.getRegistry().bind("jsonpath-language", new ExactJsonPathLanguage());
    StepBuilder.install(camel, ExactJsonPathLanguage::split);
  }

  /** The order of the properties is that of Camel's JsonPathExpressionReifier. */
  @Override
  protected ExpressionAdapter doCreateJsonPathExpression(
      Expression source, String expression, Object[] properties, boolean predicate) {
    boolean easy = predicate && property(boolean.class, properties, 4, isAllowEasyPredicate());
    String path = easy ? new EasyPredicateParser().parse(expression) : expression;
    boolean simple = property(boolean.class, properties, 3, isAllowSimple()) && path.contains("${");
    if (!simple) {
      requireValid(path);
    }
    return new ExactJsonPath(
        expression,
        simple ? withValues(path) : exchange -> path,
        source,
        options(properties),
        new ExactJsonPath.Shape(
            property(Class.class, properties, 0, null),
            property(boolean.class, properties, 5, isWriteAsString()),
            property(boolean.class, properties, 6, isUnpackArray())));
  }

  private static void requireValid(String path) {
    try {
      JsonPath.compile(path);
    } catch (InvalidPathException e) {
      throw new InvalidPathException(
          "the JSONPath " + path + " cannot be parsed: " + e.getMessage());
    }
  }

  private Set<Option> options(Object[] properties) {
    Set<Option> options = EnumSet.noneOf(Option.class);
    Object named = property(Object.class, properties, 7, null);
    if (named != null) {
      for (String name : named.toString().split(",", -1)) {
        options.add(getCamelContext().getTypeConverter().convertTo(Option.class, name.strip()));
      }
    } else if (getOptions() != null) {
      options.addAll(List.of(getOptions()));
    }
    if (property(boolean.class, properties, 2, isSuppressExceptions())) {
      options.add(Option.SUPPRESS_EXCEPTIONS);
    }
    return options;
  }

  /** A value between quotes is escaped, so that it stays one text. */
  private Function<Exchange, String> withValues(String path) {
    List<Function<Exchange, String>> pieces = new ArrayList<>();
    char quote = 0;
    int start = 0;
    for (int i = 0; i < path.length(); i++) {
      char c = path.charAt(i);
      if (path.startsWith("${", i)) {
        String before = path.substring(start, i);
        start = endOfExpression(path, i);
        Expression value = compile(getCamelContext(), "simple", path.substring(i, start));
        boolean quoted = quote != 0;
        pieces.add(
            exchange -> {
              String text = Objects.requireNonNullElse(value.evaluate(exchange, String.class), "");
              return before + (quoted ? text.replaceAll("['\"\\\\]", "\\\\$0") : text);
            });
        i = start - 1;
      } else if (c == '\\') {
        i++;
      } else if (c == quote) {
        quote = 0;
      } else if (quote == 0 && (c == '\'' || c == '"')) {
        quote = c;
      }
    }
    String tail = path.substring(start);
    return exchange ->
        pieces.stream()
            .map(piece -> piece.apply(exchange))
            .collect(Collectors.joining("", "", tail));
  }

  private static int endOfExpression(String path, int start) {
    int depth = 0;
    for (int i = start; i < path.length(); i++) {
      if (path.charAt(i) == '{') {
        depth++;
      } else if (path.charAt(i) == '}' && --depth == 0) {
        return i + 1;
      }
    }
    return path.length();
  }

  /** An object that is written as a string is split into its members, not at its commas. */
  private static @Nullable Processor split(Route route, NamedNode step) throws Exception {
    if (!(step instanceof SplitDefinition split)
        || !(split.getExpression() instanceof JsonPathExpression written)) {
      return null;
    }
    CamelContext camel = route.getCamelContext();
    Boolean asString = CamelContextHelper.parseBoolean(camel, written.getWriteAsString());
    if (asString == null
        ? !((JsonPathLanguage) camel.resolveLanguage("jsonpath")).isWriteAsString()
        : !asString) {
      return null;
    }
    Expression whole = ExpressionReifier.reifier(camel, written).createExpression();
    Expression parts =
        new ExpressionAdapter() {
          @Override
          public @Nullable Object evaluate(Exchange exchange) {
            Object found = whole.evaluate(exchange, Object.class);
            return found instanceof String text && text.startsWith("{") ? members(text) : found;
          }
        };
    return StepBuilder.withExpressions(route, split, Map.of(split, parts));
  }

  private static Map<String, String> members(String object) {
    Map<String, String> members = new LinkedHashMap<>();
    try {
      for (Map.Entry<String, JsonNode> member : JSON.readTree(object).properties()) {
        members.put(member.getKey(), JSON.writeValueAsString(member.getValue()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return members;
  }
}
