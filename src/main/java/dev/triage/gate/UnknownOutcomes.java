package dev.triage.gate;

import java.util.ArrayDeque;
import java.util.Deque;

/** How many of a partner's latest non-idempotent calls had an unknown outcome. */
final class UnknownOutcomes {
  /** The rate is high from one call in so many. */
  private static final int ONE_IN = 4;

  /** The numbers of the latest such calls, oldest first. */
  private final Deque<Long> unknown = new ArrayDeque<>();

  private long calls;
  private boolean high;

  /** The rate is high while {@code limit} of the latest {@code 4 * limit} calls were unknown. */
  void count(boolean outcomeUnknown, int limit) {
    calls++;
    if (outcomeUnknown) {
      unknown.add(calls);
    }
    while (!unknown.isEmpty()
        && (unknown.size() > limit || calls - unknown.element() >= (long) ONE_IN * limit)) {
      unknown.remove();
    }
    high = limit > 0 && unknown.size() == limit;
  }

  boolean isHigh() {
    return high;
  }

  void clear() {
    unknown.clear();
    high = false;
  }
}
