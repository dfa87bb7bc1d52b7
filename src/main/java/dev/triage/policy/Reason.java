package dev.triage.policy;

import java.util.Locale;

/** Why a message became a dead letter. */
public enum Reason {
  REJECTED,
  EXHAUSTED,
  OUTCOME_UNKNOWN,
  FORBIDDEN,
  EXPIRED,
  UNREADABLE,
  SUPERSEDED,
  SKIPPED,
  CRASHED;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
