package dev.triage.simulation;

import java.util.EnumMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** The totals of histories with consecutive seeds. */
final class Batch {
  private final NavigableMap<Long, String> failures = new TreeMap<>();
  private final Map<Hazard, Integer> hazards = new EnumMap<>(Hazard.class);
  private long messages;
  private long calls;

  /** Histories share nothing, so {@code parallel} changes no result. Needs a {@link LogCapture}. */
  static Batch run(long firstSeed, int histories, boolean parallel) {
    Batch batch = new Batch();
    LongStream seeds = LongStream.range(0, histories).map(n -> firstSeed + n);
    (parallel ? seeds.parallel() : seeds).mapToObj(Simulation::run).forEach(batch::add);
    return batch;
  }

  private synchronized void add(Simulation.Result result) {
    if (!result.breaches().isEmpty()) {
      failures.put(result.seed(), result.breaches().get(0));
    }
    result.hazards().forEach(hazard -> hazards.merge(hazard, 1, Integer::sum));
    messages += result.messages();
    calls += result.calls();
  }

  /** The first breach of each history that failed, by seed. */
  NavigableMap<Long, String> failures() {
    return failures;
  }

  /** How many histories had each. */
  Map<Hazard, Integer> hazards() {
    return hazards;
  }

  long messages() {
    return messages;
  }

  long calls() {
    return calls;
  }
}
