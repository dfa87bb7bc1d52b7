package dev.triage.delivery;

import dev.triage.util.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;

/** An edit or a stop that has begun: a list of waits, each with a limit. For one thread. */
public final class Handover {
  private record Stage(BooleanSupplier done, Duration limit, Runnable then) {}

  private final Clock clock;
  private final Deque<Stage> stages = new ArrayDeque<>();
  private long stageBegan;

  Handover(Clock clock) {
    this.clock = clock;
    this.stageBegan = clock.nanos();
  }

  /** Adds a wait. {@code then} runs when it is done, or has lasted to its limit. */
  Handover await(BooleanSupplier done, Duration limit, Runnable then) {
    stages.add(new Stage(done, limit, then));
    return this;
  }

  /** Goes as far as it can without waiting. Call it again until it returns true. */
  public boolean poll() {
    while (!stages.isEmpty()) {
      Stage stage = stages.element();
      if (!stage.done().getAsBoolean() && clock.nanos() - stageBegan < stage.limit().toNanos()) {
        return false;
      }
      stages.remove().then().run();
      stageBegan = clock.nanos();
    }
    return true;
  }
}
