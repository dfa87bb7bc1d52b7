package dev.triage.bench;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The benchmarks. Tables go to standard output as Markdown, and progress to standard error. */
@Command(name = "bench", mixinStandardHelpOptions = true, showDefaultValues = true)
public final class Bench implements Callable<Integer> {
  enum Workload {
    ACCEPTED,
    UNSAFE,
    FLAKY,
    KEYED,
    LATENCY,
    REJECTED,
    EMBEDDED,
    SLOW_DISK,
    ARTEMIS,
    COLD,
    START,
    OUTAGE,
    UNKNOWN,
    TENANTS,
    ISOLATION,
    BACKLOG,
    LARGE,
    GROWTH,
    HISTORY
  }

  @Parameters(
      paramLabel = "WORKLOAD",
      description = "Any of ${COMPLETION-CANDIDATES}.",
      defaultValue = "accepted,unsafe,flaky,keyed,latency,rejected,embedded,start",
      split = ",")
  List<Workload> workloads;

  @Option(names = "--scale", description = "Multiplies every number of messages.")
  double scale = 1;

  @Option(names = "--runs", description = "The median of this many is reported.")
  int runs = 3;

  @Option(names = "--only", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
  Set<Rival> rivals = EnumSet.complementOf(EnumSet.of(Rival.NO_HISTORY));

  @Option(names = "--ledger", description = "The JDBC URL of an empty database, for history.")
  String ledger;

  @Option(
      names = "--jvm",
      description = "An option for each measured JVM, in which {name} is its name in --only.")
  List<String> jvm = new ArrayList<>();

  int scaled(int messages) {
    return Math.max(1, (int) Math.round(messages * scale));
  }

  List<String> jvmOf(Rival rival) {
    List<String> options = new ArrayList<>(List.of("-Xmx512m", "-XX:+ExitOnOutOfMemoryError"));
    options.addAll(givenJvmOf(rival));
    return options;
  }

  List<String> givenJvmOf(Rival rival) {
    return jvm.stream().map(option -> option.replace("{name}", rival.id())).toList();
  }

  @Override
  public Integer call() throws Exception {
    Path parent = Files.createDirectories(Path.of("target", "bench").toAbsolutePath());
    Path folder = Files.createTempDirectory(parent, "run-");
    System.err.println("Logs are in " + folder + ", and stay there if this fails.");
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    System.out.printf(
        "%d cores, %d GB, %s %s, Java %s. Scale %s, median of %d.%n",
        system.getAvailableProcessors(),
        Math.round(system.getTotalMemorySize() / (double) (1 << 30)),
        system.getName(),
        system.getArch(),
        System.getProperty("java.version"),
        scale,
        runs);
    Comparison.run(this, folder.resolve("comparison"));
    if (workloads.contains(Workload.START)) {
      StartUp.run(this, folder.resolve("start"));
    }
    if (workloads.contains(Workload.OUTAGE)) {
      Outage.run(this, folder.resolve("outage"));
    }
    if (workloads.contains(Workload.UNKNOWN)) {
      UnknownOutcomes.run(this, folder.resolve("unknown"));
    }
    if (workloads.contains(Workload.TENANTS)) {
      Tenants.run(this, folder.resolve("tenants"));
    }
    if (workloads.contains(Workload.ISOLATION)) {
      Isolation.run(this, folder.resolve("isolation"));
    }
    if (workloads.contains(Workload.HISTORY)) {
      HistoryBench.run(this, folder.resolve("history"));
    }
    Backlogs.run(this, folder.resolve("backlogs"));
    FileSystemUtils.deleteRecursively(folder);
    return 0;
  }

  static void logWarningsOnly() {
    ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.WARN);
  }

  public static void main(String[] arguments) {
    logWarningsOnly();
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }
}
