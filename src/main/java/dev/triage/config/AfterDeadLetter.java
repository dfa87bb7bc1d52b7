package dev.triage.config;

import java.util.Locale;

/** What the later messages of a key do once one of its messages is dead-lettered. */
public enum AfterDeadLetter {
  CONTINUE,
  /** They wait until it is delivered, discarded or skipped. */
  HOLD;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
