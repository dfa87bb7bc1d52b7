package dev.triage.console.access;

import java.util.Locale;

/** What a caller may do. Each role includes those before it. */
public enum Role {
  /** Changes nothing, and sees only what {@link Redaction} lists. */
  VIEWER,
  OPERATOR;

  public boolean includes(Role other) {
    return compareTo(other) >= 0;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
