package dev.triage.util;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Remembers the latest result of a function that is mostly given one argument. Thread-safe. */
public final class LastResult<A, R> implements Function<A, R> {
  private record Known<A, R>(A argument, R result) {}

  private final Function<A, R> function;
  private volatile @Nullable Known<A, R> known;

  public LastResult(Function<A, R> function) {
    this.function = function;
  }

  @Override
  public R apply(A argument) {
    Known<A, R> last = known;
    if (last == null || !last.argument().equals(argument)) {
      last = new Known<>(argument, function.apply(argument));
      known = last;
    }
    return last.result();
  }
}
