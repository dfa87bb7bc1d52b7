package dev.triage.call;

import dev.triage.delivery.RouteRun;
import dev.triage.gate.Pauses;
import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.policy.Decision;
import dev.triage.policy.Durations;
import dev.triage.policy.Reason;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One step of one message, until it succeeds or nothing more will be tried. It acts on what the
 * policy decides: try again or verify later, wait out a pause, or end. Only the innermost step
 * around a failure does so, or attempts would multiply.
 */
public final class StepRetry {
  private static final Logger LOG = LoggerFactory.getLogger(StepRetry.class);
  private static final String IN_DO_TRY = "The step stands in a doTry, where nothing is retried. ";

  private final RunContext context;
  private final RouteRun run;
  private final RetryableStep step;
  private final Completion completion;

  private StepRetry(RunContext context, RetryableStep step, Completion completion) {
    this.context = context;
    this.run = context.run;
    this.step = step;
    this.completion = completion;
  }

  public static void start(RunContext context, RetryableStep step, Completion completion) {
    new StepRetry(context, step, completion).attempt();
  }

  private void attempt() {
    step.attempt(this::attempted);
  }

  private void attempted(@Nullable Exception thrown) {
    Fault fault = thrown == null ? null : context.faultOf(thrown);
    // A call that was in flight when its run was cut has still spent an attempt.
    boolean moot = run.isCut() && !(fault instanceof Fault.Decided);
    if (thrown == null || moot || fault instanceof Fault.Final) {
      completion.done(thrown);
      return;
    }
    OutOfMemoryError outOfMemory = FailureEvaluator.find(OutOfMemoryError.class, thrown);
    if (outOfMemory != null) {
      run.crashed(outOfMemory); // Another message may have taken the memory.
      stopped();
    } else if (fault instanceof Fault.StaleCredential) {
      reset(thrown);
      run.later(this::attempt);
    } else if (fault instanceof Fault.NotMade call) {
      end(thrown, call.partner(), call.failure());
    } else if (fault instanceof Fault.Decided call) {
      act(thrown, call);
    } else {
      act(thrown, FailureEvaluator.ofStep(context, thrown, step::location));
    }
  }

  private void act(Exception thrown, Fault.Decided failed) {
    Decision decision = failed.decision();
    if (decision instanceof Decision.Again again && !step.failsAtOnce()) {
      reset(thrown);
      retry(failed.brief(), failed.state(), again.delay());
      return;
    } else if (decision instanceof Decision.Verify verify) {
      reset(thrown);
      awaitVerification(failed.state(), verify.delay());
      return;
    }
    StepFailure failure = context.lastReply.addTo(failed.failure());
    String partner = failure.evidence().partner();
    if (decision instanceof Decision.Again) {
      String why = IN_DO_TRY + failure.why();
      context.history.setRetryState(failure.location().path(), failed.state().notDue());
      endForGood(thrown, failure.because(Reason.EXHAUSTED, why));
    } else if (decision instanceof Decision.Pause pause && partner.isEmpty()) {
      // A step that calls no partner has no gate to close, so its whole feed stops.
      String why = context.mask(pause.why()) + " " + failure.evidence().error();
      context.services.pauses().begin(Pauses.ofFeed(context.plan.name()), why, 0, "");
      stopped();
    } else if (decision instanceof Decision.Pause) {
      reset(thrown);
      run.later(this::attempt); // It waits at the gate, which its call has closed.
    } else {
      save(failure, failed.state().ended(failure), () -> end(thrown, partner, failure));
    }
  }

  private void retry(StepFailure failure, RetryState state, Duration delay) {
    run.log(LOG.atWarn())
        .addKeyValue("attempt", state.attempts())
        .log(
            "Attempt {} of {} failed at {}, next in {}: {}",
            state.attempts(),
            state.allowed(),
            state.partner().isEmpty() ? failure.location().step() : state.partner(),
            Durations.text(Duration.ofMillis(delay.toMillis())),
            state.lastError());
    saveAndWait(failure, state);
  }

  /** The next attempt finds the doubt, and has it verified before it sends anything. */
  private void awaitVerification(RetryState state, Duration delay) {
    RetryState.Doubt doubt = Objects.requireNonNull(state.doubt());
    StepFailure failure = doubt.failure();
    run.log(LOG.atWarn())
        .addKeyValue("attempt", state.attempts())
        .log(
            "The outcome of attempt {} at {} is unknown, and is verified in {}: {}",
            state.attempts(),
            state.partner(),
            Durations.text(delay),
            state.lastError());
    RetryState saved =
        step.failsAtOnce() ? state.inDoubt(doubt.withoutRepeat(IN_DO_TRY + failure.why())) : state;
    saveAndWait(failure, saved);
  }

  private void saveAndWait(StepFailure failure, RetryState state) {
    save(
        failure,
        state,
        () -> run.sleepUntil(state.dueAt(), state.next(), this::attempt, this::stopped));
  }

  private void save(StepFailure failure, RetryState state, Runnable then) {
    context.save(failure.location().path(), state, then, this::stopped);
  }

  private void end(Exception thrown, String partner, StepFailure failure) {
    Consumer<Completion> fallback =
        failure.reason() == Reason.EXHAUSTED
            ? step.fallback(partner, failure.location(), thrown)
            : null;
    if (fallback == null) {
      endForGood(thrown, failure);
      return;
    }
    run.log(LOG.atInfo()).log("The fallback stands in for {}: {}", partner, failure.why());
    reset(thrown);
    context.lastReply.failed(failure);
    fallback.accept(completion);
  }

  private void endForGood(Exception thrown, StepFailure failure) {
    context.lastReply.failed(failure);
    context.explain(thrown, new Fault.Final(failure));
    completion.done(thrown);
  }

  private void reset(Exception thrown) {
    context.forget(thrown);
    step.reset();
  }

  private void stopped() {
    completion.done(context.stop());
  }
}
