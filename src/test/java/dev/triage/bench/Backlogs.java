package dev.triage.bench;

import dev.triage.bench.Batch.Shape;
import dev.triage.bench.Bench.Workload;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.Awaitility;
import org.springframework.util.FileSystemUtils;

/**
 * A backlog builds up behind a partner that refuses connections, and drains when it returns. Triage
 * and its embedded broker share one heap, and the JVM exits if that runs out.
 */
final class Backlogs {
  private record Load(int messages, int kilobytes, int keys, int feeds) {}

  private Backlogs() {}

  static void run(Bench bench, Path folder) throws Exception {
    List<Load> loads = new ArrayList<>();
    if (bench.workloads.contains(Workload.GROWTH)) {
      int usual = bench.scaled(30_000);
      loads.add(new Load(usual, 1, 1000, 3));
      loads.add(new Load(usual * 10, 1, 1000, 3));
      loads.add(new Load(usual, 1, 10_000, 3));
      loads.add(new Load(usual, 1, 1000, 30));
      loads.add(new Load(usual * 4, 1, 10_000, 30));
    }
    if (bench.workloads.contains(Workload.LARGE)) {
      loads.add(new Load(bench.scaled(1_500), 1024, 0, 3));
      loads.add(new Load(bench.scaled(200), 10 * 1024, 0, 1));
    }
    if (bench.workloads.contains(Workload.BACKLOG)) {
      loads.add(new Load(bench.scaled(1_000_000), 1, 0, 1));
    }
    if (!loads.isEmpty()) {
      Table.start(
          "Backlog",
          "KB each",
          "Keys",
          "Feeds",
          "Fill, s",
          "Live heap when full, MB",
          "Drain, s",
          "Peak MB");
    }
    for (Load load : loads) {
      measure(bench, load, folder);
      FileSystemUtils.deleteRecursively(folder);
    }
  }

  private static void measure(Bench bench, Load load, Path folder) throws Exception {
    int each = Math.max(1, load.messages / load.feeds);
    Batch batch = new Batch(new Shape(each * load.feeds, load.kilobytes * 1024, load.keys, 0));
    try (Partner partner = Partner.startUnrecorded();
        TriageProcess triage = new TriageProcess(folder).jvm(bench.jvmOf(Rival.TRIAGE));
        Queues queues = new Queues(triage.brokerUrl())) {
      partner.answer(batch::answer);
      triage.write("triage.yaml", policy(partner, Rival.CONCURRENCY));
      for (int feed = 0; feed < load.feeds; feed++) {
        triage.write(feed + ".camel.yaml", Arena.route("feed" + feed, partner.url()));
      }
      triage.start().awaitReady();
      partner.stop();

      long began = System.nanoTime();
      for (int feed = 0; feed < load.feeds; feed++) {
        int first = feed * each;
        queues.sendAll("feed" + feed, each, (session, n) -> batch.message(session, first + n));
      }
      double fill = (System.nanoTime() - began) / 1e9;
      awaitSteadyHold(triage);
      double live = Usage.liveMegabytes(triage.handle(), folder);

      partner.restart();
      batch.awaitAll();
      var accepted = batch.healthy().mapToLong(batch::acceptedAt).summaryStatistics();
      Table.row(
          "%,d | %,d | %,d | %d | %.1f | %.0f | %.1f | %.0f",
          batch.count(),
          load.kilobytes,
          load.keys,
          load.feeds,
          fill,
          live,
          (accepted.getMax() - accepted.getMin()) / 1e9,
          Usage.peakMegabytes(triage.handle()));
      triage.terminate();
    }
  }

  private static void awaitSteadyHold(TriageProcess triage) {
    List<Object> seen = new ArrayList<>(List.of("nothing yet"));
    Awaitility.await("the feeds to take all they will")
        .pollInterval(Duration.ofSeconds(1))
        .atMost(Duration.ofMinutes(2))
        .until(
            () -> {
              List<String> held = triage.status().findValuesAsText("held");
              return held.equals(seen.set(0, held));
            });
  }

  static String policy(Partner partner, int concurrency) {
    return "partners: { shop: { url: \"%s\", idempotent: true, concurrency: %d } }\n"
        .formatted(partner.url(), concurrency);
  }
}
