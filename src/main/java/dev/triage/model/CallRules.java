package dev.triage.model;

import dev.triage.model.CallKeys.Fate;
import org.jspecify.annotations.Nullable;

/** Decides whether a recorded call is sent, gets its recorded reply, or is refused. */
public final class CallRules {
  /**
   * What is known of a call before its record is looked up.
   *
   * @param mine the record that this attempt would write
   * @param repeat {@link Repeat#ALWAYS} for an idempotent call in a looked-up list. Its key goes by
   *     its place in the list, so its record only notes which part had that place.
   * @param fate how the call stood when the message was last dead-lettered
   * @param confirmed whether an operator has said that the partner did not act before this replay
   * @param otherLedger whether a consumer with another ledger may have tried the message
   * @param divergence what {@link DivergenceCheck} has found
   */
  public record Facts(
      CallRecord mine,
      Repeat repeat,
      Fate fate,
      boolean confirmed,
      boolean otherLedger,
      @Nullable Refusal divergence) {}

  public sealed interface Decision {}

  /** The record is this attempt's own: make the call. */
  public record Send() implements Decision {}

  /** The call has been made, and this record has its reply. */
  public record Reuse(CallRecord earlier) implements Decision {}

  /** The call may be repeated: delete this record, and claim the key again. */
  public record Replace(CallRecord earlier) implements Decision {}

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
    if (found == null) {
      return new Refuse(doubt == null ? Refusal.UNRECORDED : doubt);
    }
    boolean samePart = found.partMarks().isEmpty() || found.partMarks().equals(mine.partMarks());
    if (call.repeat() == Repeat.ALWAYS) {
      boolean samePlace = samePart && found.step().equals(mine.step());
      return samePlace ? new Send() : new Refuse(Refusal.PLACE_TAKEN);
    } else if (found.claim().equals(mine.claim())) {
      return new Send();
    } else if (!found.letterId().equals(mine.letterId())
        && !found.fingerprint().equals(mine.fingerprint())) {
      return new Refuse(Refusal.KEY_CLASH);
    }
    boolean sameStep = !StepSignature.conflictAlong(found.signature(), mine.signature());
    if (samePart && sameStep && found.reply() != null) {
      return new Reuse(found);
    }
    boolean mayRepeat =
        (call.confirmed() && found.replays() < mine.replays())
            || (call.repeat() == Repeat.IF_IN_DOUBT && samePart && sameStep);
    if (mayRepeat && doubt == null) {
      return new Replace(found);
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
    if (call.otherLedger() && call.repeat() != Repeat.ALWAYS) {
      return Refusal.OTHER_LEDGER;
    } else if (call.confirmed()) {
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
