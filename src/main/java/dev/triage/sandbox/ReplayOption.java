package dev.triage.sandbox;

/** The options of {@code triage dlq replay}. */
public enum ReplayOption {
  FORCE,
  CONFIRM_UNKNOWN,
  CONFIRM_ACTED
}
