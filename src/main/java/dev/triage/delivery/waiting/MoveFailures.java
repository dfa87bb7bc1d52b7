package dev.triage.delivery.waiting;

import dev.triage.util.Clock;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Spaces out the tries at moves that the broker refuses, since each costs the feed its connection.
 * One failure alone may be a connection that broke anyway.
 */
final class MoveFailures {
  private static final long FIRST_PAUSE = TimeUnit.SECONDS.toNanos(10);
  private static final long LONGEST_PAUSE = TimeUnit.MINUTES.toNanos(5);

  private final Clock clock;
  private long pause = -1;
  private long lastFailure;
  private volatile @Nullable String problem;

  MoveFailures(Clock clock) {
    this.clock = clock;
  }

  void failed(String why) {
    pause = pause < 0 ? 0 : Math.min(LONGEST_PAUSE, Math.max(FIRST_PAUSE, 2 * pause));
    lastFailure = clock.nanos();
    problem = pause > 0 ? why : null;
  }

  void succeeded() {
    pause = -1;
    problem = null;
  }

  boolean mayTry() {
    return pause <= 0 || clock.nanos() - lastFailure > pause;
  }

  /** Null unless the last tries failed. For any thread. */
  @Nullable String problem() {
    return problem;
  }
}
