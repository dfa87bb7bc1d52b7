package dev.triage.policy;

import java.util.Locale;

/**
 * How much of a wait is left to chance, so that messages which failed together do not retry
 * together.
 */
public enum Jitter {
  /** Draws from the upper half of the wait. */
  EQUAL(0.5),
  /** Draws from all of it. */
  FULL(1),
  NONE(0);

  final double share;

  Jitter(double share) {
    this.share = share;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
