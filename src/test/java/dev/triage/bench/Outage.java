package dev.triage.bench;

import dev.triage.bench.Batch.Shape;
import dev.triage.testing.Answer;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.Awaitility;

/** A partner answers 503 for 30 s with a backlog waiting, under default settings. */
final class Outage {
  private static final int DEFAULT_CONCURRENCY = 16;

  private Outage() {}

  static void run(Bench bench, Path folder) throws Exception {
    // Replies take long enough for calls to overlap, so that the partner can see how many do.
    Batch batch = new Batch(new Shape(bench.scaled(5000), 1024, 0, 20));
    try (Partner partner = Partner.start();
        TriageProcess triage = new TriageProcess(folder).jvm(bench.jvmOf(Rival.TRIAGE));
        Queues queues = new Queues(triage.brokerUrl())) {
      partner.answer(call -> Answer.status(503));
      triage.write("bench.camel.yaml", Arena.route("orders", partner.url()));
      triage.write("triage.yaml", Backlogs.policy(partner, DEFAULT_CONCURRENCY));
      triage.start().awaitReady();
      queues.sendAll("orders", batch.count(), batch::message);
      Thread.sleep(30_000);

      int calls = partner.calls().size();
      long back = System.nanoTime();
      partner.answer(batch::answer);
      Awaitility.await("full concurrency")
          .pollInterval(Duration.ofMillis(2))
          .atMost(Duration.ofMinutes(2))
          .until(() -> partner.atOnce() >= DEFAULT_CONCURRENCY);
      double seconds = (System.nanoTime() - back) / 1e9;
      batch.awaitAll();

      Table.start(
          "Queued",
          "Calls in a 30 s outage",
          "Then to full concurrency, s",
          "Delivered",
          "Dead letters");
      Table.row(
          "%,d | %d | %.1f | %,d | %d",
          batch.count(),
          calls,
          seconds,
          batch.count() - batch.missing(),
          queues.peek("DLQ.orders").size());
    }
  }
}
