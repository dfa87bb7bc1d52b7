package dev.triage.camel;

import dev.triage.call.RunContext;
import java.util.concurrent.CountDownLatch;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.Exchange;
import org.apache.camel.impl.engine.DefaultAsyncProcessorAwaitManager;

/** Tells a message's run when Camel makes a thread wait for a part of it. */
final class FeedAwaitManager extends DefaultAsyncProcessorAwaitManager {
  @Override
  public void await(Exchange exchange, CountDownLatch done) {
    Surroundings.of(exchange.getContext()).beforeBlocking(exchange, done);
    super.await(exchange, done);
  }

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
