package dev.triage.camel.http;

import dev.triage.camel.StepPath;
import dev.triage.camel.http.FeedHttpComponent.Target;
import org.apache.camel.AsyncCallback;
import org.apache.camel.AsyncProducer;
import org.apache.camel.Consumer;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.ResolveEndpointFailedException;
import org.apache.camel.support.DefaultAsyncProducer;
import org.apache.camel.support.DefaultEndpoint;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;

/** One of Camel's HTTP endpoints, whose calls on a feed go to the URL as it was written. */
final class ExactUrlEndpoint extends DefaultEndpoint {
  private final Endpoint endpoint;
  private final Target target;
  private final boolean standIn;

  /** {@code standIn} says that the endpoint has another URL, since Camel cannot read this one. */
  ExactUrlEndpoint(Endpoint endpoint, Target target, boolean standIn) {
    super(endpoint.getEndpointUri(), endpoint.getComponent());
    this.endpoint = endpoint;
    this.target = target;
    this.standIn = standIn;
    setAutowiredEnabled(false);
    setCamelContext(endpoint.getCamelContext());
  }

  @Override
  public Producer createProducer() throws Exception {
    AsyncProducer producer = endpoint.createAsyncProducer();
    return new DefaultAsyncProducer(this) {
      @Override
      public boolean process(Exchange exchange, AsyncCallback callback) {
        if (StepPath.of(exchange) != null) {
          target.putOn(exchange, endpoint);
        } else if (standIn) {
          exchange.setException(
              new ResolveEndpointFailedException(target.url(), "Only a feed can call this URL"));
          callback.done(true);
          return true;
        }
        return producer.process(exchange, callback);
      }

      @Override
      protected void doStart() {
        ServiceHelper.startService(producer);
      }

      @Override
      protected void doStop() {
        ServiceHelper.stopService(producer);
      }
    };
  }

  @Override
  public Consumer createConsumer(Processor processor) throws Exception {
    return endpoint.createConsumer(processor);
  }

  /** Camel keeps one producer for equal endpoints, and a%2Fb has the same URI there as a/b. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ExactUrlEndpoint that
        && endpoint.equals(that.endpoint)
        && target.equals(that.target);
  }

  @Override
  public int hashCode() {
    return target.url().hashCode();
  }
}
