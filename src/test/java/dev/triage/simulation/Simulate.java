package dev.triage.simulation;

import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs many simulated histories. See docs/testing.md. */
@Command(name = "bench simulate", mixinStandardHelpOptions = true, showDefaultValues = true)
public final class Simulate implements Callable<Integer> {
  @Option(names = "--seed", description = "That of the first history. The others count up from it.")
  long seed = 1;

  @Option(names = "--histories")
  int histories = 100_000;

  @Option(names = "--trace", description = "Prints the first history's trace, even if it passes.")
  boolean trace;

  @Override
  public Integer call() {
    if (histories < 1) {
      System.err.println("--histories must be 1 or more.");
      return 2;
    }
    long began = System.nanoTime();
    Batch batch;
    try (LogCapture unused = new LogCapture()) {
      batch = Batch.run(seed, histories, true);
      if (!batch.failures().isEmpty()) {
        System.out.println(Simulation.run(batch.failures().firstKey()).report());
      } else if (trace) {
        System.out.println(Simulation.run(seed).trace());
      }
    }
    batch.failures().entrySet().stream()
        .skip(1)
        .limit(20)
        .forEach(
            other ->
                System.out.printf(
                    "Seed %d failed too: %.160s%n", other.getKey(), other.getValue()));
    for (Map.Entry<Hazard, Integer> hazard : batch.hazards().entrySet()) {
      System.out.printf("%,9d histories had: %s%n", hazard.getValue(), hazard.getKey());
    }
    System.out.printf(
        "%,d histories with %,d messages and %,d calls took %d s, and %,d failed.%n",
        histories,
        batch.messages(),
        batch.calls(),
        (System.nanoTime() - began) / EventLoop.SECOND,
        batch.failures().size());
    return batch.failures().isEmpty() ? 0 : 1;
  }

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Simulate()).execute(arguments));
  }
}
