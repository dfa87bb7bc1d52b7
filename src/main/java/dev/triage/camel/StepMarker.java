package dev.triage.camel;

import dev.triage.call.Fault;
import dev.triage.delivery.CrashMarks;
import dev.triage.delivery.RouteRun;
import dev.triage.model.StepFailure;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.AsyncCallback;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.CamelExchangeException;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Processor;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.jspecify.annotations.Nullable;

/**
 * Stands around each step, inside its error handler. It keeps the trail, which names the calls
 * within the step, and notes where an exception arose.
 */
public final class StepMarker extends DelegateAsyncProcessor {
  private final Step step;

  public StepMarker(Step step, Processor target) {
    super(target);
    this.step = step;
  }

  @Override
  public boolean process(Exchange exchange, AsyncCallback callback) {
    return mark(step, processor, exchange, callback);
  }

  static boolean mark(Step step, AsyncProcessor target, Exchange exchange, AsyncCallback callback) {
    StepPath trail = StepPath.of(exchange);
    if (trail == null) {
      return target.process(exchange, callback);
    }
    RouteRun run = trail.journey.run();
    if (run != null && run.isCut() && step.kind() != Step.Kind.DETACHED) {
      run.cut(exchange);
      callback.done(true);
      return true;
    }
    // Camel has threads of its own, for parallel parts and after a delay.
    try (CrashMarks.Scope unused = run == null ? null : run.working()) {
      new Visit(step, trail, exchange, callback).run(target);
    }
    return false;
  }

  private static final class Visit implements AsyncCallback {
    private final Step step;
    private final StepPath outside;
    private final Exchange exchange;
    private final AsyncCallback callback;
    private final @Nullable ExchangePropertyKey counter;
    private final @Nullable Object outerCount;

    /**
     * The step is over when it has both returned and called back. Camel calls back from a finally
     * block while an Error is still on its way up, which alone would look like success.
     */
    private final AtomicInteger pending = new AtomicInteger(2);

    Visit(Step step, StepPath outside, Exchange exchange, AsyncCallback callback) {
      this.step = step;
      this.outside = outside;
      this.exchange = exchange;
      this.callback = callback;
      this.counter = StepPath.counterOf(step.kind());
      this.outerCount = counter == null ? null : exchange.getProperty(counter);
    }

    void run(AsyncProcessor target) {
      if (step.kind() != Step.Kind.PLAIN) {
        outside.enter(step, exchange);
      }
      try {
        target.process(exchange, this);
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
      if (step.kind() != Step.Kind.PLAIN) {
        outside.putOn(exchange);
      }
      if (counter != null && outerCount != null) {
        // Camel leaves an inner loop's index behind, where the outer one's belongs.
        exchange.setProperty(counter, outerCount);
      }
      RouteRun run = outside.journey.run();
      if (run != null && exchange.getException() == null && counter != null) {
        raiseSwallowed(run);
      }
      Exception thrown = exchange.getException();
      if (thrown == null) {
        succeeded();
      } else if (run != null && !run.isCut() && run.faultOf(thrown) == null) {
        run.explain(thrown, new Fault.Thrown(outside.within(step).site()));
      }
      callback.done(false);
    }

    private void succeeded() {
      if (step.kind() != Step.Kind.PLAIN) {
        outside.completed(step);
      }
      for (String name : step.headersSet()) {
        outside.journey.cargo().headers.setByRoute(name, exchange.getMessage().getHeader(name));
      }
    }

    /** An aggregation strategy may drop a part's exception, and the route must not go on. */
    private void raiseSwallowed(RouteRun run) {
      List<StepFailure> endings = run.endings();
      if (!endings.isEmpty() && !outside.caught && !step.tried()) {
        Exception thrown = new CamelExchangeException(endings.get(0).why(), exchange);
        run.explain(thrown, new Fault.Final(endings.get(0)));
        exchange.setException(thrown);
        exchange.getExchangeExtension().setRedeliveryExhausted(true);
      }
    }
  }
}
