package dev.triage.routes;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.camel.Exchange;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RemoveHeaderDefinition;
import org.apache.camel.model.RemoveHeadersDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SetHeaderDefinition;
import org.apache.camel.model.SetHeadersDefinition;
import org.apache.camel.model.language.ConstantExpression;
import org.apache.camel.support.PatternHelper;
import org.jspecify.annotations.Nullable;

/**
 * The values that CamelHttpMethod may have at one point of a route. One that is unset or computed
 * counts as POST, so that no call is listed as safe to repeat on a guess.
 */
final class MethodHeader {
  private static final Set<String> UNKNOWN = Set.of("POST");

  private record Visit(RouteDefinition route, Set<String> methods) {}

  private final Map<Visit, Set<String>> afterVisit = new HashMap<>();
  private Set<String> possible = UNKNOWN;

  Set<String> possible() {
    return possible;
  }

  void apply(ProcessorDefinition<?> step) {
    if (step instanceof SetHeadersDefinition several) {
      several.getHeaders().forEach(this::apply);
    } else if (step instanceof SetHeaderDefinition set && isNamed(set.getName())) {
      possible =
          set.getExpression() instanceof ConstantExpression constant
              ? Set.of(String.valueOf(constant.getExpression()).toUpperCase(Locale.ROOT))
              : UNKNOWN;
    } else if (step instanceof RemoveHeaderDefinition one && isNamed(one.getName())) {
      possible = UNKNOWN;
    } else if (step instanceof RemoveHeadersDefinition many
        && fits(many.getPattern())
        && !fits(many.getExcludePattern())) {
      possible = UNKNOWN;
    }
  }

  /** Follows each branch from this point. What comes next may come after any of them. */
  void eitherOf(List<Runnable> branches) {
    Set<String> before = possible;
    Set<String> after = new TreeSet<>();
    for (Runnable branch : branches) {
      possible = before;
      branch.run();
      after.addAll(possible);
    }
    possible = after.isEmpty() ? before : after;
  }

  /** Follows a route once for each set of methods that it is entered with, so a loop ends. */
  void through(RouteDefinition route, Runnable steps) {
    Visit visit = new Visit(route, possible);
    Set<String> known = afterVisit.putIfAbsent(visit, possible);
    if (known == null) {
      steps.run();
      afterVisit.put(visit, possible);
    } else {
      possible = known;
    }
  }

  /** Follows steps that a message may also skip. */
  void perhaps(Runnable steps) {
    eitherOf(List.of(steps, () -> {}));
  }

  /** Follows steps whose headers do not reach what comes next. */
  void aside(Runnable steps) {
    Set<String> before = possible;
    steps.run();
    possible = before;
  }

  private static boolean isNamed(@Nullable String name) {
    return Exchange.HTTP_METHOD.equalsIgnoreCase(name);
  }

  private static boolean fits(@Nullable String pattern) {
    return pattern != null && PatternHelper.matchPattern(Exchange.HTTP_METHOD, pattern);
  }
}
