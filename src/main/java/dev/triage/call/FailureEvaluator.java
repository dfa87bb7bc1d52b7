package dev.triage.call;

import dev.triage.camel.MessageContext;
import dev.triage.delivery.RouteRun;
import dev.triage.gate.Pauses;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.FailureSummary;
import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.partner.Partner;
import dev.triage.partner.errors.Exceptions;
import dev.triage.policy.Attempt;
import dev.triage.policy.Bucket;
import dev.triage.policy.Classifier;
import dev.triage.policy.Decision;
import dev.triage.policy.Failure;
import dev.triage.policy.Policy;
import dev.triage.policy.Retry;
import dev.triage.policy.Verdict;
import dev.triage.util.FailureText;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.camel.util.ObjectHelper;
import org.jspecify.annotations.Nullable;

/** Brings a failed attempt before the policy, with the time, the luck and the record it needs. */
public record FailureEvaluator(
    RouteRun run, MessageContext cargo, StepLocation site, @Nullable Partner partner) {
  private static final int LINE = 300;

  /** A step that is not a call has thrown. */
  public Fault.Judged thrown(Throwable thrown) {
    Failure failure = new Failure("", "", null, Exceptions.describe(thrown));
    UnprocessableMessageException unfit =
        ObjectHelper.getException(UnprocessableMessageException.class, thrown);
    Verdict verdict =
        unfit == null
            ? Classifier.classify(List.of(), failure, false, Instant.now())
            : new Verdict(Bucket.PERMANENT, unfit.why(), false, unfit.reason, null);
    String error = cargo.mask(unfit == null ? FailureSummary.of(failure) : unfit.why());
    return attempt(
        verdict, StepFailure.Evidence.of(error), System.currentTimeMillis(), true, 0, null);
  }

  Fault.Judged attempt(
      Verdict verdict,
      StepFailure.Evidence evidence,
      long began,
      boolean safe,
      int forbiddenInARow,
      @Nullable String part) {
    long now = System.currentTimeMillis();
    RetryState before = run.held.progress(site.path());
    Retry retry = cargo.plan.retry(partner);
    Duration elapsed = unpausedTime(before.attempts() == 0 ? began : before.firstAt(), now);
    Decision decision =
        Policy.decide(
            retry,
            verdict,
            new Attempt(before.attempts() + 1, elapsed, safe, forbiddenInARow),
            ThreadLocalRandom.current().nextDouble());

    Bucket bucket = Objects.requireNonNull(verdict.bucket());
    long wait = decision instanceof Decision.Again again ? again.delay().toMillis() : 0;
    DeadLetterDetails.Try attempt =
        new DeadLetterDetails.Try(
            began,
            now - began,
            evidence.status(),
            FailureText.cut(evidence.error(), LINE),
            bucket.toString(),
            wait);
    // Before a redelivery, a safe call may have succeeded without leaving any record.
    boolean mayHaveActed = verdict.mayHaveActed() || (safe && run.held.message.redelivered());
    RetryState after =
        before.of(part).after(attempt, retry.attempts(), mayHaveActed, evidence.partner());
    StepFailure ending =
        new StepFailure(site, bucket, verdict.reason(), cargo.mask(verdict.why()), evidence);
    if (decision instanceof Decision.DeadLetter dead) {
      ending = ending.because(dead.reason(), cargo.mask(dead.why()));
    }
    return new Fault.Judged(partner, decision, after, ending);
  }

  private Duration unpausedTime(long from, long to) {
    String feed = Pauses.ofFeed(cargo.plan.name());
    List<String> names =
        partner == null ? List.of(feed) : List.of(feed, Pauses.ofPartner(partner.name()));
    return Duration.ofMillis(
        Math.max(0, to - from - run.engine.pauses().pausedBetween(names, from, to)));
  }
}
