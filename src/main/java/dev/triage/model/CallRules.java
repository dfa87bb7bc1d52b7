package dev.triage.model;

import dev.triage.model.CallKeys.Fate;
import org.jspecify.annotations.Nullable;

/** Decides whether a recorded call is sent, gets its recorded reply, is verified, or is refused. */
public final class CallRules {
  /**
   * What is known of a call before its record is looked up.
   *
   * @param mine the record that this attempt would write
   * @param repeat {@link Repeat#ALWAYS} for an idempotent call in a looked-up list. Its key goes by
   *     its place in the list, so its record only notes which part had that place.
   * @param fate how the call stood when the message was last dead-lettered
   * @param confirmed whether an operator has said that the partner did not act before this replay
   * @param acted whether an operator has said that it did
   * @param verifiable whether a verify route can ask the partner
   * @param otherLedger whether a consumer with another ledger may have tried the message
   * @param divergence what {@link DivergenceCheck} has found
   */
  public record Facts(
      CallRecord mine,
      Repeat repeat,
      Fate fate,
      boolean confirmed,
      boolean acted,
      boolean verifiable,
      boolean otherLedger,
      @Nullable Refusal divergence) {}

  public sealed interface Decision {}

  /** The record is this attempt's own: make the call. */
  public record Send() implements Decision {}

  /** The call has been made, and this record has its reply. */
  public record Reuse(CallRecord earlier) implements Decision {}

  /** The call may be repeated: delete this record, and claim the key again. */
  public record Replace(CallRecord earlier) implements Decision {}

  /** An operator has said that the call was made: give this record a reply, and go on. */
  public record Assume(CallRecord standing) implements Decision {}

  /**
   * Ask the partner whether it acted.
   *
   * @param unfinished the record of the attempt in doubt; null if another ledger may have it
   * @param otherwise applies if there is no clear answer
   */
  public record Verify(@Nullable CallRecord unfinished, Refusal otherwise) implements Decision {}

  public record Refuse(Refusal refusal) implements Decision {}

  private CallRules() {}

  /** Whether the record may be written if its key has none. If not, it is only looked up. */
  public static boolean mayClaim(Facts call) {
    return doubt(call) == null;
  }

  /** {@code found} is the record under the call's key, after the claim or the lookup. */
  public static Decision decide(Facts call, @Nullable CallRecord found) {
    CallRecord mine = call.mine();
    Refusal doubt = doubt(call);
    // A verify route can tell whether a call was made, but not which call an earlier one was.
    boolean mayVerify = call.verifiable() && doubtInThisLedger(call) == null;
    if (found == null) {
      Refusal refusal = doubt == null ? Refusal.UNRECORDED : doubt;
      return mayVerify ? new Verify(null, refusal) : new Refuse(refusal);
    }
    boolean samePart = found.partMarks().isEmpty() || found.partMarks().equals(mine.partMarks());
    if (call.repeat() == Repeat.ALWAYS) {
      boolean samePlace = samePart && found.step().equals(mine.step());
      return samePlace ? new Send() : new Refuse(Refusal.PLACE_TAKEN);
    } else if (found.claim().equals(mine.claim())) {
      return call.acted() ? new Assume(found) : new Send();
    } else if (!found.letterId().equals(mine.letterId())
        && !found.fingerprint().equals(mine.fingerprint())) {
      return new Refuse(Refusal.KEY_CLASH);
    }
    boolean sameStep = !StepSignature.conflictAlong(found.signature(), mine.signature());
    if (samePart && sameStep && found.reply() != null) {
      return new Reuse(found);
    } else if (samePart && call.acted()) {
      return new Assume(found);
    }
    boolean mayRepeat =
        (call.confirmed() && found.replays() < mine.replays())
            || (call.repeat() == Repeat.IF_IN_DOUBT && samePart && sameStep);
    if (mayRepeat && doubt == null) {
      return new Replace(found);
    } else if (mayVerify && samePart && sameStep && found.mayShareGateWith(mine)) {
      return new Verify(found, Refusal.UNRECORDED);
    }
    return new Refuse(
        !samePart ? Refusal.PLACE_TAKEN : sameStep ? Refusal.UNRECORDED : Refusal.STEP_EDITED);
  }

  /**
   * Whether the record is of an attempt at this very call, in this delivery, that has no result.
   */
  public static boolean wasInterrupted(CallRecord mine, CallRecord found) {
    return found.reply() == null
        && !found.claim().startsWith(CallRecord.PLACE)
        && found.letterId().equals(mine.letterId())
        && found.replays() == mine.replays()
        && found.partMarks().equals(mine.partMarks());
  }

  /** Why the call may have been made even if its key has no record. */
  private static @Nullable Refusal doubt(Facts call) {
    boolean elsewhere = call.otherLedger() && call.repeat() != Repeat.ALWAYS && !call.acted();
    return elsewhere ? Refusal.OTHER_LEDGER : doubtInThisLedger(call);
  }

  private static @Nullable Refusal doubtInThisLedger(Facts call) {
    if (call.confirmed() || call.acted()) {
      return null;
    } else if (call.repeat() == Repeat.ALWAYS) {
      return call.fate() == Fate.UNKNOWN ? Refusal.PLACE_TAKEN : call.divergence();
    }
    return switch (call.fate()) {
      case DONE -> Refusal.REPLY_LOST;
      case UNKNOWN -> Refusal.UNRECORDED;
      case OPEN, PINNED, CLASHED -> call.divergence();
    };
  }
}
