package dev.triage.model;

import dev.triage.partner.Partner;

/** When a call may be made again. Any but {@link #ALWAYS} is recorded in the ledger. */
public enum Repeat {
  /** A repeat is harmless. */
  ALWAYS,
  /** Not once it has finished, but under its key if its outcome is unknown. */
  IF_IN_DOUBT,
  /** Not once the partner may have acted. */
  NEVER;

  /** For an HTTP call. */
  public static Repeat of(Partner partner, String method) {
    return partner.config().safeToRepeat(method) ? ALWAYS : NEVER;
  }
}
