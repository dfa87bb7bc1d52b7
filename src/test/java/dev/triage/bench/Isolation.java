package dev.triage.bench;

import dev.triage.bench.Batch.Shape;
import dev.triage.testing.Answer;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One tenant is down with a large backlog, and another is healthy. They share a queue and a
 * partner, and every message has an order key.
 */
final class Isolation implements AutoCloseable {
  private static final String QUEUE = "hooks";

  /** While the healthy tenant is measured, one message in so many is for the one that is down. */
  private static final int DOWN_EVERY = 50;

  private static final int WARM_UPS = 3;
  private static final Answer DOWN = Answer.status(503);

  private final Bench bench;
  private final Partner partner = Partner.startUnrecorded();
  private final BrokerProcess broker;
  private final Queues queues;
  private final TriageProcess triage;
  private final int backlogSize;
  private final int keys;
  private final int runSize;
  private final Batch backlog;
  private int backlogSent;
  private volatile Batch healthy;
  private volatile boolean down = true;

  private Isolation(Bench bench, Path folder) {
    this.bench = bench;
    backlogSize = bench.scaled(1_000_000);
    keys = backlogSize / 2;
    runSize = 100_000;
    int arriving = (WARM_UPS + bench.runs) * runSize / DOWN_EVERY;
    backlog = new Batch(new Shape(backlogSize + arriving, 1024, keys, 0));
    partner.answer(
        call -> {
          if (call.target().equals("/healthy")) {
            return healthy.answer(call);
          }
          return down ? DOWN : backlog.answer(call);
        });
    broker =
        BrokerProcess.current(folder)
            .uncachedWaitQueues()
            .jvm(List.of("-XX:+UseParallelGC"))
            .start();
    queues = new Queues(broker.url() + "?jms.useAsyncSend=true");
    triage = new TriageProcess(folder.resolve("triage")).broker(broker.url());
    triage.jvm(bench.jvmOf(Rival.TRIAGE));
    triage.write(
        "hooks.camel.yaml",
        Arena.route(QUEUE, partner.url() + "/${header.tenant}").replace("- to:", "- toD:"));
    triage.write(
        "triage.yaml",
        """
        partners:
          hooks:
            url: %s/
            tenant: ${header.tenant}
            idempotent: true
            concurrency: %d
        feeds:
          hooks: { order: key }
        """
            .formatted(partner.url(), Rival.CONCURRENCY));
  }

  static void run(Bench bench, Path folder) throws Exception {
    try (Isolation isolation = new Isolation(bench, folder)) {
      isolation.measure(folder);
    }
  }

  private void measure(Path folder) throws Exception {
    Table.start("With %,d messages for a tenant that is down".formatted(backlogSize), "Result");
    queues.sendAll(QUEUE, backlogSize, (session, n) -> nextOfBacklog(session));
    double cold = secondsFromStartToHealthy();
    Table.row("The healthy wait behind them at a cold start | %.1f s", cold);
    Table.row("Messages moved a second, start-up included | %,.0f", backlogSize / cold);
    triage.terminate();
    Table.row(
        "The same wait at a restart, once they are moved | %.1f s", secondsFromStartToHealthy());

    for (int run = 0; run < WARM_UPS; run++) {
      healthyRate(true);
    }
    double beside = medianRate(true);
    Table.row("Healthy messages a second, with more arriving | %,.0f", beside);
    Table.row("Live heap | %.0f MB", Usage.liveMegabytes(triage.handle(), folder));

    down = false;
    backlog.awaitAll();
    var times = backlog.healthy().mapToLong(backlog::acceptedAt).summaryStatistics();
    Table.row(
        "Messages a second when the tenant returns | %,.0f",
        backlog.count() * 1e9 / (times.getMax() - times.getMin()));
    Table.row(
        "Of those, out of order | %,d",
        IntStream.range(keys, backlog.count())
            .filter(n -> backlog.acceptedAt(n) < backlog.acceptedAt(n - keys))
            .count());

    double alone = medianRate(false);
    Table.row("Healthy messages a second, alone | %,.0f", alone);
    Table.row("The share of that rate that they kept | %.0f%%", 100 * beside / alone);
  }

  private double secondsFromStartToHealthy() throws InterruptedException {
    healthy = new Batch(new Shape(300, 1024, 1000, 0));
    queues.sendAll(QUEUE, healthy.count(), (session, n) -> message(session, "healthy", healthy, n));
    long start = System.nanoTime();
    triage.start();
    while (healthy.missing() > 0 && triage.handle().isAlive()) {
      Thread.sleep(50);
    }
    healthy.awaitAll();
    return (System.nanoTime() - start) / 1e9;
  }

  private double medianRate(boolean mixed) throws Exception {
    double[] rates = new double[bench.runs];
    for (int run = 0; run < rates.length; run++) {
      rates[run] = healthyRate(mixed);
    }
    return Table.median(Arrays.stream(rates));
  }

  /** Fills the queue first, as {@link Arena#drain} does. */
  private double healthyRate(boolean mixed) throws Exception {
    Batch batch = new Batch(new Shape(runSize, 1024, 1000, 0));
    healthy = batch;
    Session dam = BenchBroker.withhold(queues, QUEUE);
    int stride = DOWN_EVERY + 1;
    queues.sendAll(
        QUEUE,
        mixed ? runSize + runSize / DOWN_EVERY : runSize,
        (session, n) ->
            mixed && n % stride == 0
                ? nextOfBacklog(session)
                : message(session, "healthy", batch, mixed ? n - n / stride - 1 : n));
    long start = System.nanoTime();
    dam.close();
    batch.awaitAll();
    long end = batch.healthy().mapToLong(batch::acceptedAt).max().orElseThrow();
    System.err.printf("%,.0f healthy messages a second%n", runSize * 1e9 / (end - start));
    return runSize * 1e9 / (end - start);
  }

  private Message nextOfBacklog(Session session) throws JMSException {
    return message(session, "down", backlog, backlogSent++);
  }

  private static Message message(Session session, String tenant, Batch batch, int n)
      throws JMSException {
    Message message = batch.message(session, n);
    message.setStringProperty("tenant", tenant);
    message.setStringProperty("JMSXGroupID", tenant + message.getStringProperty("JMSXGroupID"));
    return message;
  }

  @Override
  public void close() {
    triage.terminate();
    queues.close();
    broker.close();
    partner.close();
  }
}
