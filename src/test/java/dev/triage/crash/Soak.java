package dev.triage.crash;

import dev.triage.crash.Scenario.BrokerKind;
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
  int faults = 210;

  @Option(names = "--messages")
  int messages = 1_000_000;

  @Option(names = "--keys")
  int keys = 5000;

  @Option(names = "--broker", description = "${COMPLETION-CANDIDATES}")
  BrokerKind broker = BrokerKind.DEFAULT;

  @Option(names = "--instances", description = "More than one need PostgreSQL.")
  int instances = 1;

  @Option(names = "--only", split = ",", description = "${COMPLETION-CANDIDATES}")
  List<Fault> only;

  @Option(names = "--verify", description = "Gives the charges partner a verify route.")
  boolean verify;

  @Override
  public Integer call() throws Exception {
    List<Fault> possible = Scenario.possible(broker, instances);
    if ((instances > 1 && broker == BrokerKind.EMBEDDED)
        || (only != null && !possible.containsAll(only))) {
      System.err.println("That broker cannot have those faults or that many instances.");
      return 2;
    }
    List<Fault> order = Scenario.shuffled(seed, only == null ? possible : only, faults);
    try {
      CrashRun.play(new Scenario(seed, broker, instances, messages, keys, order, Set.of(), verify));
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
