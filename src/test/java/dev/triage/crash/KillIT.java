package dev.triage.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import jakarta.jms.Message;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Signals at chosen moments, where the seeded runs leave the moment to chance. */
class KillIT {
  private final Partner partner = Partner.start();
  private TriageProcess triage;
  private Queues queues;

  @BeforeEach
  void prepare(@TempDir Path folder) {
    triage = Shop.in(folder, partner);
    queues = new Queues(triage.brokerUrl());
  }

  @AfterEach
  void stop() {
    queues.close();
    triage.close();
    partner.close();
  }

  @Test
  void aKillWithRetriesWaitingAndChargesInFlightLosesNothingAndChargesNobodyTwice()
      throws Exception {
    CompletableFuture<Answer> bank = new CompletableFuture<>();
    partner.answer(
        call ->
            call.path().equals("/charges")
                ? bank.join()
                : Answer.status(call.body().startsWith("bad") ? 503 : 200));
    allowAttempts(1000);
    Instant began = Instant.now();
    triage.start().awaitReady();
    queues.sendAll("orders", 100, (session, i) -> session.createTextMessage("bad " + i));
    queues.sendAll("charges", 40, (session, i) -> session.createTextMessage("charge " + i));
    // Two, so that a count that began again would not pass for the attempt in flight at the kill.
    Wait.until("two calls for each bad order", () -> callsForEachBadOrder().getMin() >= 2);
    queues.send("orders", "good");
    Wait.until("the good order", () -> triage.feed("orders").path("delivered").asInt() == 1);
    Wait.until("16 charges in flight", () -> Shop.bodies(partner, "/charges").size() == 16);
    List<String> inFlight = Shop.bodies(partner, "/charges");

    triage.kill();
    Instant killed = Instant.now();
    assertThat(triage.data().getParent())
        .as("its temporary folder")
        .isDirectoryNotContaining("glob:**sqlite*");
    bank.complete(Answer.status(200));
    int attempts = callsForEachBadOrder().getMax() + 1;
    allowAttempts(attempts);
    triage.start().awaitReady();
    Shop.awaitEmpty(queues, "orders", "charges");

    assertThat(Shop.bodies(partner, "/charges")).hasSize(40).doesNotHaveDuplicates();
    assertThat(Shop.deadBodies(queues, "charges", "outcome-unknown"))
        .containsExactlyInAnyOrderElementsOf(inFlight);
    for (Message letter : queues.peek("DLQ.charges")) {
      assertThat(letter.getIntProperty("triageAttempts")).isEqualTo(1);
      assertThat(Instant.parse(letter.getStringProperty("triageFirstAttemptAt")))
          .isBetween(began, killed);
    }
    assertThat(Shop.deadBodies(queues, "orders", "exhausted")).hasSize(100).doesNotHaveDuplicates();
    for (int i = 0; i < 100; i++) {
      List<Call> calls = callsWith("bad " + i);
      assertThat(calls)
          .as("its attempts, and perhaps one in flight at the kill")
          .hasSizeBetween(attempts, attempts + 1);
      assertThat(calls).extracting(Call::key).containsOnly(calls.get(0).key());
    }
  }

  @Test
  @Tag("system")
  void eightSignalsInALongWaitSpendNoAttemptAndKeepItsTime() throws Exception {
    partner.answer(
        call ->
            call.body().equals("hour")
                ? Answer.status(429).header("Retry-After", "3600")
                : Answer.status(callsWith("minute").size() == 1 ? 503 : 200));
    triage.write("triage.yaml", Shop.policy(partner, "attempts: 2, first-wait: 60s"));
    triage.start().awaitReady();
    queues.send("orders", "minute");
    queues.send("orders", "hour");
    Wait.until("two waiting retries", () -> dueTimes().size() == 2);
    List<Long> due = dueTimes();
    assertThat(due.get(1) - System.currentTimeMillis()).isGreaterThan(3_500_000);

    for (int round = 0; round < 8; round++) {
      if (round % 2 == 0) {
        assertThat(triage.terminate()).as("an exit that does not sit out the hour").isIn(0, 143);
      } else {
        assertThat(triage.kill()).isEqualTo(137);
      }
      triage.start().awaitReady();
      Wait.until("the hour's wait", () -> dueTimes().contains(due.get(1)));
    }
    Wait.until(
        "the retry", () -> callsWith("minute").size() >= 2 && queues.peek("orders").size() == 1);

    List<Call> minute = callsWith("minute");
    // On a slow machine the minute ends between two signals, and a kill may catch the retry.
    assertThat(minute).hasSizeBetween(2, 3).extracting(Call::key).containsOnly(minute.get(0).key());
    assertThat(Duration.ofNanos(minute.get(1).nanos() - minute.get(0).nanos()))
        .isGreaterThan(Duration.ofSeconds(59));
    assertThat(callsWith("hour")).hasSize(1);
    assertThat(queues.peek("DLQ.orders")).isEmpty();
    assertThat(queues.peek("ActiveMQ.DLQ")).isEmpty();
  }

  private void allowAttempts(int attempts) {
    triage.write("triage.yaml", Shop.policy(partner, "multiplier: 1, attempts: " + attempts));
  }

  private IntSummaryStatistics callsForEachBadOrder() {
    return IntStream.range(0, 100).map(i -> callsWith("bad " + i).size()).summaryStatistics();
  }

  private List<Long> dueTimes() {
    return triage.feed("orders").findValues("nextTryAt").stream()
        .filter(JsonNode::isNumber)
        .map(JsonNode::asLong)
        .sorted()
        .toList();
  }

  private List<Call> callsWith(String body) {
    return partner.calls().stream().filter(call -> call.body().equals(body)).toList();
  }
}
