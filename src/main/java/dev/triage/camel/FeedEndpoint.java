package dev.triage.camel;

import dev.triage.call.Call;
import dev.triage.call.RunContext;
import dev.triage.call.Transport;
import dev.triage.camel.definition.StepReader;
import dev.triage.model.Step;
import org.apache.camel.AsyncCallback;
import org.apache.camel.AsyncProducer;
import org.apache.camel.Consumer;
import org.apache.camel.DelegateEndpoint;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.PollingConsumer;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.component.jms.JmsEndpoint;
import org.apache.camel.support.DefaultAsyncProducer;
import org.apache.camel.support.DefaultConsumer;
import org.apache.camel.support.DefaultEndpoint;
import org.apache.camel.support.service.ServiceHelper;

/**
 * Stands in front of each endpoint that leads out of the process. However a feed's route reaches
 * it, the send becomes a {@link Call}. Any other exchange passes straight through.
 */
public final class FeedEndpoint extends DefaultEndpoint implements DelegateEndpoint {
  /** Makes the transport for one attempt. The producer is the endpoint's own. */
  public interface TransportFactory {
    Transport create(Exchange exchange, StepPath path, AsyncProducer producer);
  }

  private final Endpoint endpoint;
  private final TransportFactory factory;

  public FeedEndpoint(Endpoint endpoint, TransportFactory factory) {
    super(endpoint.getEndpointUri(), endpoint.getComponent());
    this.endpoint = endpoint;
    this.factory = factory;
    setAutowiredEnabled(false);
    setCamelContext(endpoint.getCamelContext());
    setExchangePattern(endpoint.getExchangePattern());
  }

  @Override
  public Endpoint getEndpoint() {
    return endpoint;
  }

  @Override
  public Producer createProducer() throws Exception {
    return new Guard(Surroundings.of(getCamelContext()).producerOf(endpoint));
  }

  /** A queue's messages come from its feed, which outlasts this route. */
  @Override
  public Consumer createConsumer(Processor processor) throws Exception {
    return endpoint instanceof JmsEndpoint jms && !jms.isPubSubDomain()
        ? new DefaultConsumer(this, processor)
        : endpoint.createConsumer(processor);
  }

  @Override
  public PollingConsumer createPollingConsumer() throws Exception {
    return Surroundings.of(getCamelContext()).pollingConsumerOf(endpoint);
  }

  @Override
  public boolean isSingletonProducer() {
    return true;
  }

  @Override
  public boolean isLenientProperties() {
    return endpoint.isLenientProperties();
  }

  @Override
  protected void doStart() {
    ServiceHelper.startService(endpoint);
  }

  @Override
  protected void doStop() {
    ServiceHelper.stopService(endpoint);
  }

  private final class Guard extends DefaultAsyncProducer {
    private final AsyncProducer producer;
    private final Step asRecipient = StepReader.recipient(endpoint.getEndpointUri());

    Guard(AsyncProducer producer) {
      super(FeedEndpoint.this);
      this.producer = producer;
    }

    @Override
    public boolean process(Exchange exchange, AsyncCallback callback) {
      StepPath path = StepPath.of(exchange);
      if (path == null) {
        return producer.process(exchange, callback);
      }
      if (path.kind == Step.Kind.RECIPIENTS || path.kind == Step.Kind.SLIP) {
        return new StepMarker(asRecipient, null, this).process(exchange, callback);
      }
      RunContext run = path.scope.run();
      Transport transport;
      try {
        transport = factory.create(exchange, path, producer);
      } catch (RuntimeException e) {
        exchange.setException(e);
        callback.done(true);
        return true;
      }
      if (run == null) {
        path.scope.untracked().call(transport, exchange, callback);
      } else {
        Call.start(run, transport, StepMarker.completion(exchange, callback));
      }
      return false;
    }

    @Override
    protected void doStart() {
      ServiceHelper.startService(producer);
    }

    @Override
    protected void doStop() {
      ServiceHelper.stopService(producer);
    }
  }
}
