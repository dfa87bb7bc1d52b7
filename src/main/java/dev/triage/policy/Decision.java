package dev.triage.policy;

import java.time.Duration;

/** What to do about a failed attempt. */
public sealed interface Decision {
  /** Try the same call again. */
  record Again(Duration delay) implements Decision {}

  /** Ask the partner whether it acted. The other decision follows if it did not. */
  record Verify(Duration delay, Decision ifNotActed) implements Decision {}

  /** Stop trying this message. */
  record DeadLetter(Reason reason, String why) implements Decision {}

  /** Stop calling this partner, and spend no attempt. */
  record Pause(String why) implements Decision {}
}
