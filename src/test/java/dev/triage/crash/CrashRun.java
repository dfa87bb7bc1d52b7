package dev.triage.crash;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.History.Letter;
import dev.triage.crash.History.Sent;
import dev.triage.crash.History.Terms;
import dev.triage.testing.Queues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.springframework.util.FileSystemUtils;

/** Plays a scenario against the packaged app, and fails if any guarantee was broken. */
final class CrashRun {
  private static final List<String> SECRETS =
      List.of(Partners.TOKEN, Deployment.BROKER_PASSWORD, Webhook.SECRET, Workload.SENDERS_SECRET);

  private final Scenario scenario;
  private final Terms terms;
  private final Workload workload;
  private final Recorder recorder = new Recorder();
  private final Path folder;
  private Operator operator;

  private CrashRun(Scenario scenario, Path folder) {
    this.scenario = scenario;
    this.terms = new Terms(scenario.instances(), 4, 16, 10, 4000, 10_000, SECRETS);
    this.workload = new Workload(scenario.seed(), scenario.keys());
    this.folder = folder;
  }

  /** A run that fails leaves its logs, stores and history under {@code target/crash}. */
  static History play(Scenario scenario) throws Exception {
    Path runs = Files.createDirectories(Path.of("target", "crash").toAbsolutePath());
    Path folder = Files.createTempDirectory(runs, "seed-" + scenario.seed() + "-");
    String name = scenario + ", in " + folder;
    System.out.println(name);
    CrashRun run = new CrashRun(scenario, folder);
    try {
      History history = run.record();
      System.out.println(summary(history));
      Coverage coverage = new Coverage(scenario, history, run.recorder, run.operator);
      coverage.lines().forEach(System.out::println);
      List<String> breaches = Checker.breaches(history);
      if (scenario.has(Feature.HOLDS)) {
        new HoldsAreKept(run.operator.givenUpAt())
            .check(history, text -> breaches.add("G5: " + text));
      }
      Files.write(folder.resolve("breaches.txt"), breaches);
      assertThat(breaches.stream().limit(20)).as("of %d breaches", breaches.size()).isEmpty();
      assertThat(history.letters().size())
          .as("dead letters")
          .isBetween(1, history.sent().size() / 10);
      assertThat(coverage.gaps()).as("features of which a part never happened").isEmpty();
      FileSystemUtils.deleteRecursively(folder);
      return history;
    } catch (Exception | AssertionError e) {
      run.saveHistory();
      throw new AssertionError(name + ": " + e.getMessage(), e);
    }
  }

  private History record() throws Exception {
    try (Partners partners = new Partners(workload, recorder, scenario.has(Feature.VERIFY));
        Webhook webhook = new Webhook(recorder);
        Deployment deployment =
            new Deployment(new Routes(scenario, terms, partners, folder, webhook.url()))) {
      deployment.start(folder);
      try (Queues reading = deployment.queues("")) {
        Aftermath aftermath = new Aftermath(deployment, workload, reading);
        operator = new Operator(deployment, aftermath, recorder);
        Faults faults;
        try (Queues queues = deployment.queues("");
            Sender sender = new Sender(workload, recorder, queues, scenario)) {
          faults = new Faults(deployment, recorder, sender, webhook, aftermath, operator);
          drive(deployment, sender, faults);
        }
        return conclude(aftermath, faults, webhook);
      }
    }
  }

