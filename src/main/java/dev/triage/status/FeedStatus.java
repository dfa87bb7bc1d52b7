package dev.triage.status;

import dev.triage.ledger.DeadLetterIndex;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A feed at one moment, on this instance. Counts run from its start.
 *
 * @param state {@code running}, {@code full}, {@code paused}, {@code standby}, {@code disconnected}
 *     or {@code stalled}
 * @param why what explains any state but {@code running}
 * @param waitingCount messages that wait, for a retry, a gate or an earlier one of their key, in
 *     memory or on the wait queues
 * @param waitingMatches how many of those in memory match the search
 * @param waiting a page of those: exact matches first, and otherwise the oldest
 * @param onWaitQueues how many of them are on the wait queues, and not in memory
 * @param moved what those wait for: the largest groups that match the search, up to the limit
 * @param holdCount dead letters that hold a key
 * @param behindHolds messages that wait behind them
 * @param holds of those that match the search, the ones with most behind them, up to the limit
 */
public record FeedStatus(
    String name,
    String queue,
    String order,
    String state,
    @Nullable String why,
    int held,
    long heldBytes,
    long delivered,
    long deadLettered,
    long waitingCount,
    int waitingMatches,
    List<Waiting> waiting,
    long onWaitQueues,
    List<Moved> moved,
    int holdCount,
    long behindHolds,
    List<Hold> holds) {

  public FeedStatus disconnected(String reason) {
    return new FeedStatus(
        name,
        queue,
        order,
        "disconnected",
        reason,
        held,
        heldBytes,
        delivered,
        deadLettered,
        waitingCount,
        waitingMatches,
        waiting,
        onWaitQueues,
        moved,
        holdCount,
        behindHolds,
        holds);
  }

  /** Messages on the wait queues that wait for the same thing, which is in words. */
  public record Moved(
      long messages,
      String waitsFor,
      @Nullable String partner,
      @Nullable String key,
      @Nullable Long nextTryAt) {}

  /**
   * A dead letter that holds a key, and how many messages wait behind it. A strict feed has no key.
   */
  public record Hold(String id, @Nullable String key, DeadLetterIndex.State state, long behind) {}

  /**
   * An unacknowledged message that is not moving.
   *
   * @param id what {@code skip} takes; also its id as a dead letter
   * @param waitsFor in words: a retry, a paused partner, an earlier message of its key
   * @param failure the latest failure, in one line
   * @param nextTryAt milliseconds since 1970
   * @param behind how many later messages of its key wait for it
   * @param exact whether the search is its whole key, id or correlation id
   */
  public record Waiting(
      String id,
      String correlationId,
      @Nullable String key,
      String waitsFor,
      @Nullable String partner,
      @Nullable String failure,
      int attempts,
      int maxAttempts,
      @Nullable Long nextTryAt,
      long behind,
      boolean exact) {}
}
