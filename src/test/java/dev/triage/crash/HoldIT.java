package dev.triage.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.crash.History.Called;
import dev.triage.crash.History.Letter;
import dev.triage.crash.History.Sent;
import dev.triage.testing.Answer;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** A holding feed meets kills, a takeover by another ledger, and a deleted ledger. */
@Tag("system")
class HoldIT {
  private static final int KEYS = 8;
  private static final int MESSAGES = 400;

  /** Each key has one in each half of the messages. */
  private final Set<Integer> bad = ConcurrentHashMap.newKeySet();

  private final List<Sent> sent = new ArrayList<>();
  private final List<Called> calls = new ArrayList<>();
  private final Map<Integer, Integer> givenUpAt = new HashMap<>();

  @AutoClose private final Partner partner = Partner.start();
  @TempDir Path folder;

  @Test
  void noMessagePassesTheDeadLetterThatHoldsItsKey() throws Exception {
    IntStream.range(0, KEYS).forEach(key -> bad.addAll(List.of(80 + key, 280 + key)));
    partner.answer(call -> answer(Integer.parseInt(call.body())));
    try (BrokerProcess broker = BrokerProcess.current(folder).start();
        Queues queues = new Queues(broker.url());
        TriageProcess first = instance("first", broker);
        TriageProcess second = instance("second", broker)) {
      first.start().awaitReady();
      for (int id = 0; id < MESSAGES; id++) {
        queues.send("orders", "" + id, Map.of("JMSXGroupID", "k" + id % KEYS));
        sent.add(new Sent(id, Feed.PRICES, id % KEYS, true, 0));
        if (id == 84) {
          first.kill();
        }
      }
      awaitHolds(first.start().awaitReady(), MESSAGES - 88);

      second.start().awaitReady();
      first.kill();
      JsonNode holds = awaitHolds(second, MESSAGES - 88);
      assertThat(second.cli("status").out())
          .contains("Dead letters that hold a key of orders", holds.at("/0/id").asText());

      // The replays are still on their way when the ledger goes.
      bad.removeIf(id -> id < 88);
      assertThat(second.cli("pause", "feed:orders").exit()).isZero();
      assertThat(second.cli("dlq", "replay", "--all", "--yes", "--wait", "1s").out())
          .contains("Replayed 8");
      second.kill();
      FileSystemUtils.deleteRecursively(second.data());
      second.start().awaitReady();
      // While the first holds still stand, the number behind them passes through the one awaited.
      Wait.until(
          "the second rejection of each key",
          () ->
              history().idsWith(it -> it.outcome() == Outcome.REJECTED).cardinality() == 2 * KEYS);
      holds = awaitHolds(second, MESSAGES - 288);

      for (int i = 0; i < 2; i++) {
        givenUpAt.put(
            280 + Integer.parseInt(holds.get(i).path("key").asText().substring(1)), now());
      }
      assertThat(second.cli("dlq", "discard", holds.at("/0/id").asText(), "--yes").exit()).isZero();
      assertThat(second.cli("skip", holds.at("/1/id").asText()).exit()).isZero();
      Wait.until(
          "two holds to end", () -> second.feed("orders").path("holdCount").asInt() == KEYS - 2);
      second.kill();
      bad.clear();
      second.start().awaitReady();
      second.cli("dlq", "replay", "--all", "--yes");
      Shop.awaitEmpty(queues, "orders", "triage.holds.orders");

      assertThat(queues.peek("DLQ.orders")).as("the one that was skipped").hasSize(1);
      assertThat(breaches()).isEmpty();
      assertThat(history().idsWith(call -> call.outcome() == Outcome.ACCEPTED).cardinality())
          .isEqualTo(MESSAGES - 2);
    }
  }

  private TriageProcess instance(String name, BrokerProcess broker) {
    String policy =
        Shop.policy(partner, "attempts: 3")
            .replace("orders: { order: none", "orders: { after-dead-letter: hold");
    return Shop.in(folder.resolve(name), partner).write("triage.yaml", policy).broker(broker.url());
  }

  private static JsonNode awaitHolds(TriageProcess triage, int behind) {
    Wait.until(
        behind + " behind holds",
        () -> {
          JsonNode feed = triage.feed("orders");
          return feed.path("holdCount").asInt() == KEYS
              && feed.path("behindHolds").asInt() == behind;
        });
    return triage.feed("orders").path("holds");
  }

  private synchronized Answer answer(int id) {
    Outcome outcome = bad.contains(id) ? Outcome.REJECTED : Outcome.ACCEPTED;
    calls.add(new Called(now(), id, Step.PRICE, 0, outcome, 0));
    return Answer.status(outcome == Outcome.ACCEPTED ? 200 : 400);
  }

  /** Only the order of events matters here, so the number of calls serves as the time. */
  private synchronized int now() {
    return calls.size();
  }

  private synchronized History history() {
    List<Letter> none = List.of();
    return new History(
        null,
        sent,
        List.copyOf(calls),
        List.of(),
        List.of(),
        none,
        none,
        List.of(),
        List.of(),
        Map.of(),
        now());
  }

  private List<String> breaches() {
    List<String> breaches = new ArrayList<>();
    new HoldsAreKept(givenUpAt).check(history(), breaches::add);
    return breaches;
  }
}
