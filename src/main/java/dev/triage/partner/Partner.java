package dev.triage.partner;

import dev.triage.config.PartnerConfig;

/** A partner as one version of the settings has it. */
public record Partner(PartnerConfig config, Credentials credentials, PartnerHttpClient http) {
  public String name() {
    return config.name();
  }
}
