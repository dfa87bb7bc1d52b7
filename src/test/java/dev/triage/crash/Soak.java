package dev.triage.crash;

import dev.triage.crash.Scenario.BrokerKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** A crash run of any size, from the command line. */
@Command(name = "soak", mixinStandardHelpOptions = true, showDefaultValues = true)
public final class Soak implements Callable<Integer> {
  @Option(names = "--seed")
  long seed = 1;

  @Option(names = "--faults")
  int faults = 250;

  @Option(names = "--messages", description = "The least to send. Each fault brings some more.")
  int messages = 0;

  @Option(names = "--keys")
  int keys = 5000;

  @Option(names = "--broker", description = "${COMPLETION-CANDIDATES}")
  BrokerKind broker = BrokerKind.DEFAULT;

  @Option(names = "--instances", description = "More than one need PostgreSQL.")
  int instances = 1;

  @Option(names = "--only", split = ",", description = "${COMPLETION-CANDIDATES}")
  List<Fault> only;

  @Option(names = "--with", split = ",", description = "${COMPLETION-CANDIDATES}")
  List<Feature> features = new ArrayList<>();

  @Override
  public Integer call() throws Exception {
    List<Fault> possible = Scenario.possible(broker, instances, features.toArray(Feature[]::new));
    if ((instances > 1 && broker == BrokerKind.EMBEDDED)
        || (only != null && !possible.containsAll(only))) {
      System.err.println("Those faults or instances need another --broker, or more in --with.");
      return 2;
    }
    List<Fault> order = Scenario.shuffled(seed, only == null ? possible : only, faults);
    try {
      CrashRun.play(
          new Scenario(seed, broker, instances, messages, keys, order, Set.copyOf(features)));
    } catch (AssertionError e) {
      e.printStackTrace();
      return 1;
    }
    System.out.println("No guarantee was breached.");
    return 0;
  }

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Soak()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }
}
