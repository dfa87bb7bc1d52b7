package dev.triage.bench;

import dev.triage.config.Config;
import dev.triage.config.Secrets;
import dev.triage.deadletter.Origin;
import dev.triage.delivery.DeliveryListener;
import dev.triage.delivery.FeedPlan;
import dev.triage.history.DeliveryHistory;
import dev.triage.history.Page;
import dev.triage.history.Query;
import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.model.MessageKeys;
import dev.triage.model.StepLocation;
import dev.triage.util.Clock;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntFunction;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.jdbi.v3.core.Jdbi;

/**
 * Tells a history of 10,000,000 messages, as a feed would and with no broker or partner, and then
 * looks some of them up. Each has its own key and correlation id, and one attempt.
 */
final class HistoryBench {
  /** What one write of the history finds at 11,000 messages a second. */
  private static final int BATCH = 5_500;

  private static final int LOOK_UPS = 30;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final DeliveryListener.Target TARGET =
      new DeliveryListener.Target("shop", "shop", "POST", () -> "", StepLocation.NONE);

  private final Random random = new Random(1);
  private final FeedPlan plan;
  private final DeliveryHistory history;
  private final int count;

  private HistoryBench(FeedPlan plan, DeliveryHistory history, int count) {
    this.plan = plan;
    this.history = history;
    this.count = count;
  }

  static void run(Bench bench, Path folder) throws Exception {
    Config config = Config.load(Files.createDirectories(folder), Map.of());
    Secrets secrets = new Secrets();
    secrets.add("a-configured-credential");
    var plan = new FeedPlan("orders", "orders", null, null, config, Map.of(), secrets);
    String url = Objects.requireNonNullElse(bench.ledger, Ledger.urlIn(folder));
    try (var history = DeliveryHistory.start(url, config.history(), secrets, Clock.system())) {
      var measured = new HistoryBench(plan, history, bench.scaled(10_000_000));
      measured.fill(url, folder);
      measured.lookUp();
    }
  }

  private void fill(String url, Path folder) throws Exception {
    long recording = 0;
    for (int first = 0; first < count; first += BATCH) {
      List<Origin> batch = new ArrayList<>();
      for (int n = first; n < Math.min(count, first + BATCH); n++) {
        batch.add(message(n));
      }
      recording -= THREADS.getCurrentThreadCpuTime();
      batch.forEach(this::deliver);
      recording += THREADS.getCurrentThreadCpuTime();
      // A search first waits for the buffer to be written. This one is for a time before any.
      history.find(new Query(null, null, null, null, 0, 1, false, null, 1));
    }
    long writing =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("triage-history"))
            .mapToLong(thread -> THREADS.getThreadCpuTime(thread.getId()))
            .sum();
    long bytes =
        url.startsWith("jdbc:sqlite:")
            ? Files.size(folder.resolve("ledger-history.db"))
            : Jdbi.create(url)
                .withHandle(
                    db ->
                        db.select("SELECT pg_database_size(current_database())")
                            .mapTo(Long.class)
                            .one());
    Table.start(
        "Messages", "CPU µs each, on the delivery path", "In the writer", "Bytes each", "Gaps");
    Table.row(
        "%,d | %.2f | %.2f | %d | %d",
        count,
        recording / 1e3 / count,
        writing / 1e3 / count,
        bytes / count,
        find(null, null, null, null).gaps().size());
  }

  private static Origin message(int n) throws Exception {
    ActiveMQTextMessage message = new ActiveMQTextMessage();
    message.setJMSMessageID("ID:shop-host-39147-1798761600000-1:1:1:1:" + n);
    message.setCorrelationId(correlationIdOf(n));
    message.setGroupID("order-" + n);
    message.setStringProperty("region", "north");
    Origin origin = Origin.of(new ActiveMqMessage(message), "orders");
    origin.id(); // A feed works it out with or without a history.
    return origin;
  }

  private static String correlationIdOf(int n) {
    Random of = new Random(n);
    return new UUID(of.nextLong(), of.nextLong()).toString();
  }

  private void deliver(Origin origin) {
    String key = origin.message().group();
    var run = history.listener().runBegan(plan, origin, new MessageKeys(key, key, null));
    run.attemptBegan(TARGET)
        .ended(new DeliveryListener.Result(random.nextInt(50_000_000), 200, null, ""));
    run.delivered();
    run.ended();
  }

  private void lookUp() {
    Table.start("Look-up", "First ms", "Median ms", "Slowest ms", "Mean CPU ms");
    time("A key", 1, n -> find("order-" + n, null, null, null));
    time("A correlation id", 1, n -> find(null, correlationIdOf(n), null, null));
    time("SEARCH for a whole key", 1, n -> find(null, null, null, "order-" + n));
    time("A key that no message has", 0, n -> find("other-" + n, null, null, null));
    time("The latest 50 of a feed", Math.min(50, count), n -> find(null, null, "orders", null));
    time("SEARCH for a part that none has, one page", 0, n -> find(null, null, null, "no such"));
  }

  private Page find(String key, String correlationId, String feed, String search) {
    return history.find(
        new Query(key, correlationId, feed, search, 0, Long.MAX_VALUE, false, null, 50));
  }

  private void time(String name, int expected, IntFunction<Page> lookUp) {
    double[] millis = new double[LOOK_UPS];
    long cpu = THREADS.getCurrentThreadCpuTime();
    for (int i = 0; i < millis.length; i++) {
      int n = random.nextInt(count);
      long began = System.nanoTime();
      int found = lookUp.apply(n).entries().size();
      millis[i] = (System.nanoTime() - began) / 1e6;
      if (found != expected) {
        throw new IllegalStateException(name + " found " + found + " messages for " + n);
      }
    }
    Table.row(
        "%s | %.1f | %.1f | %.1f | %.1f",
        name,
        millis[0],
        Table.median(Arrays.stream(millis)),
        Arrays.stream(millis).max().orElseThrow(),
        (THREADS.getCurrentThreadCpuTime() - cpu) / 1e6 / LOOK_UPS);
  }
}
