package dev.triage.demo;

import static java.util.Objects.requireNonNull;

import dev.triage.app.RunOptions;
import dev.triage.app.Triage;
import dev.triage.config.Order;
import dev.triage.config.Secrets;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.status.FeedStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.util.FileSystemUtils;

/** Sends one stream of price updates through the real engine under each order, one at a time. */
public final class Lab {
  private static final List<Order> ORDERS =
      List.of(Order.NONE, Order.STRICT, Order.KEY, Order.VERSION);
  private static final String WARM_UP = "warm-up";
  private static final Duration STALLED = Duration.ofMinutes(1);

  private static final String ROUTE =
      """
      - route:
          id: %1$s
          from:
            uri: jms:queue:%1$s
            steps:
              - to: %2$s/%1$s
      """;

  /** No circuit, since its probes would time the circuit and not the order. */
  private static final String SETTINGS =
      """
      partners:
        prices:
          url: %s
          idempotent: true
          circuit-after: 0
          retry: { first-wait: 50ms, jitter: none }
      feeds:
        warm-up: { key: "${jsonpath($.sku)}" }
        none: { order: none }
        strict: { order: strict }
        key: { order: key, key: "${jsonpath($.sku)}" }
        version: { order: version, key: "${jsonpath($.sku)}", version: "${jsonpath($.version)}" }
      """;

  /** {@code stale} of the {@code products} ended with another price than their latest. */
  public record Result(Order order, long stale, int products, Duration took, int calls) {}

  private final PriceStream stream;
  private final Map<String, PriceBook> books = new ConcurrentHashMap<>();

  public Lab(long seed, int products, int updates) {
    stream = PriceStream.of(seed, products, updates);
  }

  /** Works in a temporary folder, on free ports, and leaves nothing behind. */
  public List<Result> run() throws IOException, BrokerException, InterruptedException {
    Path folder = Files.createTempDirectory("triage-lab");
    try (SampleServer partner =
            new SampleServer(call -> requireNonNull(books.get(call.path())).answer(call));
        Triage triage = Triage.start(options(folder, partner.url()), new Secrets())) {
      deliver(triage, WARM_UP);
      List<Result> results = new ArrayList<>();
      for (Order order : ORDERS) {
        Duration took = deliver(triage, order.toString());
        PriceBook book = requireNonNull(books.get("/" + order));
        var latest = stream.latestPrices();
        results.add(
            new Result(order, book.staleAgainst(latest), latest.size(), took, book.calls()));
      }
      return results;
    } finally {
      FileSystemUtils.deleteRecursively(folder);
    }
  }

  private static RunOptions options(Path folder, String url) throws IOException {
    Path routes = Files.createDirectory(folder.resolve("routes"));
    StringBuilder yaml = new StringBuilder(ROUTE.formatted(WARM_UP, url));
    ORDERS.forEach(order -> yaml.append(ROUTE.formatted(order, url)));
    Files.writeString(routes.resolve("prices.camel.yaml"), yaml);
    Files.writeString(routes.resolve("triage.yaml"), SETTINGS.formatted(url));
    return new RunOptions(
        routes, folder.resolve("data"), null, ActiveMqBroker.Access.OPEN, null, 0, 0, Map.of());
  }

  /** The time from the commit of the whole stream until its last update is delivered. */
  private Duration deliver(Triage triage, String feed)
      throws IOException, BrokerException, InterruptedException {
    books.put("/" + feed, new PriceBook(stream));
    List<String> updates = stream.updates().stream().map(PriceStream.Update::json).toList();
    triage.queues().sendAll(feed, updates, Map.of());
    long start = System.nanoTime();
    awaitDelivery(triage, feed);
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private void awaitDelivery(Triage triage, String name) throws IOException, InterruptedException {
    long delivered = 0;
    long lastProgress = System.nanoTime();
    while (delivered < stream.updates().size()) {
      Thread.sleep(10);
      FeedStatus feed = triage.status(null, 0).feed(name).orElseThrow();
      if (feed.delivered() > delivered) {
        delivered = feed.delivered();
        lastProgress = System.nanoTime();
      }
      if (feed.deadLettered() > 0 || System.nanoTime() - lastProgress > STALLED.toNanos()) {
        throw new IOException(
            "The run under `%s` stopped at %s delivered and %s dead-lettered, so it has no result."
                .formatted(name, delivered, feed.deadLettered()));
      }
    }
  }
}
