package dev.triage.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.triage.policy.Bucket;
import dev.triage.policy.Reason;
import org.jspecify.annotations.Nullable;

/**
 * How a step failed, in the words that its dead letter would carry. Credentials are masked already.
 * Absent text is empty and an absent status is 0. Its names are stored, as part of a {@link
 * RetryState}.
 *
 * @param refusal set if Triage refused to make the call
 */
public record StepFailure(
    @JsonProperty("site") StepLocation location,
    Bucket bucket,
    Reason reason,
    String why,
    Evidence evidence,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Refusal refusal) {
  /** What was asked of whom, and what came back. */
  public record Evidence(
      String partner,
      String destination,
      String error,
      int status,
      String request,
      String reply,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String tenant) {
    public static Evidence of(String error) {
      return new Evidence("", "", error, 0, "", "", null);
    }
  }

  /** A failure that no partner had a part in. */
  public static StepFailure of(StepLocation location, Reason reason, String why) {
    return new StepFailure(location, Bucket.PERMANENT, reason, why, Evidence.of(why), null);
  }

  public StepFailure because(Reason changed, String words) {
    return new StepFailure(location, bucket, changed, words, evidence, null);
  }

  StepFailure refused(@Nullable Refusal how) {
    return new StepFailure(location, bucket, reason, why, evidence, how);
  }

  public StepFailure with(Evidence whole) {
    return new StepFailure(location, bucket, reason, why, whole, refusal);
  }
}
