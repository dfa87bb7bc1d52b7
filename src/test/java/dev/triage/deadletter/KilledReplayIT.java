package dev.triage.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class KilledReplayIT {
  private static final int LETTERS = 300;

  @Test
  void aKillDuringAReplayLosesAndDoublesNothingAndNeitherDoesLosingTheLedger(@TempDir Path folder)
      throws Exception {
    try (Partner bank = Partner.start();
        TriageProcess triage = new TriageProcess(folder);
        Queues queues = new Queues(triage.brokerUrl())) {
      triage.write(
          "pay.camel.yaml",
          "- from: { uri: 'jms:queue:pay', steps: [ { to: '%s/charges' } ] }"
              .formatted(bank.url()));
      bank.answer(call -> Answer.status(400));
      triage.start().awaitReady();
      queues.sendAll("pay", LETTERS, (session, i) -> session.createTextMessage("" + i));
      until(() -> triage.feed("pay").path("deadLettered").asInt() == LETTERS);
      bank.answer(call -> Answer.status(200));

      var replay =
          CompletableFuture.supplyAsync(
              () -> triage.cli("dlq", "replay", "--all", "--yes", "--rate", "60/s"));
      until(() -> bank.calls().size() > LETTERS + 60);
      assertThat(triage.kill()).isEqualTo(137);
      assertThat(replay.get().exit()).isEqualTo(1);
      triage.start().awaitReady();
      until(() -> queues.peek("pay").isEmpty());

      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(() -> assertThat(listed(triage)).hasSameElementsAs(queued(queues)));
      List<String> left = listed(triage);
      assertThat(left).hasSizeBetween(1, LETTERS - 1);
      var job = triage.cli("dlq", "jobs", "--json").json().get(0);
      assertThat(job.path("state").asText()).isEqualTo("interrupted");
      // A charge that was in flight at the kill was replayed, and is back as outcome-unknown.
      List<String> reasons = triage.cli("dlq", "list", "--json").json().findValuesAsText("reason");
      int untouched = Collections.frequency(reasons, "rejected");
      assertThat(untouched).isPositive();
      assertThat(job.at("/counts/replayed").asInt()).isBetween(1, LETTERS - untouched);

      triage.terminate();
      for (String suffix : List.of("", "-wal", "-shm")) {
        Files.deleteIfExists(triage.data().resolve("ledger.db" + suffix));
      }
      triage.start().awaitReady();
      await().atMost(Duration.ofMinutes(1)).until(() -> listed(triage).equals(left));
      triage.cli("dlq", "replay", "--all", "--yes");

      // A charge that was in flight at the kill waits for an operator, whether or not it arrived.
      List<String> charged = bank.calls().stream().skip(LETTERS).map(Call::body).toList();
      List<String> accountedFor = new ArrayList<>(charged);
      for (var letter : queues.peek("DLQ.pay")) {
        assertThat(letter.getStringProperty("triageReason")).isEqualTo("outcome-unknown");
        accountedFor.add(letter.getBody(String.class));
      }
      assertThat(charged).doesNotHaveDuplicates();
      assertThat(accountedFor).hasSameElementsAs(ReplayTest.numbers(LETTERS));
      assertThat(queued(queues)).doesNotHaveDuplicates().hasSameElementsAs(listed(triage));
    }
  }

  private static List<String> listed(TriageProcess triage) {
    return triage.cli("dlq", "list", "--json").json().findValuesAsText("id");
  }

  private static List<String> queued(Queues queues) throws Exception {
    List<String> ids = new ArrayList<>();
    for (var letter : queues.peek("DLQ.pay")) {
      ids.add(letter.getStringProperty("triageId"));
    }
    return ids;
  }

  private static void until(Callable<Boolean> condition) {
    await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(20)).until(condition);
  }
}
