package dev.triage.bench;

import static org.apache.camel.support.PredicateToExpressionAdapter.toExpression;

import jakarta.jms.ConnectionFactory;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.http.HttpComponent;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.apache.camel.impl.DefaultCamelContext;

/**
 * Camel as a careful engineer sets it up to lose nothing, in several ways, each on a queue of its
 * own. Arguments: broker URL, partner URL, the broker's kind, and one queue or {@link #ALL}.
 */
public final class StockCamel {
  static final String ALL = "all";
  static final int CONNECTIONS = 8;

  private StockCamel() {}

  public static void main(String[] arguments) throws Exception {
    Bench.logWarningsOnly();
    String url = arguments[0];
    boolean artemis = BenchBroker.Kind.valueOf(arguments[2]) == BenchBroker.Kind.ARTEMIS;
    CamelContext camel = new DefaultCamelContext();
    camel.addComponent("jms", transacted(artemis ? artemis(url) : classic(url, 1000)));
    camel.addComponent("acknowledged", acknowledged(artemis ? artemis(url) : classic(url, 1000)));
    // Where consumers sleep through retries, nothing should be prefetched behind them.
    camel.addComponent("unbuffered", transacted(artemis ? artemis(url) : classic(url, 1)));
    HttpComponent http = camel.getComponent("http", HttpComponent.class);
    http.setAutomaticRetriesDisabled(true);
    http.setCookieManagementDisabled(true);
    http.setConnectionsPerRoute(Rival.CONCURRENCY);
    camel.addRoutes(
        new RouteBuilder() {
          @Override
          public void configure() {
            feed("jms", "stock", Rival.CONCURRENCY);
            feed("acknowledged", "stock.acknowledged", Rival.CONCURRENCY);
            feed("unbuffered", "stock.flaky", Rival.CONCURRENCY);
            // A route's consumers share a connection, on which the broker syncs one commit at a
            // time. Few people write a route eight times, but it is faster.
            for (int copy = 0; copy < CONNECTIONS; copy++) {
              feed("jms", "stock.spread", Rival.CONCURRENCY / CONNECTIONS);
            }
          }

          private void feed(String component, String queue, int consumers) {
            if (!arguments[3].equals(ALL) && !arguments[3].equals(queue)) {
              return;
            }
            from("%s:queue:%s?disableReplyTo=true&concurrentConsumers=%d"
                    .formatted(component, queue, consumers))
                .errorHandler(
                    deadLetterChannel(component + ":queue:DLQ.stock")
                        .useOriginalMessage()
                        .redeliveryDelay(1000)
                        .useExponentialBackOff()
                        .backOffMultiplier(2)
                        .maximumRedeliveryDelay(300_000)
                        .retryWhile(toExpression(StockCamel::isWorthRetrying)))
                .setHeader("Idempotency-Key", header("JMSMessageID"))
                .removeHeaders("*", "Idempotency-Key")
                .setHeader("Content-Type", constant("application/json"))
                .to(arguments[1] + "/safe?httpMethod=POST");
          }
        });
    camel.start();
    System.out.println(Rival.READY);
    Thread.currentThread().join();
  }

  private static boolean isWorthRetrying(Exchange exchange) {
    var refusal = exchange.getException(HttpOperationFailedException.class);
    int retry = exchange.getIn().getHeader("CamelRedeliveryCounter", 0, Integer.class);
    return retry <= 11 && (refusal == null || refusal.getStatusCode() >= 500);
  }

  private static ConnectionFactory classic(String url, int prefetch) {
    ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(url);
    factory.getPrefetchPolicy().setQueuePrefetch(prefetch);
    return factory;
  }

  private static ConnectionFactory artemis(String url) {
    return new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory(
        url + "?useEpoll=false");
  }

  /** Local transactions on cached consumers: a transaction manager would only slow it down. */
  private static JmsComponent transacted(ConnectionFactory factory) {
    JmsComponent jms = cached(factory);
    jms.getConfiguration().setTransacted(true);
    jms.getConfiguration().setLazyCreateTransactionManager(false);
    return jms;
  }

  /** Acknowledges after the route, with no transaction. Classic syncs nothing for that. */
  private static JmsComponent acknowledged(ConnectionFactory factory) {
    JmsComponent jms = cached(factory);
    jms.getConfiguration().setAcknowledgementModeName("CLIENT_ACKNOWLEDGE");
    return jms;
  }

  private static JmsComponent cached(ConnectionFactory factory) {
    JmsComponent jms = JmsComponent.jmsComponent(factory);
    jms.getConfiguration().setCacheLevelName("CACHE_CONSUMER");
    return jms;
  }
}
