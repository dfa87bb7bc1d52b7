package dev.triage.routes.check;

import dev.triage.camel.definition.Catalog;
import dev.triage.camel.definition.Definitions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.language.simple.types.SimpleIllegalSyntaxException;

/**
 * Checks each function of a Simple expression by itself. Camel looks up a function that has another
 * in its arguments only when a message arrives.
 */
public final class SimpleFunctions {
  private static final Pattern TOKEN = Pattern.compile("\\\\}|\\$(simple)?\\{|}");

  /** Stands for the value of a nested function. */
  private static final String VALUE = "\0";

  private SimpleFunctions() {}

  public static void check(CamelContext camel, String expression) {
    if (expression.contains("$init{")) {
      return; // It may define functions of its own.
    }
    Deque<StringBuilder> open = new ArrayDeque<>();
    int end = 0;
    for (Matcher token = TOKEN.matcher(expression); token.find(); end = token.end()) {
      if (!open.isEmpty()) {
        open.element().append(expression, end, token.start());
      }
      if (token.group().endsWith("{")) {
        open.push(new StringBuilder());
      } else if (!open.isEmpty() && token.group().startsWith("\\")) {
        open.element().append(token.group());
      } else if (!open.isEmpty()) {
        check(camel, open.pop().toString(), expression);
        if (!open.isEmpty()) {
          open.element().append(VALUE);
        }
      }
    }
  }

  private static void check(CamelContext camel, String function, String expression) {
    if (function.matches("(?s)[^(.:\\[]*" + VALUE + ".*")) {
      return; // A value completes its name.
    }
    try {
      Definitions.compile(camel, "simple", "${" + function.replace(VALUE, "1") + "}");
    } catch (RuntimeException e) {
      String problem =
          e instanceof SimpleIllegalSyntaxException syntax
              ? syntax.getShortMessage()
              : e.toString();
      boolean whole = !function.contains(VALUE) && !function.contains("{");
      if (problem.startsWith("Unknown function")) {
        throw new SimpleIllegalSyntaxException(
            expression,
            -1,
            "Unknown function: " + function.replaceFirst("(?s)[(" + VALUE + "].*", ""));
      } else if (whole || Catalog.explain(e).isPresent()) {
        throw e; // With a stand-in for a value, any other complaint may be about the stand-in.
      }
    }
  }
}
