package dev.triage.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The failed attempts at one step of one message. The ledger stores it as JSON, so no name in it or
 * in its parts may change. Times are milliseconds since 1970.
 *
 * @param allowed how many attempts the step may have
 * @param unknownOutcome whether the partner may have acted on any of them
 * @param failure set once there will be no more
 * @param part which part of a looked-up list they were for
 */
public record RetryState(
    int attempts,
    int allowed,
    long firstAt,
    long dueAt,
    boolean unknownOutcome,
    String partner,
    List<DeadLetterDetails.Try> history,
    @JsonProperty("ending") @Nullable StepFailure failure,
    @Nullable String part) {
  public static final RetryState NONE =
      new RetryState(0, 0, 0, 0, false, "", List.of(), null, null);

  private static final int LONGEST_HISTORY = 100;

  public RetryState after(
      DeadLetterDetails.Try attempt, int limit, boolean mayHaveActed, String partnerName) {
    int kept = Math.min(history.size(), LONGEST_HISTORY - 1);
    List<DeadLetterDetails.Try> tries =
        new ArrayList<>(history.subList(history.size() - kept, history.size()));
    tries.add(attempt);
    // Clocks are read in whole milliseconds, and one more keeps a wait from coming out short.
    long due = attempt.at() + attempt.millis() + attempt.waitMillis() + 1;
    return new RetryState(
        attempts + 1,
        limit,
        attempts == 0 ? attempt.at() : firstAt,
        due,
        unknownOutcome || mayHaveActed,
        partnerName,
        tries,
        null,
        part);
  }

  public RetryState forPart(@Nullable String whose) {
    return new RetryState(
        attempts, allowed, firstAt, dueAt, unknownOutcome, partner, history, failure, whose);
  }

  public RetryState ended(StepFailure how) {
    return new RetryState(
        attempts, allowed, firstAt, 0, unknownOutcome, partner, history, how, part);
  }

  public RetryState notDue() {
    return new RetryState(
        attempts, allowed, firstAt, 0, unknownOutcome, partner, history, null, part);
  }

  public @Nullable String lastError() {
    return history.isEmpty() ? null : history.get(history.size() - 1).error();
  }
}
