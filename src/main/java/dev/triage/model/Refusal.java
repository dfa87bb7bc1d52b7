package dev.triage.model;

import dev.triage.policy.Reason;

/** Why a call is not made: it may have been made before. The names are stored. */
public enum Refusal {
  KEY_CLASH(
      "A different message has already made this call under the same Idempotency-Key, so it was"
          + " not made. If this one is meant as a call of its own, replay it with --force."),
  UNRECORDED("This call was started before, and its result was never recorded." + Text.ASK),
  REPLY_LOST("This call succeeded before, but the ledger no longer has its reply." + Text.ASK),
  OTHER_LEDGER(
      "The message was redelivered, and its last consumer used another ledger, or this one has"
          + " since gone back in time."
          + Text.ASK),
  STEP_EDITED(
      "The message made a call at a step that has since been edited, and this may be the same call."
          + " A step with an `id` keeps its record unless it moves into or out of a split, a loop or"
          + " a direct: route."
          + Text.ASK),
  OTHER_BRANCH(
      "The message made a call on another way through its route, and this call may do the same again."
          + Text.CONFIRM),
  /** Its part made this call at another place in the list. */
  PART_MOVED(Text.OTHER_PARTS + Text.ASK),
  /** Another part has had its place in the list, and so its key. */
  PLACE_TAKEN(Text.OTHER_PARTS + Text.CONFIRM),
  KEY_TAKEN(
      "The route has been edited, and this step now has the idempotency key that another step with"
          + " the same address used for this message. Give such steps an `id` while no message waits."
          + Text.CONFIRM),
  KEY_CHANGED(
      "The message made a call at a step that has since been edited, and this may be the same call"
          + " under another idempotency key."
          + Text.CONFIRM),
  ROUTE_KEY_CHANGED(
      "The partner may have acted on this call under another Idempotency-Key than the route now"
          + " sets. Derive that header from the message, so that every run sets the same value."
          + Text.CONFIRM),
  WAS_IDEMPOTENT(
      "The partner may have acted on this call while it had `idempotent: true`, and the reply was"
          + " not recorded."
          + Text.CONFIRM),
  KEY_EXPIRED(
      "The partner may have acted on this call more than %s ago, which is its `key-lifetime`, so it"
          + " may have forgotten the idempotency key."
          + Text.CONFIRM
          + " If a repeat is harmless at any time, give the partner `key-lifetime: forever`.");

  private static final class Text {
    static final String OTHER_PARTS =
        "The message has other parts or recipients than when it last ran, so there is no telling by"
            + " its place whether this one's call was made.";
    static final String CONFIRM =
        " Ask the partner whether it acted, and give its answer with the replay.";
    static final String ASK =
        CONFIRM
            + " If a repeat is harmless at this partner, give it `idempotent: true` in triage.yaml.";
  }

  private final String text;

  Refusal(String text) {
    this.text = text;
  }

  public Reason reason() {
    return this == KEY_CLASH ? Reason.REJECTED : Reason.OUTCOME_UNKNOWN;
  }

  /** The explanation for an operator. */
  public String why(String keyLifetime) {
    return text.formatted(keyLifetime);
  }
}
