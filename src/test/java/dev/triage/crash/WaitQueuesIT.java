package dev.triage.crash;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.messaging.WaitQueues;
import dev.triage.testing.Answer;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Call;
import dev.triage.testing.Child;
import dev.triage.testing.Partner;
import dev.triage.testing.Postgres;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Backlogs that are larger than their feeds meet kills, takeovers and a deleted ledger. {@code
 * entries} is keyed and holds, and {@code charges} is not idempotent. The partner gets a message's
 * name, which is its key and its number within that key.
 */
@Tag("system")
class WaitQueuesIT {
  private static final List<String> FEEDS = List.of("entries", "charges");
  private static final int HEAP_MEGABYTES = 128;
  private static final int FILL_A_FEED = 400;
  private static final String PADDING = "x".repeat((HEAP_MEGABYTES << 20) / 16 / FILL_A_FEED);
  private static final int KEYS = 40;
  private static final int UNLIMITED = 1_000_000;

  private record Answered(String name, boolean accepted) {
    String key() {
      return name.substring(0, name.indexOf('-'));
    }

    int number() {
      return Integer.parseInt(name.substring(name.indexOf('-') + 1));
    }
  }

  @AutoClose private final Partner healthy = Partner.start();
  @AutoClose private final Partner troubled = Partner.start();

  /** The first holds its key from the start, and the second while the rest of its key is moved. */
  private final Set<String> rejected = ConcurrentHashMap.newKeySet();

  /** A call that gets no permit has been acted on, and has no response yet. */
  private final Semaphore responses = new Semaphore(UNLIMITED);

  private final Map<String, Integer> sentByKey = new HashMap<>();
  private final Map<String, Set<String>> sent = new HashMap<>();
  private final List<Answered> answered = new ArrayList<>();
  private Queues queues;
  private int kills;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  void onTheCurrentBroker() throws Exception {
    run(BrokerProcess.current(folder));
  }

  @Test
  void onDebiansBroker() throws Exception {
    run(BrokerProcess.debian(folder));
  }

  private void run(BrokerProcess broker) throws Exception {
    rejected.addAll(List.of("held-0", "k0-3"));
    healthy.answer(this::answer);
    troubled.answer(this::answer);
    troubled.stop();
    try (broker;
        Postgres postgres = Postgres.start();
        Queues client = new Queues(broker.start().url());
        TriageProcess first = instance("first", broker, postgres);
        TriageProcess second = instance("second", broker, postgres)) {
      queues = client;
      killWhileMoving(first);
      killWhileMoving(first);
      sendBacklog();
      first.start().awaitReady();
      second.start();
      assertThatHealthyMessagesPass(first);

      second.awaitReady();
      kill(first);
      assertThatHealthyMessagesPass(second);

      // Any sooner, and it could take back a queue on which the second had only joined it.
      first.start().awaitReady();
      killWhileDraining(second, troubled::restart);
      killWhileDraining(first, () -> {});
      postgres.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
      first.start().awaitReady();
      int behindHolds = sentByKey.get("held") - 1 + sentByKey.get("k0") - 4;
      await()
          .atMost(Wait.PATIENCE)
          .untilAsserted(
              () -> {
                JsonNode entries = first.feed("entries");
                assertThat(entries.path("holdCount").asInt()).as("%s", entries).isEqualTo(2);
                assertThat(entries.path("waitingCount").asInt())
                    .as("%s", entries)
                    .isEqualTo(behindHolds);
              });
      awaitEmpty("charges");

      rejected.clear();
      killWhileDraining(
          first, () -> first.cli("dlq", "replay", "--reason", "rejected", "--yes", "--wait", "1s"));
      first.start().awaitReady();
      awaitEmpty("entries");

      assertThat(queues.browse("ActiveMQ.DLQ")).isEmpty();
      assertThat(queues.browse("DLQ.entries")).isEmpty();
      assertThatEntriesKeptTheirOrder();
      assertThatNoChargeIsLostOrRepeated();
    }
  }

  private TriageProcess instance(String name, BrokerProcess broker, Postgres postgres) {
    String route =
        """
        - route:
            id: %1$s
            from:
              uri: jms:queue:%1$s
              steps:
                - setBody: { simple: "${header.name}" }
                - choice:
                    when:
                      - simple: "${header.healthy}"
                        steps: [{ to: "%2$s/%1$s?httpMethod=POST" }]
                    otherwise:
                      steps: [{ to: "%3$s/%1$s?httpMethod=POST" }]
        """;
    String settings =
        """
        partners:
          books: { url: "%1$s/entries", idempotent: true }
          bank: { url: "%1$s/charges", idempotent: false }
          other-books: { url: "%2$s/entries", idempotent: true }
          other-bank: { url: "%2$s/charges", idempotent: false }
        feeds:
          entries: { order: key, after-dead-letter: hold, retry: %3$s }
          charges: { order: none, retry: %3$s }
        """;
    String retry = "{ attempts: 100, first-wait: 50ms, max-wait: 500ms }";
    TriageProcess triage = new TriageProcess(folder.resolve(name));
    for (String feed : FEEDS) {
      triage.write(feed + ".camel.yaml", route.formatted(feed, healthy.url(), troubled.url()));
    }
    String heap = "-Xmx" + HEAP_MEGABYTES + "m";
    return triage
        .write("triage.yaml", settings.formatted(troubled.url(), healthy.url(), retry))
        .jvm(Stream.concat(Child.SHORT_LIVED.stream(), Stream.of(heap)).toList())
        .option("--ledger", postgres.url())
        .broker(broker.url());
  }

