package dev.triage.delivery.waiting;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps new messages from starting until those near the broker's limit on deliveries have been
 * moved. A route may be what ends the process at each start, and would do so before the move. Some
 * messages cannot be moved, so a subscription gives up on this a second after its first such scan.
 */
final class FreshCopiesFirst {
  private static final long LONGEST = TimeUnit.SECONDS.toNanos(1);

  private volatile boolean on;
  private boolean givenUp;
  private @Nullable Long firstScan;

  boolean isOn() {
    return on;
  }

  /** A message near the limit has come. */
  void begin() {
    on = !givenUp;
  }

  void scanned(boolean movesArePending, long now) {
    if (on) {
      firstScan = firstScan == null ? now : firstScan;
      givenUp = now - firstScan > LONGEST;
      on = movesArePending && !givenUp;
    }
  }
}
