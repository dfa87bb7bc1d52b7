package dev.triage.delivery;

import dev.triage.model.DeadLetterDetails;
import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.policy.Reason;
import dev.triage.util.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Writes up how a message ended, for its dead letter. */
public final class DeadLetterFactory {
  private static final int LISTED = 16;

  private DeadLetterFactory() {}

  public static StepFailure expired(StepLocation location) {
    return StepFailure.of(
        location, Reason.EXPIRED, "The message's JMSExpiration passed before delivery.");
  }

  /** Of several failed parts it names the first, or one of unknown outcome, which needs care. */
  static DeadLetterDetails of(FeedPlan plan, PendingMessage message, List<StepFailure> ofRun) {
    List<StepFailure> failures = withUnverified(message, ofRun);
    StepFailure failure =
        failures.stream()
            .filter(
                candidate ->
                    candidate.reason() == Reason.OUTCOME_UNKNOWN
                        || candidate.reason() == Reason.SKIPPED)
            .findFirst()
            .orElse(failures.get(0));
    RetryState retries =
        failure.location().equals(StepLocation.NONE)
            ? message.calls.latest()
            : message.calls.retryState(failure.location().path());
    StepFailure.Evidence evidence = failure.evidence();
    return new DeadLetterDetails(
        plan.name(),
        plan.deadLetterQueue(),
        failure.bucket(),
        failure.reason(),
        failure.why() + others(message, failure, failures),
        evidence.error(),
        evidence.partner().isEmpty() ? retries.partner() : evidence.partner(),
        evidence.tenant(),
        evidence.destination(),
        failure.location().step(),
        retries.attempts(),
        evidence.status(),
        evidence.request(),
        evidence.reply(),
        message.keys.entity(),
        retries.attempts() == 0 ? null : Instant.ofEpochMilli(retries.firstAt()),
        retries.history(),
        message.calls.marksForReplay(message.origin.callKeys()));
  }

  /** Adds the calls that were yet to be verified. A skip keeps its reason, which frees its key. */
  private static List<StepFailure> withUnverified(PendingMessage message, List<StepFailure> ofRun) {
    List<StepFailure> failures = new ArrayList<>(ofRun);
    StepFailure first = ofRun.get(0);
    boolean skipped = first.reason() == Reason.SKIPPED;
    for (StepFailure call : message.calls.unverified()) {
      String why =
          first.why()
              + " Its call to "
              + call.evidence().partner()
              + " was yet to be verified, and the partner may have acted. "
              + call.why();
      boolean inItsPlace = (skipped || first.reason() == Reason.EXPIRED) && failures.remove(first);
      failures.add(call.because(skipped && inItsPlace ? Reason.SKIPPED : call.reason(), why));
    }
    return failures;
  }

  /** One confirmation covers every call in doubt, so the operator must be told of each. */
  private static String others(
      PendingMessage message, StepFailure named, List<StepFailure> failures) {
    List<StepFailure> inDoubt =
        failures.stream()
            .filter(other -> other.reason() == Reason.OUTCOME_UNKNOWN && !other.equals(named))
            .toList();
    String count = failures.size() == 1 ? "" : " In all, " + failures.size() + " calls failed.";
    if (inDoubt.isEmpty()) {
      return count;
    }
    return count
        + " Your answer also applies to %d more in doubt, so ask about each: "
            .formatted(inDoubt.size())
        + inDoubt.stream()
            .limit(LISTED)
            .map(other -> brief(other) + begun(message, other))
            .collect(Collectors.joining("; "))
        + (inDoubt.size() > LISTED ? "; …" : ".");
  }

  private static String brief(StepFailure failure) {
    String[] headAndBody = failure.evidence().request().split("\n\n", 2);
    String body = headAndBody.length == 2 ? headAndBody[1] : "";
    return failure.location().step() + " (" + Text.shorten(body, 60) + ")";
  }

  private static String begun(PendingMessage message, StepFailure failure) {
    var tries = message.calls.retryState(failure.location().path()).history();
    return tries.isEmpty() ? "" : " at " + Instant.ofEpochMilli(tries.get(tries.size() - 1).at());
  }
}
