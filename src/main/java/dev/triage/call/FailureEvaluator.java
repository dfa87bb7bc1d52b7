package dev.triage.call;

import dev.triage.gate.Pauses;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.FailureSummary;
import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.policy.Attempt;
import dev.triage.policy.Bucket;
import dev.triage.policy.Classifier;
import dev.triage.policy.Decision;
import dev.triage.policy.Failure;
import dev.triage.policy.Policy;
import dev.triage.policy.Retry;
import dev.triage.policy.Verdict;
import dev.triage.util.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the policy about a failed attempt, with the time, the chance and the history it needs. */
record FailureEvaluator(RunContext context, StepLocation location, @Nullable Transport call) {
  private static final int LINE = 300;

  /** A step that is not a call has thrown, at {@code otherwise} if no step has noted where. */
  static Fault.Decided ofStep(
      RunContext context, Throwable thrown, Supplier<StepLocation> otherwise) {
    StepLocation location =
        context.faultOf(thrown) instanceof Fault.Thrown at ? at.location() : otherwise.get();
    Failure failure = new Failure("", "", null, context.adapter.describe(thrown));
    var bad = find(UnprocessableMessageException.class, thrown);
    long now = context.now();
    Verdict verdict =
        bad == null
            ? Classifier.classify(List.of(), failure, false, Instant.ofEpochMilli(now))
            : new Verdict(Bucket.PERMANENT, bad.why(), false, bad.reason, null);
    String error = context.mask(bad == null ? FailureSummary.of(failure) : bad.why());
    return new FailureEvaluator(context, location, null)
        .decide(failure, verdict, StepFailure.Evidence.of(error), now, true, 0, null);
  }

  /** An exception of this type that is suppressed by the given one, is that one, or caused it. */
  static <T extends Throwable> @Nullable T find(Class<T> type, Throwable thrown) {
    return Stream.concat(Arrays.stream(thrown.getSuppressed()), RunContext.causesOf(thrown))
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst()
        .orElse(null);
  }

  Fault.Decided decide(
      Failure cause,
      Verdict verdict,
      StepFailure.Evidence evidence,
      long began,
      boolean repeatable,
      int forbiddenInARow,
      @Nullable String part) {
    long now = context.now();
    RetryState before = context.history.retryState(location.path());
    Retry retry =
        context
            .plan
            .config()
            .retryFor(context.plan.settings(), call == null ? null : call.partner(), cause);
    Duration elapsed = unpausedTime(before.attempts() == 0 ? began : before.firstAt(), now);
    Decision decision =
        Policy.decide(
            retry,
            verdict,
            new Attempt(
                before.attempts() + 1,
                elapsed,
                repeatable,
                forbiddenInARow,
                call == null ? null : call.verifyAfter()),
            context.services.random().nextDouble());

    Bucket bucket = Objects.requireNonNull(verdict.bucket());
    long wait = waitAfter(decision);
    String line = Text.shorten(evidence.error(), LINE);
    var attempt =
        new DeadLetterDetails.Try(
            began, now - began, evidence.status(), line, bucket.toString(), wait);
    // Before a redelivery, a repeatable call may have succeeded without leaving any record.
    boolean mayHaveActed =
        verdict.mayHaveActed() || (repeatable && context.origin.message().redelivered());
    RetryState after =
        before.forPart(part).after(attempt, retry.attempts(), mayHaveActed, evidence.partner());
    context.message.failedAtGate = call == null ? null : call.gate().name();
    String why = context.mask(verdict.why());
    StepFailure failure = new StepFailure(location, bucket, verdict.reason(), why, evidence, null);
    Decision last = decision instanceof Decision.Verify verify ? verify.ifNotActed() : decision;
    if (last instanceof Decision.DeadLetter dead) {
      failure = failure.because(dead.reason(), context.mask(dead.why()));
    }
    return new Fault.Decided(decision, after, failure, () -> evidence);
  }

  private static long waitAfter(Decision decision) {
    if (decision instanceof Decision.Verify verify) {
      return verify.delay().toMillis();
    }
    return decision instanceof Decision.Again again ? again.delay().toMillis() : 0;
  }

  private Duration unpausedTime(long from, long to) {
    String feed = Pauses.ofFeed(context.plan.name());
    List<String> names =
        call == null
            ? List.of(feed)
            : List.of(
                feed,
                Pauses.ofPartner(call.gate().partner()),
                Pauses.ofPartner(call.gate().name()));
    long paused = context.services.pauses().pausedBetween(names, from, to);
    return Duration.ofMillis(Math.max(0, to - from - paused));
  }
}
