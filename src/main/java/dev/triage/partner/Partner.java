package dev.triage.partner;

import dev.triage.config.PartnerConfig;
import dev.triage.gate.GateId;

/**
 * A partner as one version of the settings has it, or as one call to one of its tenants sees it.
 *
 * @param endpoint where that call goes
 * @param firstFingerprint of the credentials when this was made, so of none newer than a call used
 */
public record Partner(
    PartnerConfig config,
    GateId gate,
    String endpoint,
    Credentials credentials,
    String firstFingerprint,
    PartnerHttpClient http) {
  public String name() {
    return config.name();
  }

  public String probeUrl() {
    return config.probeUrlFor(endpoint);
  }
}
