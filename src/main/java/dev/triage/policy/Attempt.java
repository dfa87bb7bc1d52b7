package dev.triage.policy;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where a call stands when one of its attempts has failed.
 *
 * @param number counts this attempt, from 1
 * @param elapsed since the first attempt, paused time aside
 * @param forbiddenInARow the partner's run of plain 403s, counting this one
 * @param verifyAfter set if a verify route can settle an unknown outcome after this time
 */
public record Attempt(
    int number,
    Duration elapsed,
    boolean safeToRepeat,
    int forbiddenInARow,
    @Nullable Duration verifyAfter) {
  public Attempt(int number, Duration elapsed, boolean safeToRepeat, int forbiddenInARow) {
    this(number, elapsed, safeToRepeat, forbiddenInARow, null);
  }
}
