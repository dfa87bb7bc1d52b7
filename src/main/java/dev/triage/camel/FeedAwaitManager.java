package dev.triage.camel;

import dev.triage.call.RunContext;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.Exchange;
import org.apache.camel.impl.engine.DefaultAsyncProcessorAwaitManager;

/** Tells a message's run when Camel makes a thread wait for a part of it. */
final class FeedAwaitManager extends DefaultAsyncProcessorAwaitManager {
  @Override
  public void process(AsyncProcessor processor, Exchange exchange) {
    StepPath path = StepPath.of(exchange);
    RunContext context = path == null ? null : path.scope.run();
    if (context == null) {
      super.process(processor, exchange);
    } else {
      context.run().awaitPart(() -> super.process(processor, exchange));
    }
  }
}
