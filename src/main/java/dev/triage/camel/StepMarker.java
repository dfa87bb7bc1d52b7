package dev.triage.camel;

import dev.triage.call.Completion;
import dev.triage.call.RunContext;
import dev.triage.call.VerifyAnswer;
import dev.triage.delivery.Activity;
import dev.triage.delivery.CrashMarks;
import dev.triage.model.Step;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.AsyncCallback;
import org.apache.camel.CamelExchangeException;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Processor;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.jspecify.annotations.Nullable;

/**
 * Stands around each step, inside its error handler. It keeps the path, which names the calls
 * within the step, notes in the run's {@link Activity} when the step begins and ends, and notes
 * where an exception arose.
 */
final class StepMarker extends DelegateAsyncProcessor {
  private final Step step;
  private final Activity.@Nullable Task task;

  /** {@code task} is null for a step that stands in no route. */
  StepMarker(Step step, Activity.@Nullable Task task, Processor target) {
    super(target);
    this.step = step;
    this.task = task;
  }

  @Override
  public boolean process(Exchange exchange, AsyncCallback callback) {
    StepPath path = StepPath.of(exchange);
    if (path == null) {
      return processor.process(exchange, callback);
    }
    RunContext run = path.scope.run();
    if (run != null && run.run().isCut() && step.kind() != Step.Kind.DETACHED) {
      fail(exchange, run.stop());
      callback.done(true);
      return true;
    }
    // Camel has threads of its own, for parallel parts and after a delay.
    try (CrashMarks.Scope unused = run == null ? null : run.run().working()) {
      new Visit(path, exchange, callback).start();
    }
    return false;
  }

  /** Leaves the exception of a call or a retried step on the exchange, and goes on. */
  static Completion completion(Exchange exchange, AsyncCallback callback) {
    return thrown -> {
      if (thrown != null && !thrown.equals(exchange.getException())) {
        fail(exchange, thrown);
      }
      callback.done(false);
    };
  }

  private static void fail(Exchange exchange, Exception thrown) {
    exchange.setException(thrown);
    if (thrown instanceof RunContext.StoppedException) {
      // It ends where it stands, past any onException. The run's others end at their next step.
      exchange.setRouteStop(true);
      exchange.getExchangeExtension().setRedeliveryExhausted(true);
    }
  }

  private final class Visit implements AsyncCallback {
    private final StepPath outside;
    private final Exchange exchange;
    private final AsyncCallback callback;
    private final @Nullable ExchangePropertyKey counter;
    private final @Nullable Object outerCount;
    private final Activity.@Nullable Span span;

    /**
     * The step is over when it has both returned and called back. Camel calls back from a finally
     * block while an Error is still on its way up, which alone would look like success.
     */
    private final AtomicInteger pending = new AtomicInteger(2);

    Visit(StepPath outside, Exchange exchange, AsyncCallback callback) {
      this.outside = outside;
      this.exchange = exchange;
      this.callback = callback;
      this.counter = StepPath.counterOf(step.kind());
      this.outerCount = counter == null ? null : exchange.getProperty(counter);
      Activity activity = outside.scope.activity();
      this.span = activity == null || task == null ? null : activity.begin(task);
    }

    void start() {
      if (step.kind() != Step.Kind.PLAIN) {
        outside.enter(step, exchange);
      }
      try {
        processor.process(exchange, this);
      } catch (RuntimeException | Error e) {
        exchange.setException(e);
        if (pending.getAndSet(0) > 0) {
          leave();
        }
        return;
      }
      done(false);
    }

    @Override
    public void done(boolean doneSync) {
      if (pending.decrementAndGet() == 0) {
        leave();
      }
    }

    private void leave() {
      if (span != null) {
        span.end();
      }
      if (step.kind() != Step.Kind.PLAIN) {
        outside.putOn(exchange);
      }
      if (counter != null && outerCount != null) {
        // Camel leaves an inner loop's index behind, where the outer one's belongs.
        exchange.setProperty(counter, outerCount);
      }
      RunContext run = outside.scope.run();
      if (run != null && exchange.getException() == null && counter != null) {
        raiseSwallowed(run);
      }
      Exception thrown = exchange.getException();
      if (thrown == null) {
        succeeded();
      } else if (run != null) {
        run.thrownAt(thrown, () -> outside.within(step).location());
        if (outside.isInVerification()) {
          // An onException that handles the failure must not leave a default standing as the
          // answer.
          exchange.getMessage().removeHeader(VerifyAnswer.HEADER);
        }
      }
      callback.done(false);
    }

    private void succeeded() {
      if (step.kind() != Step.Kind.PLAIN) {
        outside.completed(step);
      }
      for (String name : step.headersSet()) {
        outside.message().headers.setByRoute(name, exchange.getMessage().getHeader(name));
      }
    }

    /** An aggregation strategy may drop a part's exception, and the route must not go on. */
    private void raiseSwallowed(RunContext run) {
      Exception thrown =
          outside.caught || step.tried()
              ? null
              : run.raiseUnhandled(why -> new CamelExchangeException(why, exchange));
      if (thrown != null) {
        exchange.setException(thrown);
        exchange.getExchangeExtension().setRedeliveryExhausted(true);
      }
    }
  }
}
