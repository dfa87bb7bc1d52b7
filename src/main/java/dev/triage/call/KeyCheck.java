package dev.triage.call;

import static dev.triage.call.CallRecorder.CONFIRM;

import dev.triage.delivery.PendingMessage;
import dev.triage.model.CallKeys.Fate;
import dev.triage.model.KeyUses;
import dev.triage.model.RetryState;
import dev.triage.policy.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Checks that an idempotent partner would still recognise a repeat of one call, and notes it. */
public final class KeyCheck {
  public static final String TAKEN =
      "The route has been edited, and this step now has the idempotency key that another step with"
          + " the same address used for this message. A step with an `id` keeps its key."
          + CONFIRM;
  private static final String CHANGED =
      "The message made a call at a step that has since been edited, and this may be the same call"
          + " under another idempotency key. A step with an `id` keeps its key."
          + CONFIRM;
  private static final String EXPIRED =
      "The partner may have acted on this call more than %s ago, which is its `key-lifetime`, so it"
          + " may have forgotten the idempotency key."
          + CONFIRM
          + " If a repeat is harmless at any time, give the partner `key-lifetime: forever`.";

  private final Call call;
  private final PendingMessage held;
  private final KeyUses.Attempt attempt;
  private final long now = System.currentTimeMillis();

  KeyCheck(Call call) {
    this.call = call;
    this.held = call.run.held;
    boolean confirmed = CallRecorder.isConfirmed(call.leg.trail);
    this.attempt =
        new KeyUses.Attempt(
            call.path,
            call.leg.trail.signature(),
            call.partner.name(),
            held.origin.replays(),
            confirmed,
            call.leg.keyOfRoute() != null,
            otherSign(confirmed));
  }

  /** For a use that the ledger lacks: it was lost, or 0.1.0 made the call. */
  private @Nullable Long otherSign(boolean confirmed) {
    RetryState progress = held.progress(call.path);
    if (!confirmed && call.cargo.keys.fate(call.path) != Fate.OPEN) {
      return held.origin.firstReceivedAt();
    } else if (held.past == PendingMessage.Past.UNKNOWN) {
      return held.message.receivedAt();
    }
    return progress.unknownOutcome() ? progress.firstAt() : null;
  }

  /** Why the call may not be made; null if it may. */
  @Nullable String objection() {
    Duration lifetime = call.leg.method().isEmpty() ? null : call.partner.config().keyLifetime();
    long oldest = lifetime == null ? Long.MIN_VALUE : now - lifetime.toMillis();
    KeyUses.Doubt doubt = held.keyUses.doubt(attempt, call.cargo.plan, oldest);
    if (doubt == null) {
      return null;
    }
    return switch (doubt) {
      case TAKEN -> TAKEN;
      case CHANGED -> CHANGED;
      case EXPIRED -> EXPIRED.formatted(Durations.text(Duration.ofMillis(now - oldest)));
    };
  }

  /** The call goes out. What it returns is to be run if the partner did not act. */
  Runnable begin() {
    return call.run.keyJournal.begin(held, attempt, call.partner, call.cargo.plan, now);
  }
}
