package dev.triage.status;

import java.util.Comparator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which waiting messages to show.
 *
 * @param text null for all
 * @param offset how many of each feed's matching messages to pass over
 */
public record Search(@Nullable String text, int offset, int limit) {
  boolean finds(@Nullable String name) {
    return text == null || (name != null && name.contains(text));
  }

  boolean is(@Nullable String name) {
    return text != null && text.equals(name);
  }

  <T> Comparator<T> exactFirst(Function<T, @Nullable String> name) {
    return Comparator.comparing(it -> !is(name.apply(it)));
  }
}
