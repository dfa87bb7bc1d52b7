package dev.triage.bench;

import static dev.triage.bench.Rival.BARE;
import static dev.triage.bench.Rival.EMBEDDED;
import static dev.triage.bench.Rival.NO_HISTORY;
import static dev.triage.bench.Rival.STOCK;
import static dev.triage.bench.Rival.TRIAGE;

import dev.triage.bench.Arena.Result;
import dev.triage.bench.Batch.Answers;
import dev.triage.bench.Batch.Shape;
import dev.triage.bench.Bench.Workload;
import dev.triage.bench.BenchBroker.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The workloads that set Triage beside a baseline. Each one's first entry is the one judged. */
final class Comparison {
  private record Entry(String name, Rival rival, String queue, Shape shape) {}

  private static final int WARM_UP_SECONDS = 30;
  private static final int PER_SECOND = 500;
  private static final String WITHOUT = "Triage, history off";
  private static final String SPREAD = "stock Camel, " + StockCamel.CONNECTIONS + " connections";

  /** These have a broker and processes of their own. */
  private static final Map<Workload, Kind> ALONE =
      Map.of(
          Workload.SLOW_DISK,
          Kind.SLOW_DISK,
          Workload.ARTEMIS,
          Kind.ARTEMIS,
          Workload.COLD,
          Kind.CLASSIC);

  private final Bench bench;
  private final Map<Workload, Map<Entry, List<Result>>> results = new LinkedHashMap<>();

  private Comparison(Bench bench) {
    this.bench = bench;
  }

  static void run(Bench bench, Path folder) throws Exception {
    Comparison comparison = new Comparison(bench);
    List<Workload> chosen =
        bench.workloads.stream().filter(w -> !comparison.entries(w).isEmpty()).toList();
    List<Workload> together = chosen.stream().filter(w -> !ALONE.containsKey(w)).toList();
    try {
      if (!together.isEmpty()) {
        comparison.measure(together, folder, Kind.CLASSIC);
      }
      for (Workload workload : chosen) {
        if (ALONE.containsKey(workload)) {
          comparison.measure(
              List.of(workload), folder.resolve(name(workload)), ALONE.get(workload));
        }
      }
    } finally {
      comparison.printRates();
      comparison.printLatency();
    }
  }

  private List<Entry> entries(Workload workload) {
    Shape plain = Shape.plain(bench.scaled(50_000));
    Shape fewer = Shape.plain(bench.scaled(30_000));
    Shape keyed = new Shape(plain.count(), 1024, 1000, 0);
    Shape paced = Shape.plain(bench.scaled(10 * PER_SECOND));
    Shape rejected = new Shape(bench.scaled(15_000), 1024, 0, 0, Answers.REJECTED);
    List<Entry> all =
        switch (workload) {
          case ACCEPTED ->
              besideStock(
                  plain,
                  new Entry("Triage", TRIAGE, "triage", plain),
                  new Entry(WITHOUT, NO_HISTORY, "no_history", plain),
                  new Entry("bare loop", BARE, "bare", plain));
          case LATENCY ->
              List.of(
                  new Entry("Triage", TRIAGE, "triage", paced),
                  new Entry(WITHOUT, NO_HISTORY, "no_history", paced),
                  new Entry("stock Camel", STOCK, "stock", paced));
          case UNSAFE ->
              besideStock(
                  fewer,
                  new Entry("Triage", TRIAGE, "triage.unsafe", fewer),
                  new Entry(WITHOUT, NO_HISTORY, "no_history.unsafe", fewer));
          // Stock Camel's rate here is set by its sleeps, so fewer messages show the same one.
          case FLAKY ->
              List.of(
                  new Entry("Triage", TRIAGE, "triage", slow(40_000, Answers.FLAKY)),
                  new Entry("stock Camel", STOCK, "stock.flaky", slow(2_000, Answers.FLAKY)),
                  new Entry(
                      "Triage, no failures", TRIAGE, "triage", slow(40_000, Answers.ACCEPTED)));
          case KEYED ->
              List.of(
                  new Entry("Triage", TRIAGE, "triage.keyed", keyed),
                  new Entry(WITHOUT, NO_HISTORY, "no_history.keyed", keyed),
                  new Entry("Triage, unordered", TRIAGE, "triage", keyed));
          case REJECTED -> besideStock(rejected, new Entry("Triage", TRIAGE, "triage", rejected));
          case EMBEDDED ->
              List.of(
                  new Entry("Triage, embedded broker", EMBEDDED, "embedded", plain),
                  new Entry("Triage", TRIAGE, "triage", plain));
          case SLOW_DISK ->
              besideStock(
                  Shape.plain(bench.scaled(3_000)),
                  new Entry("Triage, not idempotent", TRIAGE, "triage.unsafe", fewer));
          case ARTEMIS ->
              besideStock(
                  Shape.plain(bench.scaled(15_000)), new Entry("Triage", TRIAGE, "triage", fewer));
          case COLD -> {
            Shape first = Shape.plain(bench.scaled(90_000));
            yield besideStock(first, new Entry("Triage", TRIAGE, "triage", first));
          }
          default -> List.of();
        };
    return all.stream().filter(entry -> bench.rivals.contains(entry.rival)).toList();
  }

  /** These entries, and then each set-up of stock Camel. */
  private static List<Entry> besideStock(Shape shape, Entry... first) {
    List<Entry> all = new ArrayList<>(List.of(first));
    all.add(new Entry("stock Camel", STOCK, "stock", shape));
    all.add(new Entry(SPREAD, STOCK, "stock.spread", shape));
    all.add(new Entry("stock Camel, no transactions", STOCK, "stock.acknowledged", shape));
    return all;
  }

