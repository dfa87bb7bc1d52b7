package dev.triage.camel.uri;

import org.apache.camel.AsyncCallback;
import org.apache.camel.AsyncProducer;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.spi.ProducerCache;
import org.apache.camel.support.DefaultAsyncProducer;
import org.apache.camel.support.cache.DefaultProducerCache;
import org.apache.camel.support.service.ServiceHelper;

/**
 * Sends to an endpoint whose producers cannot be shared, because each holds a connection, as FTP's
 * do. It borrows one for each attempt. Camel would borrow one for each waiting message, and so open
 * as many connections as there was backlog.
 */
public final class PooledProducer extends DefaultAsyncProducer {
  private final ProducerCache pool;

  public PooledProducer(Endpoint endpoint) {
    super(endpoint);
    pool = new DefaultProducerCache(this, endpoint.getCamelContext(), 0);
  }

  @Override
  public boolean process(Exchange exchange, AsyncCallback callback) {
    AsyncProducer producer = pool.acquireProducer(getEndpoint());
    return producer.process(
        exchange,
        doneSync -> {
          pool.releaseProducer(getEndpoint(), producer);
          callback.done(doneSync);
        });
  }

  @Override
  protected void doStart() {
    ServiceHelper.startService(pool);
  }

  @Override
  protected void doStop() {
    ServiceHelper.stopService(pool);
  }
}
