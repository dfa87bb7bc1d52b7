package dev.triage.camel;

import dev.triage.call.StepRetry;
import dev.triage.delivery.RouteRun;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.support.processor.DelegateAsyncProcessor;

/** Runs a step under {@link StepRetry} if its exchange belongs to a held message. */
public final class RetryProcessor extends DelegateAsyncProcessor {
  private final boolean onlyOnce;

  public RetryProcessor(Processor step, boolean onlyOnce) {
    super(step);
    this.onlyOnce = onlyOnce;
  }

  @Override
  public boolean process(Exchange exchange, AsyncCallback callback) {
    StepPath trail = StepPath.of(exchange);
    RouteRun run = trail == null ? null : trail.journey.run();
    if (trail == null || run == null) {
      return processor.process(exchange, callback);
    }
    new StepRetry(processor, onlyOnce, trail, run, exchange, callback).begin();
    return false;
  }
}
