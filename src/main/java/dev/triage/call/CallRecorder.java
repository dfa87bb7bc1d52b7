package dev.triage.call;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import dev.triage.camel.Effect;
import dev.triage.camel.MessageContext;
import dev.triage.camel.PartMarks;
import dev.triage.camel.StepPath;
import dev.triage.camel.StepSignature;
import dev.triage.config.Secrets;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.RouteRun;
import dev.triage.ledger.CallStore;
import dev.triage.ledger.CallStore.Row;
import dev.triage.model.CallKeys.Fate;
import dev.triage.model.DivergenceCheck;
import dev.triage.model.Repeat;
import dev.triage.policy.Reason;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a call may be made that is recorded, or is safe only while its key stays with its
 * part. When in doubt, it may not.
 */
public final class CallRecorder {
  public static final String CLASH =
      "A different message has already made this call under the same Idempotency-Key, so it was"
          + " not made. If this one is meant as a call of its own, replay it with --force.";

  private static final String UNRECORDED =
      "This call was started before, and its result was never recorded.";

  static final String CONFIRM =
      " Ask the partner whether it acted, and confirm the replay only if it did not.";
  private static final String ASK =
      CONFIRM
          + " If a repeat is harmless at this partner, give it `idempotent: true` in triage.yaml.";
  public static final String MOVED = DivergenceCheck.OTHER_PARTS + CONFIRM;

  /** Begins the claim of a row that only notes which part had a key. A stored format. */
  private static final String PLACE = "place-";

  /** What the ledger says of a call. */
  sealed interface Ruling {}

  /** The row is ours: make the call. */
  record Go() implements Ruling {}

  /** The call has been made, and this row has its result. */
  record Recorded(Row row) implements Ruling {
    boolean isLarge() {
      return CallStore.LARGE.equals(row.reply());
    }
  }

  record Barred(Reason reason, String why) implements Ruling {}

  private final CallStore store;
  private final Set<String> underWay = ConcurrentHashMap.newKeySet();

  /** On its way to or from the ledger, a reply takes several times its size. */
  private final Object oneLargeReply = new Object();

  public CallRecorder(CallStore store) {
    this.store = store;
  }

  public static Row rowFor(Transport leg, Effect effect) {
    StepPath trail = leg.trail;
    MessageContext cargo = trail.journey.cargo();
    String path = leg.ledgerPath;
    String parts = trail.partMarks(leg.exchange);
    String target = effect.target();
    String key =
        switch (effect.repeat()) {
          case ALWAYS -> cargo.keys.forPartner(trail.path());
          case NEVER -> cargo.keys.forLedger(trail.path(), path);
          case IF_IN_DOUBT -> {
            // The row is this message's alone, since a copy's repeat under the same key is
            // harmless.
            String own = cargo.origin.id() + "\n" + path;
            if (leg.needsKey() && leg.keyOfRoute() != null) {
              // Its key does not go by its place, so no other call can be mistaken for it.
              own += "\n" + leg.keyOfRoute() + parts;
              target = own;
            }
            yield sha256Hex(own).substring(0, 36);
          }
        };
    return new Row(
        key,
        cargo.origin.id(),
        path,
        trail.signature(),
        target.isEmpty() ? "" : sha256Hex(target).substring(0, 12),
        sha256Hex(cargo.origin.fingerprint() + leg.fingerprint()).substring(0, 32) + parts,
        cargo.origin.replays(),
        (effect.repeat() == Repeat.ALWAYS ? PLACE : "")
            + Long.toHexString(ThreadLocalRandom.current().nextLong()),
        null);
  }

  public static boolean isPlace(Row row) {
    return row.claim().startsWith(PLACE);
  }

  /** False while a copy of the message is making the call here. Its result is worth waiting for. */
  boolean reserve(Row row) {
    return underWay.add(row.key());
  }

  void unreserve(Row row) {
    underWay.remove(row.key());
  }