  private Answer answer(Call call) {
    if (call.method().equals("HEAD")) {
      return Answer.status(200);
    }
    boolean accepted = !rejected.contains(call.body());
    synchronized (answered) {
      answered.add(new Answered(call.body(), accepted));
    }
    responses.acquireUninterruptibly();
    return Answer.status(accepted ? 200 : 400);
  }

  private List<Answered> answered() {
    synchronized (answered) {
      return List.copyOf(answered);
    }
  }

  private List<String> send(String feed, int count, boolean toHealthy, IntFunction<String> keys) {
    List<String> names = new ArrayList<>();
    queues.sendAll(
        feed,
        count,
        (session, i) -> {
          String key = keys.apply(i);
          names.add(key + "-" + (sentByKey.merge(key, 1, Integer::sum) - 1));
          Message message = session.createTextMessage(PADDING);
          message.setStringProperty("name", names.get(i));
          message.setBooleanProperty("healthy", toHealthy);
          message.setStringProperty("JMSXGroupID", feed.equals("entries") ? key : null);
          return message;
        });
    sent.computeIfAbsent(feed, it -> new HashSet<>()).addAll(names);
    return names;
  }

  private void sendBacklog() {
    send("entries", FILL_A_FEED / 2, true, i -> "held");
    send("entries", FILL_A_FEED, false, i -> "k" + i % KEYS);
    send("charges", FILL_A_FEED * 3 / 2, false, i -> "charge");
  }

  private void kill(TriageProcess triage) {
    assertThat(triage.kill()).as("the exit status after SIGKILL").isEqualTo(137);
    kills++;
  }

  /** The kill comes with the first new copy, and more than a feed's worth is still to be moved. */
  private void killWhileMoving(TriageProcess triage) {
    Set<String> before = indexRecords();
    sendBacklog();
    triage.start();
    Wait.until("a move", () -> !before.containsAll(indexRecords()));
    kill(triage);
  }

  private Set<String> indexRecords() {
    Set<String> ids = new HashSet<>();
    try {
      for (Message record : queues.browse(WaitQueues.indexOf("entries"))) {
        ids.add(record.getJMSMessageID());
      }
    } catch (JMSException e) {
      throw new IllegalStateException(e);
    }
    return ids;
  }

  /**
   * Kills it with calls in flight, once it has had more responses than it keeps at closed gates.
   */
  private void killWhileDraining(TriageProcess triage, Runnable release) {
    responses.drainPermits();
    responses.release(FILL_A_FEED / 2);
    release.run();
    Wait.until(
        "a call without a response",
        () -> responses.availablePermits() == 0 && responses.hasQueuedThreads());
    Wait.until(
        "entries on the wait queues",
        () -> triage.feed("entries").path("onWaitQueues").asInt() > 0);
    kill(triage);
    responses.release(UNLIMITED);
  }

  private void assertThatHealthyMessagesPass(TriageProcess triage) {
    List<String> names = new ArrayList<>(send("entries", 10, true, i -> "fine"));
    names.addAll(send("charges", 10, true, i -> "charge"));
    Wait.until(
        "the healthy messages",
        () -> answered().stream().map(Answered::name).toList().containsAll(names));
    for (String feed : FEEDS) {
      Wait.until(
          "more on the wait queues of " + feed + " than it can hold",
          () -> triage.feed(feed).path("onWaitQueues").asInt() > FILL_A_FEED);
    }
  }

  private void awaitEmpty(String feed) {
    Shop.awaitEmpty(queues, feed, WaitQueues.indexOf(feed));
    Wait.until("empty wait queues", () -> Aftermath.onWaitQueues(queues, feed).isEmpty());
  }

  /** A kill may take a key back to an earlier message, and it must then go on from there. */
  private void assertThatEntriesKeptTheirOrder() {
    Map<String, List<Answered>> byKey = answered().stream().collect(groupingBy(Answered::key));
    assertThat(byKey.keySet()).isEqualTo(sentByKey.keySet());
    byKey.remove("charge");
    byKey.forEach(
        (key, calls) -> {
          int next = 0;
          int repeats = 0;
          for (Answered call : calls) {
            assertThat(call.number()).as("in %s", calls).isLessThanOrEqualTo(next);
            repeats += call.number() < next ? 1 : 0;
            next = call.number() + (call.accepted() ? 1 : 0);
          }
          assertThat(next).as("the end of %s", calls).isEqualTo(sentByKey.get(key));
          assertThat(repeats).as("steps back in %s", calls).isLessThanOrEqualTo(kills);
        });
  }

  private void assertThatNoChargeIsLostOrRepeated() throws JMSException {
    List<String> charged =
        answered().stream().filter(it -> it.key().equals("charge")).map(Answered::name).toList();
    assertThat(charged).doesNotHaveDuplicates();
    Set<String> unknown = new HashSet<>();
    for (Message letter : queues.peek("DLQ.charges")) {
      assertThat(letter.getStringProperty("triageReason")).isEqualTo("outcome-unknown");
      assertThat(letter.getBody(String.class)).isEqualTo(PADDING);
      unknown.add(letter.getStringProperty("name"));
    }
    System.out.printf("%d charged, %d of unknown outcome%n", charged.size(), unknown.size());
    Set<String> lost = new HashSet<>(sent.get("charges"));
    charged.forEach(lost::remove);
    lost.removeAll(unknown);
    assertThat(lost).as("lost charges").isEmpty();
    assertThat(charged.size())
        .as("charges made, since a new ledger need not doubt a copy that was never tried")
        .isGreaterThan(sent.get("charges").size() / 3);
  }
}
