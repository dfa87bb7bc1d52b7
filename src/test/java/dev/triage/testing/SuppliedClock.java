package dev.triage.testing;

import dev.triage.util.Clock;
import java.util.function.LongSupplier;

/** A clock that shows whatever time a test gives it, in milliseconds since 1970. */
public record SuppliedClock(LongSupplier time) implements Clock {
  @Override
  public long millis() {
    return time.getAsLong();
  }

  @Override
  public long nanos() {
    return millis() * 1_000_000;
  }
}
