package dev.triage.call;

import dev.triage.model.StepLocation;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One step of a route with one message, as {@link StepRetry} needs it. */
public interface RetryableStep {
  StepLocation location();

  void attempt(Completion completion);

  /** Puts the message back as it was before the first attempt. */
  default void reset() {}

  /** Whether it stands in a doTry, where the route wants its failure at once. */
  default boolean failsAtOnce() {
    return false;
  }

  /** What runs in the place of a failed call to the partner; null if there is no fallback. */
  default @Nullable Consumer<Completion> fallback(String partner, StepLocation of, Exception why) {
    return null;
  }
}
