package dev.triage.model;

import dev.triage.policy.Bucket;
import dev.triage.policy.Reason;

/**
 * How a step ended in failure, in the words that its dead letter would carry. Credentials are
 * masked already. Absent text is empty and an absent status is 0.
 */
public record StepFailure(
    StepLocation site, Bucket bucket, Reason reason, String why, Evidence evidence) {
  /** What was asked of whom, and what came back. */
  public record Evidence(
      String partner, String destination, String error, int status, String request, String reply) {
    public static Evidence of(String error) {
      return new Evidence("", "", error, 0, "", "");
    }
  }

  /** An ending that no partner had a part in. */
  public static StepFailure of(StepLocation site, Reason reason, String why) {
    return new StepFailure(site, Bucket.PERMANENT, reason, why, Evidence.of(why));
  }

  public StepFailure because(Reason changed, String words) {
    return new StepFailure(site, bucket, changed, words, evidence);
  }
}
