package dev.triage.gate;

import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A harmless request that asks whether a partner is up, so that no message need be risked. */
public interface Probe {
  /** Whether a message is worth trying, and how long the partner asked us to wait first. */
  record Result(boolean passed, @Nullable Duration namedWait) {}

  /** Called with the gate locked. It must report exactly once, from another thread. */
  void send(Consumer<Result> then);
}
