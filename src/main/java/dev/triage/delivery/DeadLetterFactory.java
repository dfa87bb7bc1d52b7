package dev.triage.delivery;

import dev.triage.model.DeadLetterDetails;
import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.policy.Reason;
import dev.triage.util.FailureText;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.camel.util.StringHelper;

/** Writes up how a message ended, for its dead letter. */
public final class DeadLetterFactory {
  private static final int LISTED = 16;

  private DeadLetterFactory() {}

  public static StepFailure expired(StepLocation site) {
    return StepFailure.of(
        site, Reason.EXPIRED, "The message's JMSExpiration passed before delivery.");
  }

  /** Of several failed parts it names the first, or one of unknown outcome, which needs care. */
  static DeadLetterDetails of(FeedPlan plan, PendingMessage held, List<StepFailure> endings) {
    StepFailure ending =
        endings.stream()
            .filter(candidate -> candidate.reason() == Reason.OUTCOME_UNKNOWN)
            .findFirst()
            .orElse(endings.get(0));
    RetryState progress =
        ending.location().equals(StepLocation.INTAKE)
            ? held.calls.latest()
            : held.calls.retryState(ending.location().path());
    StepFailure.Evidence evidence = ending.evidence();
    return new DeadLetterDetails(
        plan.name(),
        plan.deadLetterQueue(),
        ending.bucket(),
        ending.reason(),
        ending.why() + others(ending, endings),
        evidence.error(),
        evidence.partner().isEmpty() ? progress.partner() : evidence.partner(),
        evidence.destination(),
        ending.location().step(),
        progress.attempts(),
        evidence.status(),
        evidence.request(),
        evidence.reply(),
        held.keys.entity(),
        progress.attempts() == 0 ? null : Instant.ofEpochMilli(progress.firstAt()),
        progress.history(),
        held.calls.marksForReplay(held.origin.callKeys()));
  }

  /** One confirmation covers every call in doubt, so the person must hear of each. */
  private static String others(StepFailure named, List<StepFailure> endings) {
    List<StepFailure> inDoubt =
        endings.stream()
            .filter(other -> other.reason() == Reason.OUTCOME_UNKNOWN && !other.equals(named))
            .toList();
    String count = endings.size() == 1 ? "" : " In all, " + endings.size() + " calls failed.";
    if (inDoubt.isEmpty()) {
      return count;
    }
    return count
        + " A confirmed replay also makes %d more in doubt, so ask about each: "
            .formatted(inDoubt.size())
        + inDoubt.stream()
            .limit(LISTED)
            .map(DeadLetterFactory::brief)
            .collect(Collectors.joining("; "))
        + (inDoubt.size() > LISTED ? "; …" : ".");
  }

  private static String brief(StepFailure ending) {
    String body = StringHelper.after(ending.evidence().request(), "\n\n", "");
    return ending.location().step() + " (" + FailureText.cut(body, 60) + ")";
  }
}
