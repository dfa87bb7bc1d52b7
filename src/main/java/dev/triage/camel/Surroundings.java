package dev.triage.camel;

import dev.triage.camel.uri.PooledProducer;
import dev.triage.partner.PartnerAccess;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import org.apache.camel.AsyncProducer;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.PollingConsumer;
import org.jspecify.annotations.Nullable;

/** What routes meet beyond their own steps. A sandbox replaces it with scripts. */
public interface Surroundings {
  Surroundings REAL = new Surroundings() {};

  static Surroundings of(CamelContext camel) {
    return Objects.requireNonNullElse(
        camel.getCamelContextExtension().getContextPlugin(Surroundings.class), REAL);
  }

  /** Before any route or bean is loaded. */
  default void install(CamelContext camel) {
    camel.getCamelContextExtension().addContextPlugin(Surroundings.class, this);
  }

  /** Null if the bean is to be made as it is declared. */
  default @Nullable Object beanInPlaceOf(String name) {
    return null;
  }

  default PartnerAccess partners() {
    return PartnerAccess.REAL;
  }

  /** A producer that all calls to the endpoint can share. */
  default AsyncProducer producerOf(Endpoint endpoint) throws Exception {
    return endpoint.isSingletonProducer()
        ? endpoint.createAsyncProducer()
        : new PooledProducer(endpoint);
  }

  default PollingConsumer pollingConsumerOf(Endpoint endpoint) throws Exception {
    return endpoint.createPollingConsumer();
  }

  /** Camel is about to block this thread until the exchange is done. */
  default void beforeBlocking(Exchange exchange, CountDownLatch done) {}
}
