package dev.triage.bench;

import static dev.triage.bench.Rival.BARE;
import static dev.triage.bench.Rival.NO_HISTORY;
import static dev.triage.bench.Rival.STOCK;
import static dev.triage.bench.Rival.TRIAGE;

import dev.triage.bench.Arena.Result;
import dev.triage.bench.Batch.Shape;
import dev.triage.bench.Bench.Workload;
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

  private static final int WARM_UP_SECONDS = 40;
  private static final int PER_SECOND = 500;
  private static final String WITHOUT = "Triage, history off";
  private static final String SPREAD = "stock Camel, " + StockCamel.CONNECTIONS + " connections";

  private final Bench bench;
  private final Map<Workload, Map<Entry, List<Result>>> results = new LinkedHashMap<>();

  private Comparison(Bench bench) {
    this.bench = bench;
  }

  static void run(Bench bench, Path folder) throws Exception {
    Comparison comparison = new Comparison(bench);
    List<Workload> chosen =
        bench.workloads.stream().filter(w -> !comparison.entries(w).isEmpty()).toList();
    if (chosen.isEmpty()) {
      return;
    }
    try (Arena arena = new Arena(bench, folder)) {
      for (Workload workload : chosen) {
        comparison.measure(arena, workload);
      }
    } finally {
      comparison.printRates();
      comparison.printLatency();
    }
  }

  private List<Entry> entries(Workload workload) {
    Shape plain = Shape.plain(bench.scaled(50_000));
    Shape fewer = Shape.plain(bench.scaled(30_000));
    Shape keyed = new Shape(plain.count(), 1024, 1000, 0, false);
    Shape paced = Shape.plain(bench.scaled(10 * PER_SECOND));
    List<Entry> all =
        switch (workload) {
          case ACCEPTED ->
              List.of(
                  new Entry("Triage", TRIAGE, "triage", plain),
                  new Entry(WITHOUT, NO_HISTORY, "no_history", plain),
                  new Entry("stock Camel", STOCK, "stock", plain),
                  new Entry(SPREAD, STOCK, "stock.spread", plain),
                  new Entry("bare loop", BARE, "bare", plain));
          case LATENCY ->
              List.of(
                  new Entry("Triage", TRIAGE, "triage", paced),
                  new Entry(WITHOUT, NO_HISTORY, "no_history", paced),
                  new Entry("stock Camel", STOCK, "stock", paced));
          case UNSAFE ->
              List.of(
                  new Entry("Triage", TRIAGE, "triage.unsafe", fewer),
                  new Entry(WITHOUT, NO_HISTORY, "no_history.unsafe", fewer),
                  new Entry("stock Camel", STOCK, "stock", fewer));
          // Stock Camel's rate here is set by its sleeps, so fewer messages show the same one.
          case FLAKY ->
              List.of(
                  new Entry("Triage", TRIAGE, "triage", slow(40_000, true)),
                  new Entry("stock Camel", STOCK, "stock.flaky", slow(2_000, true)),
                  new Entry("Triage, no failures", TRIAGE, "triage", slow(40_000, false)));
          case KEYED ->
              List.of(
                  new Entry("Triage", TRIAGE, "triage.keyed", keyed),
                  new Entry(WITHOUT, NO_HISTORY, "no_history.keyed", keyed),
                  new Entry("Triage, unordered", TRIAGE, "triage", keyed));
          default -> List.of();
        };
    return all.stream().filter(entry -> bench.rivals.contains(entry.rival)).toList();
  }

  private Shape slow(int count, boolean flaky) {
    return new Shape(bench.scaled(count), 1024, 0, 5, flaky);
  }

  private void measure(Arena arena, Workload workload) throws Exception {
    Map<Entry, List<Result>> ofEntry = new LinkedHashMap<>();
    for (Entry entry : entries(workload)) {
      ofEntry.put(entry, new ArrayList<>());
      if (arena.enter(entry.rival)) {
        warmUp(arena, entry.rival);
      }
      // A new workload takes paths that are not compiled yet. Stock Camel's sleeps need no warming.
      if (!entry.shape.flaky() || entry.rival == TRIAGE) {
        runOnce(arena, workload, entry);
      }
    }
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
    Shape shape = Shape.plain(bench.scaled(50_000));
    for (double seconds = 0; seconds < WARM_UP_SECONDS * bench.scale; ) {
      double rate = arena.drain(rival, rival.id(), shape).rate();
      System.err.printf("Warming up %s: %.0f/s%n", rival.id(), rate);
      seconds += shape.count() / rate;
    }
  }

  private static Result runOnce(Arena arena, Workload workload, Entry entry) throws Exception {
    return workload == Workload.LATENCY
        ? arena.pace(entry.rival, entry.queue, entry.shape, PER_SECOND)
        : arena.drain(entry.rival, entry.queue, entry.shape);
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
