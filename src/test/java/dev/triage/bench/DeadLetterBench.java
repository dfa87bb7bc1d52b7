package dev.triage.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.triage.testing.Answer;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Child;
import dev.triage.testing.DeadLetters;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.springframework.util.FileSystemUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * A deep dead-letter queue is worked through the API and the commands. Triage has a 256 MB heap and
 * exits if that runs out. A wrong count ends the run.
 */
@Command(name = "bench dlq", mixinStandardHelpOptions = true, showDefaultValues = true)
public final class DeadLetterBench implements Callable<Integer> {
  enum Kind {
    EMBEDDED,
    DEFAULT,
    DEBIAN,
    ARTEMIS
  }

  private static final String QUEUE = "DLQ.orders";
  private static final ObjectMapper JSON = new ObjectMapper();

  @Option(names = "--letters", description = "How many, of 1 KB each.")
  int letters = 100_000;

  @Option(names = "--broker", description = "One of ${COMPLETION-CANDIDATES}.")
  Kind kind = Kind.EMBEDDED;

  @Option(names = "--no-replay-all", description = "Leave out the last and longest step.")
  boolean noReplayAll;

  private final BitSet accepted = new BitSet();
  private final AtomicInteger acceptances = new AtomicInteger();
  private TriageProcess triage;

  @Override
  public Integer call() throws Exception {
    Path parent = Files.createDirectories(Path.of("target", "bench").toAbsolutePath());
    Path folder = Files.createTempDirectory(parent, "dlq-");
    System.err.println("Logs are in " + folder + ", and stay there if this fails.");
    Path store = Files.createDirectories(folder.resolve("broker"));
    try (BrokerProcess broker =
            switch (kind) {
              case DEBIAN -> BrokerProcess.debian(store);
              case ARTEMIS -> BrokerProcess.artemis(store);
              case EMBEDDED, DEFAULT -> BrokerProcess.current(store);
            };
        Partner partner = Partner.startUnrecorded();
        TriageProcess process = new TriageProcess(folder)) {
      triage = process.jvm(List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"));
      if (kind != Kind.EMBEDDED) {
        triage.broker(broker.jvm(List.of()).start().url());
      }
      triage.write("triage.yaml", Backlogs.policy(partner, 32));
      triage.write("orders.camel.yaml", Arena.route("orders", partner.url()));
      triage.start().awaitReady();
      Table.start(
          String.format("%,d letters, %s broker", letters, kind.name().toLowerCase(Locale.ROOT)),
          "Seconds");
      fill(partner);
      rebuild();
      look();
      Table.row("Live heap, MB | %.0f", Usage.liveMegabytes(triage.handle(), folder));
      recover(partner);
      triage.terminate();
    }
    FileSystemUtils.deleteRecursively(folder);
    return 0;
  }

  /** The partner rejects one message, and the rest are copies of its dead letter. */
  private void fill(Partner partner) throws Exception {
    partner.answer(call -> Answer.status(422).body("{\"error\":\"No such product\"}"));
    try (Queues queues = queues()) {
      queues.send("orders", body(0));
      until(() -> get("/letters?size=0").path("total").asInt() == 1);
      DeadLetters.copyFirst(queues, QUEUE, letters - 1, DeadLetterBench::body);
    }
  }

  private void rebuild() throws Exception {
    triage.terminate();
    for (String suffix : List.of("", "-wal", "-shm")) {
      Files.deleteIfExists(triage.data().resolve("ledger.db" + suffix));
    }
    triage.start().awaitReady();
    time(
        "Rebuild the index after the ledger is deleted",
        () -> until(() -> !get("/letters?size=0").path("syncing").asBoolean()));
  }

  private void look() throws Exception {
    slowestOfFive("First page", "/letters", letters);
    slowestOfFive("Last page", "/letters?offset=" + (letters - 50), letters);
    slowestOfFive("Groups", "/groups", letters);
    slowestOfFive("Search", "/letters?search=order+" + (letters - 1), 1);
    assertThat(get("/groups").path("groups")).hasSize(1);
  }

  private void recover(Partner partner) throws Exception {
    partner.answer(
        call -> {
          synchronized (accepted) {
            accepted.set(Integer.parseInt(call.body().split(" ", 3)[1]));
          }
          acceptances.incrementAndGet();
          return Answer.status(200);
        });
    replayLast("Replay the last one, until it is delivered");
    triage.terminate();
    triage.start().awaitReady();
    replayLast("The same, just after a restart");

    CompletableFuture<Void> sync = CompletableFuture.runAsync(() -> command("sync"));
    await().until(() -> sync.isDone() || get("/jobs").at("/0/action").asText().equals("sync"));
    replayLast("The same, while another operator syncs");
    time("The rest of that sync", sync::join);
    if (noReplayAll) {
      return;
    }

    time("Replay all the rest, until they are delivered", () -> command("replay", "--all", "-y"));
    assertThat(acceptances).hasValue(letters);
    synchronized (accepted) {
      assertThat(accepted.cardinality()).isEqualTo(letters);
    }
    try (Queues queues = queues()) {
      assertThat(queues.peek(QUEUE)).isEmpty();
    }
  }

  private void replayLast(String what) throws Exception {
    int before = acceptances.get();
    String id = get("/letters?offset=" + (letters - 1 - before)).at("/letters/0/id").asText();
    time(what, () -> command("replay", id, "-y"));
    assertThat(acceptances).hasValue(before + 1);
  }

  private void command(String... arguments) {
    List<String> command =
        Child.java(
            Child.SHORT_LIVED, "-jar", Path.of("target", "triage.jar").toAbsolutePath().toString());
    command.add("dlq");
    command.addAll(List.of(arguments));
    command.addAll(List.of("--data", triage.data().toString()));
    Path log = triage.data().resolveSibling(arguments[0] + ".log");
    try (Child child = new Child(command, Map.of(), log)) {
      assertThat(child.awaitExit(Duration.ofMinutes(30))).as("See " + log).isZero();
    }
  }

  private void slowestOfFive(String what, String path, int total) throws IOException {
    long slowest = 0;
    for (int i = 0; i < 5; i++) {
      long began = System.nanoTime();
      assertThat(get(path).path("total").asInt()).isEqualTo(total);
      slowest = Math.max(slowest, System.nanoTime() - began);
    }
    Table.row("%s | %.2f", what, slowest / 1e9);
  }

  private Queues queues() {
    String url = triage.brokerUrl();
    return kind == Kind.ARTEMIS ? new Queues(new ActiveMQConnectionFactory(url)) : new Queues(url);
  }

  private JsonNode get(String path) throws IOException {
    return JSON.readTree(triage.get("/api/dlq" + path).body());
  }

  private static String body(int number) {
    return "order " + number + " " + "x".repeat(1000);
  }

  private static void until(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(500)).atMost(Duration.ofMinutes(30)).until(condition);
  }

  private interface Step {
    void run() throws Exception;
  }

  private static void time(String what, Step step) throws Exception {
    long began = System.nanoTime();
    step.run();
    Table.row("%s | %.1f", what, (System.nanoTime() - began) / 1e9);
  }

  public static void main(String[] arguments) {
    Bench.logWarningsOnly();
    System.exit(
        new CommandLine(new DeadLetterBench())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(arguments));
  }
}
