package dev.triage.model;

import dev.triage.policy.Bucket;
import dev.triage.policy.Reason;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why a feed gave up on a message. Absent text is empty and an absent status is 0.
 *
 * @param key the message's order key, or null if it is unordered
 * @param calls what the feed needs back on a replay; see {@link CallKeys}
 */
public record DeadLetterDetails(
    String feed,
    String deadLetterQueue,
    Bucket bucket,
    Reason reason,
    String why,
    String error,
    String partner,
    @Nullable String tenant,
    String destination,
    String step,
    int attempts,
    int status,
    String request,
    String reply,
    @Nullable String key,
    @Nullable Instant firstAttemptAt,
    List<Try> history,
    String calls) {
  /**
   * One attempt: when it began, how long it took, how it ended, and the wait that followed. Its
   * names are stored.
   */
  public record Try(
      long at, long millis, int status, String error, String bucket, long waitMillis) {
    /** An attempt whose end nobody saw. Its {@code millis} is -1. */
    static Try interrupted(long at) {
      return new Try(
          at,
          -1,
          0,
          "The call was begun, and its result was never recorded.",
          Bucket.TRANSIENT.toString(),
          0);
    }
  }
}
