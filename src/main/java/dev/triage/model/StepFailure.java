package dev.triage.model;

import dev.triage.policy.Bucket;
import dev.triage.policy.Reason;
import org.jspecify.annotations.Nullable;

/**
 * How a step failed, in the words that its dead letter would carry. Credentials are masked already.
 * Absent text is empty and an absent status is 0.
 *
 * @param refusal set if Triage refused to make the call
 */
public record StepFailure(
    StepLocation location,
    Bucket bucket,
    Reason reason,
    String why,
    Evidence evidence,
    @Nullable Refusal refusal) {
  /** What was asked of whom, and what came back. */
  public record Evidence(
      String partner, String destination, String error, int status, String request, String reply) {
    public static Evidence of(String error) {
      return new Evidence("", "", error, 0, "", "");
    }
  }

  /** A failure that no partner had a part in. */
  public static StepFailure of(StepLocation location, Reason reason, String why) {
    return new StepFailure(location, Bucket.PERMANENT, reason, why, Evidence.of(why), null);
  }

  public StepFailure because(Reason changed, String words) {
    return new StepFailure(location, bucket, changed, words, evidence, null);
  }

  public StepFailure with(Evidence whole) {
    return new StepFailure(location, bucket, reason, why, whole, refusal);
  }
}
