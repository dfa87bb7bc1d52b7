package dev.triage.model;

/** When a call may be made again. Any but {@link #ALWAYS} is recorded in the ledger. */
public enum Repeat {
  /** A repeat is harmless. */
  ALWAYS,
  /** Not once it has finished, but under its key if its outcome is unknown. */
  IF_IN_DOUBT,
  /** Not once the partner may have acted. */
  NEVER
}