  private void drive(Deployment deployment, Sender sender, Faults faults) throws Exception {
    sender.quota(Workload.OPENING);
    Wait.until(
        "the stuck messages",
        () -> recorder.since(0, c -> c.outcome() == Outcome.PUT_OFF).size() >= 2 * Workload.STUCK);
    // A kill may add an attempt that is not yet saved, and no checker allows that for these.
    Wait.until(
        "their attempts in the ledger",
        () -> {
          String ledger = LedgerFaults.dump(deployment);
          return recorder.since(0, c -> c.outcome() == Outcome.PUT_OFF).stream()
              .allMatch(call -> ledger.contains("no " + call.id() + " for"));
        });
    assertThat(workload.bytesStuckOn(Feed.ORDERS))
        .as("queued at each restart")
        .isGreaterThan(8 << 20);
    if (deployment.archives()) {
      faults.archiveClasses();
    }
    faults.awaitFlow();
    int count = scenario.faults().size();
    for (int i = 0; i < count; i++) {
      if (scenario.has(Feature.HOLDS) && recorder.backlog() > Sender.MOST_BACKLOG / 3) {
        operator.endHolds(faults.ownerOfPrices());
      }
      int quota = (int) ((long) scenario.messages() * (i + 1) / count);
      sender.quota(quota);
      Fault fault = scenario.faults().get(i);
      System.out.printf(
          "%6.1f s  fault %d of %d: %s, at %d messages%n",
          recorder.now() / 1000.0, i + 1, count, fault, recorder.confirmed());
      faults.inject(fault);
      Wait.until("the sender", () -> recorder.confirmed() >= quota);
    }
    System.out.printf("%6.1f s  %s%n", recorder.now() / 1000.0, faults.loadAtStrikes());
  }

  private History conclude(Aftermath aftermath, Faults faults, Webhook webhook) throws Exception {
    // Running out of patience is no verdict. The checkers say what is missing.
    try {
      Wait.until(
          "quiet",
          () -> {
            if (!recorder.since(recorder.now() - 500, call -> true).isEmpty()) {
              return false;
            }
            boolean drained = aftermath.queued().stream().allMatch(workload::staysQueued);
            if (!drained && scenario.has(Feature.HOLDS)) {
              operator.endHolds(faults.ownerOfPrices());
            }
            return drained;
          });
    } catch (ConditionTimeoutException e) {
      System.out.println("The queues did not drain.");
    }
    List<Integer> queued = aftermath.queued();
    List<Letter> letters = aftermath.letters();
    Map<String, String> shown = aftermath.shown(webhook);
    try {
      Wait.until(
          "reminders",
          () -> {
            List<String> unheard = new ArrayList<>();
            new OperatorIsAlerted().check(history(queued, letters, webhook, shown), unheard::add);
            return unheard.stream().noneMatch(line -> line.startsWith("no "));
          });
    } catch (ConditionTimeoutException e) {
      System.out.println("Some alerts did not come.");
    }
    return history(queued, letters, webhook, shown);
  }

  private History history(
      List<Integer> queued, List<Letter> letters, Webhook webhook, Map<String, String> shown) {
    return new History(
        terms,
        recorder.allSent(),
        recorder.answeredCalls(),
        recorder.probes(),
        recorder.incidents(),
        letters,
        operator.discarded(),
        queued,
        webhook.alerts(),
        shown,
        recorder.now());
  }

  private void saveHistory() throws IOException {
    Files.write(
        folder.resolve("history.txt"),
        Stream.of(recorder.incidents(), recorder.allSent(), recorder.since(0, call -> true))
            .flatMap(List::stream)
            .map(Object::toString)
            .toList());
  }

  private static String summary(History history) {
    long confirmed = history.sent().stream().filter(Sent::confirmed).count();
    long repeats =
        history.callsByStep().stream()
            .mapToLong(calls -> calls.stream().filter(c -> c.outcome() == Outcome.ACCEPTED).count())
            .map(accepted -> Math.max(0, accepted - 1))
            .sum();
    return """
        %d s: %d messages sent and %d in doubt; %d calls, of which %d were safe repeats and %d came late \
        from a thawed instance; dead letters %s, of which %d were copies; %d still queued; %d alerts"""
        .formatted(
            history.end() / 1000,
            confirmed,
            history.sent().size() - confirmed,
            history.calls().size(),
            repeats,
            OrderHolds.lateCalls(history).size(),
            history.letters().stream()
                .collect(groupingBy(Letter::reason, TreeMap::new, counting())),
            history.letters().size()
                - history.letters().stream().map(Letter::id).distinct().count(),
            history.queued().size(),
            history.alerts().size());
  }
}
