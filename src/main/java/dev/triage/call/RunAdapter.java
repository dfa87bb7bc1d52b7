package dev.triage.call;

import dev.triage.gate.Gate;
import dev.triage.policy.Thrown;

/** What a run's calls need from whatever runs its route, beside their transports. */
public interface RunAdapter {
  /** The text without the configured credentials, and without the message's own. */
  String mask(String text);

  /** An exception of a step that calls no partner, as the policy takes it. */
  Thrown describe(Throwable thrown);

  /**
   * Pauses the call's partner or tenant, unless its credential has changed since the permit was
   * given.
   */
  void credentialRefused(Transport call, Gate.Permit permit, String why, int status);
}
