package dev.triage.call;

import dev.triage.config.PartnerConfig;
import dev.triage.gate.Gate;
import dev.triage.policy.Thrown;

/** What a run's calls need from whatever runs its route, beside their transports. */
public interface RunAdapter {
  /** The text without the configured credentials, and without the message's own. */
  String mask(String text);

  /** An exception of a step that calls no partner, as the policy takes it. */
  Thrown describe(Throwable thrown);

  /** Pauses the partner, unless its credential has changed since the permit was given. */
  void credentialRefused(PartnerConfig partner, Gate.Permit permit, String why, int status);
}
