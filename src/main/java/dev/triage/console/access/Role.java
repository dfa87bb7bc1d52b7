package dev.triage.console.access;

import java.util.Locale;

/** What a caller may do. Each role includes those before it. */
public enum Role {
  /** Changes nothing, and sees only what {@link Redaction} lists. */
  VIEWER,
  OPERATOR;

  public static Role named(String name) {
    for (Role role : values()) {
      if (role.toString().equalsIgnoreCase(name)) {
        return role;
      }
    }
    throw new IllegalArgumentException("'" + name + "' is not a role. Write viewer or operator.");
  }

  public boolean includes(Role other) {
    return compareTo(other) >= 0;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
