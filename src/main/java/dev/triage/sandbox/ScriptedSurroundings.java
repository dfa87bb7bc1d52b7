package dev.triage.sandbox;

import dev.triage.camel.Effects;
import dev.triage.camel.Surroundings;
import dev.triage.partner.PartnerAccess;
import java.util.concurrent.CountDownLatch;
import org.apache.camel.AsyncProducer;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.PollingConsumer;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.spi.ReactiveExecutor;
import org.apache.camel.support.DefaultRegistry;
import org.apache.camel.support.PollingConsumerSupport;
import org.jspecify.annotations.Nullable;

/** Joins Camel to a sandbox's scripts and clock. */
record ScriptedSurroundings(
    Scripts scripts,
    ManualClock clock,
    ScriptedProducer.Publisher publisher,
    SandboxOptions options)
    implements Surroundings {
  @Override
  public void install(CamelContext camel) {
    Surroundings.super.install(camel);
    camel.setExecutorServiceManager(new ClockedExecutors(camel, clock));
    // Camel asks the first repository first, and only then for what YAML files have bound.
    ((DefaultRegistry) camel.getRegistry()).addBeanRepository(options.beans());
    options.beforeLoad().accept(camel);
  }

  @Override
  public @Nullable Object beanInPlaceOf(String name) {
    return options.beans().lookupByName(name);
  }

  @Override
  public PartnerAccess partners() {
    return new ScriptedHttp(scripts);
  }

  @Override
  public AsyncProducer producerOf(Endpoint endpoint) throws Exception {
    return Effects.transforms(endpoint)
        ? endpoint.createAsyncProducer()
        : new ScriptedProducer(endpoint, scripts, clock, publisher);
  }

  @Override
  public PollingConsumer pollingConsumerOf(Endpoint endpoint) throws Exception {
    boolean real = scripts.isReal(scripts.partnerAt(endpoint.getEndpointUri()).name());
    return real
        ? endpoint.createPollingConsumer()
        : new Poll(endpoint, new ScriptedProducer(endpoint, scripts, clock, publisher));
  }

  /** Camel first does the work that it has queued on this thread, which may be all that is left. */
  @Override
  public void beforeBlocking(Exchange exchange, CountDownLatch done) {
    ReactiveExecutor queued =
        exchange.getContext().getCamelContextExtension().getReactiveExecutor();
    while (done.getCount() > 0) {
      if (!queued.executeFromQueue()) {
        clock.blockUntil(() -> done.getCount() == 0);
        return;
      }
    }
  }

  /** A poll is a call too. A reply without a body means that there was nothing to take. */
  private static final class Poll extends PollingConsumerSupport {
    private final ScriptedProducer partner;

    Poll(Endpoint endpoint, ScriptedProducer partner) {
      super(endpoint);
      this.partner = partner;
    }

    @Override
    @SuppressWarnings("NullAway") // Camel takes null as "nothing".
    public @Nullable Exchange receive() {
      Exchange exchange = getEndpoint().createExchange();
      try {
        partner.call(getEndpoint().getEndpointUri(), exchange);
      } catch (Exception e) {
        throw RuntimeCamelException.wrapRuntimeException(e);
      }
      return exchange.getMessage().getBody() == null ? null : exchange;
    }

    @Override
    public @Nullable Exchange receive(long timeout) {
      return receive();
    }

    @Override
    public @Nullable Exchange receiveNoWait() {
      return receive();
    }
  }
}
