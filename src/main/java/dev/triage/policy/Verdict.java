package dev.triage.policy;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the result of an attempt means.
 *
 * @param bucket null when the call counts as delivered
 * @param mayHaveActed false only when no connection was made or the partner declined
 * @param reason what the message is dead-lettered as, if that happens at once
 * @param namedWait how long the partner asked us to wait
 */
public record Verdict(
    @Nullable Bucket bucket,
    String why,
    boolean mayHaveActed,
    Reason reason,
    @Nullable Duration namedWait) {

  public boolean delivered() {
    return bucket == null;
  }
}