  Ruling claim(Row mine, Repeat repeat, RouteRun run, StepPath trail) {
    boolean confirmed = isConfirmed(trail);
    String doubt = doubt(mine, repeat, run, trail, confirmed);
    Row standing = doubt == null ? store.claim(mine) : store.relyOn(mine).orElse(null);
    if (standing == null) {
      return new Barred(Reason.OUTCOME_UNKNOWN, doubt + ASK);
    } else if (standing.claim().equals(mine.claim())) {
      run.rerun.passed(mine.step());
      return new Go();
    } else if (!standing.letterId().equals(mine.letterId())
        && !standing.fingerprint().equals(mine.fingerprint())) {
      return new Barred(Reason.REJECTED, CLASH);
    }
    boolean samePart = !PartMarks.differ(standing, mine);
    boolean sameStep = !StepSignature.conflictAlong(standing.signature(), mine.signature());
    if (standing.reply() != null && samePart && sameStep) {
      run.rerun.passed(mine.step());
      return new Recorded(standing);
    }
    boolean mayRepeat =
        (confirmed && standing.replays() < mine.replays())
            || (repeat == Repeat.IF_IN_DOUBT && samePart && sameStep);
    if (doubt == null && mayRepeat) {
      store.release(standing);
      return claim(mine, repeat, run, trail);
    }
    String why = !samePart ? MOVED : (sameStep ? UNRECORDED : DivergenceCheck.EDITED) + ASK;
    return new Barred(Reason.OUTCOME_UNKNOWN, why);
  }

  /**
   * For a safe call in a part of a looked-up list. Its key goes by the part's place, so the row
   * notes which part had the key. It gets no reply, and never stops the same part's call.
   */
  Ruling claimPlace(Row mine, RouteRun run, StepPath trail) {
    boolean doubt =
        !isConfirmed(trail)
            && (fateAt(trail) == Fate.UNKNOWN
                || (!run.held.isFirstRun()
                    && run.rerun.hasMoved(mine, () -> store.of(mine.letterId()))));
    Row standing = doubt ? store.relyOn(mine).orElse(null) : store.claim(mine);
    if (standing == null
        || PartMarks.differ(standing, mine)
        || !standing.step().equals(mine.step())) {
      return new Barred(Reason.OUTCOME_UNKNOWN, MOVED);
    }
    run.rerun.passed(mine.step());
    return new Go();
  }

  private static Fate fateAt(StepPath trail) {
    return trail.journey.cargo().keys.fate(trail.path());
  }

  static boolean isConfirmed(StepPath trail) {
    return trail.journey.cargo().origin.confirmed() && fateAt(trail) == Fate.UNKNOWN;
  }

  /** Why the call may have been made although the ledger has no row under its key. */
  private @Nullable String doubt(
      Row mine, Repeat repeat, RouteRun run, StepPath trail, boolean confirmed) {
    Fate fate = fateAt(trail);
    PendingMessage held = run.held;
    if (held.past == PendingMessage.Past.UNKNOWN && repeat == Repeat.NEVER) {
      return "The message was redelivered, and its last consumer used another ledger, or this one"
          + " has since gone back in time.";
    } else if (confirmed) {
      return null;
    } else if (fate == Fate.DONE) {
      return "This call succeeded before, but the ledger no longer has its reply.";
    } else if (fate == Fate.UNKNOWN) {
      return UNRECORDED;
    }
    return held.isFirstRun()
        ? null
        : run.rerun.doubt(
            mine, trail.journey.cargo().plan.steps(), () -> store.of(mine.letterId()));
  }

  RecordedResponse answerOf(Recorded call) {
    if (!call.isLarge()) {
      return RecordedResponse.load(Objects.requireNonNull(call.row().reply()));
    }
    synchronized (oneLargeReply) {
      return RecordedResponse.load(store.replyOf(call.row()));
    }
  }

  void finish(Row row, RecordedResponse answer, Secrets secrets) {
    if (!(answer.body() instanceof LargeReply)) {
      store.finish(row, answer.store(secrets));
      return;
    }
    synchronized (oneLargeReply) {
      store.finish(row, answer.loaded().store(secrets));
    }
  }

  void release(Row row) {
    store.release(row);
  }
}
