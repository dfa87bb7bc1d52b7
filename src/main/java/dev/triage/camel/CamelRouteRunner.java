package dev.triage.camel;

import dev.triage.call.CallServices;
import dev.triage.call.RunContext;
import dev.triage.deadletter.Origin;
import dev.triage.delivery.FeedPlan;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.RouteRun;
import dev.triage.delivery.RouteRunner;
import dev.triage.messaging.InboundMessage;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.MessageKeys;
import dev.triage.model.StepFailure;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.partner.CredentialWatch;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.Exchange;
import org.apache.camel.RollbackExchangeException;

/** Runs a feed's messages through its Camel route. */
public record CamelRouteRunner(
    CamelFeed feed, CallServices calls, CredentialWatch credentials, Replies replies)
    implements RouteRunner {
  @Override
  public FeedPlan plan() {
    return feed.plan();
  }

  @Override
  public MessageKeys keysOf(InboundMessage message, Origin origin) {
    return MessageReader.keys(feed, message, origin);
  }

  @Override
  public void run(RouteRun run) {
    Origin origin = run.message.origin;
    Exchange exchange;
    MessageContext message;
    try {
      exchange = MessageReader.exchange(feed, origin.message(), origin);
      message = new MessageContext(feed, origin, run.message.keys().entity(), exchange);
    } catch (UnprocessableMessageException e) {
      run.failed(e);
      return;
    }
    RunContext context = CamelRun.start(calls, credentials, run, message, exchange);
    AtomicBoolean ended = new AtomicBoolean();
    feed.route()
        .process(
            exchange,
            doneSync -> {
              try {
                if (!ended.getAndSet(true)) {
                  report(context, message, exchange);
                }
              } catch (RuntimeException | Error e) {
                run.crashed(e); // Camel would log it and drop it.
              }
            });
  }

  private void report(RunContext context, MessageContext message, Exchange exchange) {
    RouteRun run = context.run();
    if (run.isCut()) {
      run.interrupted();
      return;
    }
    Exception thrown = exchange.getException();
    if (thrown == null && (exchange.isRollbackOnly() || exchange.isRollbackOnlyLast())) {
      thrown = new RollbackExchangeException(exchange);
    }
    List<StepFailure> failures = context.failures(thrown);
    if (failures.isEmpty()) {
      run.succeeded(() -> replies.result(run.message, exchange, message));
    } else {
      run.failed(failures);
    }
  }

  @Override
  public void answerFailure(PendingMessage message, DeadLetterDetails deadLetter) {
    replies.error(message, deadLetter);
  }

  @Override
  public Duration longestCall() {
    return feed.partners().known().stream()
        .map(partner -> partner.config().timeout())
        .max(Duration::compareTo)
        .orElse(Duration.ofSeconds(30));
  }
}
