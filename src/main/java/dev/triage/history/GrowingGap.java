package dev.triage.history;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A gap of one cause that may still be growing. Any thread extends it, and one writes it. */
final class GrowingGap {
  private final Gap.Cause cause;
  private final AtomicReference<@Nullable Gap> gap = new AtomicReference<>();

  GrowingGap(Gap.Cause cause) {
    this.cause = cause;
  }

  void cover(long since, long until) {
    gap.updateAndGet(
        was ->
            was == null
                ? new Gap(since, until, cause)
                : new Gap(
                    Math.min(was.since(), since),
                    Math.max(Objects.requireNonNull(was.until()), until),
                    cause));
  }

  @Nullable Gap get() {
    return gap.get();
  }

  /** Ends the gap, unless it has grown since it was read. */
  void written(Gap read) {
    gap.compareAndSet(read, null);
  }
}
