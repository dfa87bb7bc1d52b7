package dev.triage.camel;

import dev.triage.call.RunContext;
import dev.triage.call.StepRetry;
import org.apache.camel.AsyncCallback;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.CamelContext;
import org.apache.camel.ErrorHandlerFactory;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.RedeliveryPolicyDefinition;
import org.apache.camel.processor.errorhandler.DefaultErrorHandler;
import org.apache.camel.processor.errorhandler.ErrorHandlerSupport;
import org.apache.camel.processor.errorhandler.ExceptionPolicy;
import org.apache.camel.processor.errorhandler.RedeliveryPolicy;
import org.apache.camel.reifier.errorhandler.ErrorHandlerReifier;
import org.apache.camel.spi.ErrorHandler;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;

/**
 * The error handler of every step on a feed's path. {@link StepRetry} acts on the three buckets.
 * Camel's default handler, with no redelivery of its own, then runs the route's onException. What
 * is still a failure after that is noted in the run. It never acknowledges.
 */
final class TriageErrorHandler extends DefaultErrorHandler {

  /** The route's own handler, for a message that a plain route brings. */
  private @Nullable Processor ofPlain;

  private TriageErrorHandler(CamelContext context, @Nullable Processor step) {
    super(
        context,
        step == null ? null : new RetryProcessor(step, false),
        null,
        null,
        silent(),
        null,
        null,
        null,
        null);
  }

  private static RedeliveryPolicy silent() {
    RedeliveryPolicy policy = new RedeliveryPolicy();
    policy.setLogExhausted(false);
    policy.setLogRetryAttempted(false);
    policy.setLogNewException(false);
    return policy;
  }

  /** Camel asks for this around each split part and each recipient. */
  @Override
  public ErrorHandler clone(Processor output) {
    TriageErrorHandler copy = new TriageErrorHandler(camelContext, output);
    copy.exceptionPolicies = exceptionPolicies;
    copy.ofPlain = ofPlain instanceof ErrorHandlerSupport own ? own.clone(output) : null;
    return copy;
  }

  @Override
  protected void doStart() throws Exception {
    super.doStart();
    ServiceHelper.startService(ofPlain);
  }

  @Override
  protected void doShutdown() throws Exception {
    ServiceHelper.stopAndShutdownService(ofPlain);
    super.doShutdown();
  }

  @Override
  public boolean process(Exchange exchange, AsyncCallback callback) {
    StepPath path = StepPath.of(exchange);
    if (path == null && ofPlain instanceof AsyncProcessor own) {
      return own.process(exchange, callback);
    }
    RunContext run = path == null || path.caught ? null : path.scope.run();
    if (run == null) {
      return super.process(exchange, callback);
    }
    return super.process(
        exchange,
        doneSync -> {
          Exception thrown = exchange.getException();
          if (thrown != null) {
            run.unhandled(thrown);
          }
          callback.done(doneSync);
        });
  }

  /** Whose onException clauses run when a step has failed for good. */
  enum Clauses {
    OWN,
    OF_CALLER,
    NONE
  }

  static final class Factory implements ErrorHandlerFactory {
    private final Clauses clauses;
    private final @Nullable ErrorHandlerFactory ofPlain;

    Factory(Clauses clauses, @Nullable ErrorHandlerFactory ofPlain) {
      this.ofPlain = ofPlain;
      this.clauses = clauses;
    }

    static {
      ErrorHandlerReifier.registerReifier(Factory.class, Reifier::new);
    }

    @Override
    public boolean supportTransacted() {
      return false;
    }

    @Override
    public ErrorHandlerFactory cloneBuilder() {
      return new Factory(clauses, ofPlain);
    }
  }

  private static final class Reifier extends ErrorHandlerReifier<ErrorHandlerFactory> {
    Reifier(Route route, ErrorHandlerFactory factory) {
      super(route, factory);
    }

    @Override
    public Processor createErrorHandler(@Nullable Processor step) throws Exception {
      Clauses clauses = ((Factory) definition).clauses;
      if (clauses == Clauses.OF_CALLER && step != null) {
        return new RetryProcessor(step, false);
      }
      TriageErrorHandler handler = new TriageErrorHandler(camelContext, step);
      if (clauses == Clauses.OWN) {
        configure(handler);
      }
      ErrorHandlerFactory own = ((Factory) definition).ofPlain;
      if (own != null) {
        route.addErrorHandlerFactoryReference(definition, own);
        handler.ofPlain = reifier(route, own).createErrorHandler(step);
      }
      return handler;
    }

    /** A clause's limit is Triage's to count. Plain routes may share the clause, so it is kept. */
    @Override
    public ExceptionPolicy createExceptionPolicy(OnExceptionDefinition clause) {
      OnExceptionDefinition once = clause.copyDefinition();
      RedeliveryPolicyDefinition policy = clause.getRedeliveryPolicyType();
      if (policy != null) {
        // Camel would log a stack trace beside the dead letter's own line, and count one attempt.
        once.setRedeliveryPolicyType(
            policy.copyDefinition().maximumRedeliveries(0).logExhausted(false));
      }
      once.setParent(clause.getParent());
      once.setId(clause.getId());
      once.setRetryWhile(null);
      once.setRetryWhilePolicy(null);
      return super.createExceptionPolicy(once);
    }
  }
}