  private Shape slow(int count, Answers answers) {
    return new Shape(bench.scaled(count), 1024, 0, 5, answers);
  }

  private void measure(List<Workload> workloads, Path folder, Kind broker) throws Exception {
    try (Arena arena = new Arena(bench, folder, broker)) {
      for (Workload workload : workloads) {
        prepare(arena, workload);
        measure(arena, workload);
      }
    }
  }

  private void prepare(Arena arena, Workload workload) throws Exception {
    if (workload == Workload.COLD) {
      runOnce(arena, workload, entries(workload).get(0)); // For the broker and the partner.
      return;
    }
    for (Entry entry : entries(workload)) {
      if (arena.enter(entry.rival)) {
        warmUp(arena, entry.rival);
      }
      // A new workload takes paths that are not compiled yet. Stock Camel's sleeps need no warming.
      if (entry.shape.answers() != Answers.FLAKY || entry.rival == TRIAGE) {
        runOnce(arena, workload, entry);
      }
    }
  }

  private void measure(Arena arena, Workload workload) throws Exception {
    Map<Entry, List<Result>> ofEntry = new LinkedHashMap<>();
    entries(workload).forEach(entry -> ofEntry.put(entry, new ArrayList<>()));
    for (int run = 1; run <= bench.runs; run++) {
      for (Entry entry : ofEntry.keySet()) {
        Result result = runOnce(arena, workload, entry);
        ofEntry.get(entry).add(result);
        System.err.printf(
            "%s, run %d, %s: %.0f/s%n", name(workload), run, entry.name, result.rate());
      }
    }
    results.put(workload, ofEntry);
  }

  /** By time, because the compiler gets its share of two busy cores by time and not by messages. */
  private void warmUp(Arena arena, Rival rival) throws Exception {
    Shape shape = Shape.plain(bench.scaled(30_000));
    String queue = rival == STOCK ? "stock.acknowledged" : rival.id();
    for (double seconds = 0; seconds < WARM_UP_SECONDS * bench.scale; ) {
      double rate = arena.drain(rival, queue, shape).rate();
      System.err.printf("Warming up %s: %.0f/s%n", rival.id(), rate);
      seconds += shape.count() / rate;
    }
  }

  private static Result runOnce(Arena arena, Workload workload, Entry entry) throws Exception {
    return switch (workload) {
      case LATENCY -> arena.pace(entry.rival, entry.queue, entry.shape, PER_SECOND);
      case COLD -> arena.launch(entry.rival, entry.queue, entry.shape);
      default -> arena.drain(entry.rival, entry.queue, entry.shape);
    };
  }

  private void printRates() {
    if (results.keySet().stream().allMatch(workload -> workload == Workload.LATENCY)) {
      return;
    }
    Table.start(
        "Workload",
        "Program",
        "Messages",
        "Healthy a second",
        "Range",
        "First row ÷ this",
        "Calls a second",
        "CPU µs each",
        "Broker and partner µs",
        "Peak MB");
    results.forEach(
        (workload, ofEntry) -> {
          if (workload != Workload.LATENCY) {
            double first = median(ofEntry.values().iterator().next(), Result::rate);
            ofEntry.forEach((entry, runs) -> printRate(workload, entry, runs, first));
          }
        });
  }

  private static void printRate(Workload workload, Entry entry, List<Result> runs, double first) {
    var rates = runs.stream().mapToDouble(Result::rate).summaryStatistics();
    Table.row(
        "%s | %s | %,d | %,.0f | %,.0f–%,.0f | %.2f | %,.0f | %,.0f | %,.0f | %.0f",
        name(workload),
        entry.name,
        entry.shape.count(),
        median(runs, Result::rate),
        rates.getMin(),
        rates.getMax(),
        first / median(runs, Result::rate),
        median(runs, Result::callRate),
        median(runs, Result::cpu),
        median(runs, Result::otherCpu),
        runs.get(runs.size() - 1).megabytes());
  }

  private void printLatency() {
    if (!results.containsKey(Workload.LATENCY)) {
      return;
    }
    Table.start(
        "Queue to partner at " + PER_SECOND + " a second",
        "p50 ms",
        "p99 ms",
        "Its range",
        "Most ms",
        "CPU µs each");
    results
        .get(Workload.LATENCY)
        .forEach(
            (entry, runs) ->
                Table.row(
                    "%s | %.2f | %.2f | %.2f–%.2f | %.1f | %,.0f",
                    entry.name,
                    median(runs, run -> percentile(run, 0.5)),
                    median(runs, run -> percentile(run, 0.99)),
                    runs.stream().mapToDouble(run -> percentile(run, 0.99)).min().orElseThrow(),
                    runs.stream().mapToDouble(run -> percentile(run, 0.99)).max().orElseThrow(),
                    median(runs, run -> percentile(run, 1)),
                    median(runs, Result::cpu)));
  }

  private static double percentile(Result run, double share) {
    return run.millis().get((int) Math.ceil(share * run.millis().size()) - 1);
  }

  private static double median(List<Result> runs, ToDoubleFunction<Result> figure) {
    return Table.median(runs.stream().mapToDouble(figure));
  }

  private static String name(Workload workload) {
    return workload.name().toLowerCase(Locale.ROOT);
  }
}
