package dev.triage.call;

import dev.triage.config.PartnerConfig;
import dev.triage.model.Repeat;

/**
 * What a call does at its endpoint.
 *
 * @param target what it writes to. After an edit, only a write to the same target may be the same
 *     write. The ledger stores a hash of it. Empty where that is not known, as over HTTP.
 */
public record Effect(Repeat repeat, String target) {
  /** For an endpoint of which nothing is known. */
  public static final Effect UNKNOWN = new Effect(Repeat.NEVER, "");

  public static final Effect HARMLESS = new Effect(Repeat.ALWAYS, "");

  public static Effect overHttp(PartnerConfig partner, String method) {
    return partner.safeToRepeat(method) ? HARMLESS : UNKNOWN;
  }

  /** This effect, unless the partner has declared {@code idempotent}, which wins. */
  public Effect at(PartnerConfig partner) {
    Boolean idempotent = partner.idempotent();
    return idempotent == null ? this : idempotent ? HARMLESS : UNKNOWN;
  }
}
