package dev.triage.history;

import java.util.Locale;

/** How a message ended. */
public enum Outcome {
  DELIVERED,
  DEAD_LETTERED,
  DISCARDED;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
