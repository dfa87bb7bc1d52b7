package dev.triage.camel;

import dev.triage.call.CallServices;
import dev.triage.call.RunAdapter;
import dev.triage.call.RunContext;
import dev.triage.call.SideCall;
import dev.triage.call.Transport;
import dev.triage.deadletter.Origin;
import dev.triage.delivery.FeedPlan;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.RouteRun;
import dev.triage.delivery.RouteRunner;
import dev.triage.gate.Gate;
import dev.triage.messaging.InboundMessage;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.MessageKeys;
import dev.triage.model.StepFailure;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.partner.CredentialWatch;
import dev.triage.partner.errors.Exceptions;
import dev.triage.policy.Thrown;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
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
    Run read;
    try {
      read = new Run(run);
    } catch (UnprocessableMessageException e) {
      run.failed(e);
      return;
    }
    read.start();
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

  /** Joins an exchange to the run of its message, so that its steps are retried and recorded. */
  private final class Run implements RunAdapter {
    private final RouteRun run;
    private final MessageContext message;
    private final Exchange exchange;
    private final RunContext context;
    private final AtomicBoolean ended = new AtomicBoolean();

    Run(RouteRun run) {
      Origin origin = run.message.origin;
      this.run = run;
      this.exchange = MessageReader.exchange(feed, origin.message(), origin);
      this.message = new MessageContext(feed, origin, run.message.keys().entity(), exchange);
      this.context = new RunContext(calls, run, this);
    }

    void start() {
      StepPath.start(new StepPath.Scope(message, context, run.activity, this::sideCall), exchange);
      feed.route().process(exchange, this::routeEnded);
    }

    private void routeEnded(boolean doneSync) {
      try {
        if (!ended.getAndSet(true)) {
          report();
        }
      } catch (RuntimeException | Error e) {
        run.crashed(e); // Camel would log it and drop it.
      }
    }

    private void report() {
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

    private void sideCall(Transport call, Exchange copy, AsyncCallback callback) {
      // Camel runs an onCompletion synchronously, so its worker waits with it.
      boolean holdsWorker = copy.getProperty(ExchangePropertyKey.ON_COMPLETION) != null;
      SideCall.start(
          context,
          call,
          holdsWorker,
          succeeded -> {
            if (!succeeded) {
              copy.setRouteStop(true);
            }
            callback.done(false);
          });
    }

    @Override
    public String mask(String text) {
      return message.mask(text);
    }

    @Override
    public Thrown describe(Throwable thrown) {
      return Exceptions.describe(thrown);
    }

    @Override
    public void credentialRefused(Transport call, Gate.Permit permit, String why, int status) {
      credentials.refused(((CamelTransport) call).partner, permit, why, status);
    }
  }
}
