package dev.triage.policy;

import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A partner's own reading of some replies or exceptions.
 *
 * @param when the conditions, all of which must hold
 * @param then null for "delivered"
 * @param acted whether the partner may have acted, or null to judge that as without a rule
 * @param assumedWait stands in for a wait that the reply does not name
 */
public record Rule(
    List<Condition> when,
    @Nullable Bucket then,
    @Nullable Boolean acted,
    @Nullable Duration assumedWait,
    String why) {

  public Rule {
    when = List.copyOf(when);
  }

  /** What a condition looks at. Declared cheapest first. */
  public enum Part {
    STATUS,
    METHOD,
    PATH,
    /** Each header as {@code Name: value}. */
    HEADER,
    /** Each class name of the cause chain. */
    EXCEPTION,
    /** A reply's body, or an exception's message in a rule that also names the exception. */
    BODY
  }

  /** One test, with its text as the user wrote it. */
  public record Condition(Part part, String text, Predicate<String> test) {}

  boolean matches(Failure failure) {
    for (Condition condition : when) {
      if (!holds(condition, failure)) {
        return false;
      }
    }
    return true;
  }

  private boolean holds(Condition condition, Failure failure) {
    Thrown thrown = failure.thrown();
    Reply reply = thrown == null ? failure.reply() : null;
    Predicate<String> test = condition.test();
    return switch (condition.part()) {
      case STATUS -> reply != null && test.test(Integer.toString(reply.status()));
      case METHOD -> test.test(failure.method());
      case PATH -> test.test(failure.path());
      case HEADER ->
          reply != null
              && reply.headers().entrySet().stream()
                  .anyMatch(header -> test.test(header.getKey() + ": " + header.getValue()));
      case EXCEPTION -> thrown != null && thrown.types().stream().anyMatch(test);
      case BODY ->
          reply != null
              ? test.test(reply.body())
              : thrown != null && namesException() && test.test(thrown.message());
    };
  }

  private boolean namesException() {
    return when.stream().anyMatch(condition -> condition.part() == Part.EXCEPTION);
  }
}
