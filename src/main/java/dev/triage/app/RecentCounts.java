package dev.triage.app;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Counts for each two seconds of the last five minutes, so that the chart opens with a past. */
public final class RecentCounts {
  /** What happened in the step that began at a time in milliseconds since 1970. */
  public record Step(long at, long delivered, long failed, long deadLettered) {}

  static final int DELIVERED = 0;
  static final int FAILED = 1;
  static final int DEAD_LETTERED = 2;

  private static final int STEPS = 151;
  private static final long STEP_MILLIS = 2_000;

  private final long[] stepAt = new long[STEPS];
  private final long[][] counts = new long[STEPS][3];

  synchronized void count(int what, long now) {
    countsAt(now / STEP_MILLIS)[what]++;
  }

  /** Oldest first. The last step is still filling. */
  synchronized List<Step> steps(long now) {
    List<Step> steps = new ArrayList<>();
    for (long step = now / STEP_MILLIS - STEPS + 1; step <= now / STEP_MILLIS; step++) {
      int slot = (int) (step % STEPS);
      long[] c = stepAt[slot] == step ? counts[slot] : new long[3];
      steps.add(new Step(step * STEP_MILLIS, c[DELIVERED], c[FAILED], c[DEAD_LETTERED]));
    }
    return steps;
  }

  private long[] countsAt(long step) {
    int slot = (int) (step % STEPS);
    if (stepAt[slot] != step) {
      stepAt[slot] = step;
      Arrays.fill(counts[slot], 0);
    }
    return counts[slot];
  }
}
