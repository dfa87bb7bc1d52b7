package dev.triage.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.triage.policy.Reason;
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
 * @param doubt set while the call waits to be verified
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
    @Nullable String part,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Doubt doubt) {

  /**
   * An attempt whose outcome a verify route has yet to settle.
   *
   * @param step the call's {@link CallId#ledgerPath}
   * @param claim that of the attempt's {@link CallRecord}; empty if it has none
   * @param askAt when the route may run
   * @param repeatAt if the partner did not act, the earliest time for the next attempt; null if
   *     there is to be none
   * @param failure how the attempt failed
   */
  public record Doubt(
      String step, String claim, long askAt, @Nullable Long repeatAt, StepFailure failure) {
    public Doubt notBefore(long time) {
      return new Doubt(step, claim, Math.max(askAt, time), repeatAt, failure);
    }

    public Doubt withoutRepeat(String why) {
      return new Doubt(step, claim, askAt, null, failure.because(Reason.EXHAUSTED, why));
    }
  }

  public static final RetryState NONE =
      new RetryState(0, 0, 0, 0, false, "", List.of(), null, null, null);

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
        part,
        null);
  }

  public RetryState forPart(@Nullable String whose) {
    return new RetryState(
        attempts, allowed, firstAt, dueAt, unknownOutcome, partner, history, failure, whose, doubt);
  }

  public RetryState ended(StepFailure how) {
    return new RetryState(
        attempts, allowed, firstAt, 0, unknownOutcome, partner, history, how, part, null);
  }

  public RetryState notDue() {
    return dueAt(0);
  }

  /** The same, with nothing ended or in doubt. */
  public RetryState dueAt(long time) {
    return new RetryState(
        attempts, allowed, firstAt, time, unknownOutcome, partner, history, null, part, null);
  }

  public RetryState inDoubt(Doubt open) {
    String asked = open.failure().evidence().partner();
    return new RetryState(
        attempts, allowed, firstAt, open.askAt(), true, asked, history, null, part, open);
  }

  /** What comes at {@link #dueAt}, to complete "it waits for". */
  public String next() {
    return doubt == null ? "its next attempt" : "the verification of its call to " + partner;
  }

  public @Nullable String lastError() {
    return history.isEmpty() ? null : history.get(history.size() - 1).error();
  }
}
