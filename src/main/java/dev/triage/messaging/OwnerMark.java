package dev.triage.messaging;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says which ledger has served a queue. It is on the broker because it must outlast the ledger.
 * Times are by the broker's clock.
 *
 * @param sharedLedger whether several instances may be using that ledger
 * @param tookOver whether the queue has a past that the ledger does not know
 * @param since when that past ended
 * @param progress a commit that the ledger must have; null in a mark of version 0.1.0
 * @param inheritedUntil if that past ended in a clean stop, its {@link CleanStop#unknownUntil}. The
 *     ledger then has its list of messages.
 * @param stop set from a clean stop until any instance consumes the queue again
 */
public record OwnerMark(
    String ledger,
    boolean sharedLedger,
    boolean tookOver,
    long since,
    @Nullable String progress,
    @Nullable Long inheritedUntil,
    @Nullable CleanStop stop) {

  /** A time before any message came. */
  public static final long NEVER = -1;

  /**
   * What the ledger knew when nobody was making calls any more.
   *
   * @param begun the {@code triageId} of each message that had begun a call which is not simply
   *     safe to repeat
   * @param unknownUntil a message that came by this time may have begun one without being listed
   */
  public record CleanStop(List<String> begun, long unknownUntil) {}

  /** The ledger knows whether a message that came after this time has begun a call. */
  public long unknownUntil() {
    if (!tookOver) {
      return NEVER;
    }
    return inheritedUntil == null ? since : Math.min(since, inheritedUntil);
  }

  /** The name of the queue that has a feed's mark. */
  public static String queueOf(String feedQueue) {
    return "triage.owner." + feedQueue;
  }

  /** Whether the two differ at most in their progress and their record of a stop. */
  public boolean isSameAs(OwnerMark other) {
    return ledger.equals(other.ledger) && since == other.since;
  }

  public OwnerMark withProgress(String changed) {
    return new OwnerMark(ledger, sharedLedger, tookOver, since, changed, inheritedUntil, stop);
  }

  public OwnerMark withStop(@Nullable CleanStop changed) {
    return new OwnerMark(ledger, sharedLedger, tookOver, since, progress, inheritedUntil, changed);
  }
}
