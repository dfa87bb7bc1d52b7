package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.triage.gate.PartnerStatus;
import dev.triage.messaging.MemoryBudget;
import dev.triage.status.FeedStatus;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetryTest extends OnRig {
  private static final String FOUR_ATTEMPTS =
      "retry: { attempts: 4, first-wait: 500ms, multiplier: 2, jitter: none }";

  @Test
  void recoveryOutageAndRejectionEachGetTheirOwnCalls() throws Exception {
    AtomicInteger recovering = new AtomicInteger();
    rig.partner.answer(
        call ->
            switch (call.body()) {
              case "recovers" -> Answer.status(recovering.incrementAndGet() < 3 ? 503 : 200);
              case "down" -> Answer.status(503).body("no stock service");
              default -> Answer.status(400).body("sku is missing");
            });
    start(TO_PARTNER, IDEMPOTENT, FOUR_ATTEMPTS);
    sendAndSettle("recovers", "down", "bad");

    assertWaits("recovers", 500, 1_000);
    assertWaits("down", 500, 1_000, 2_000);
    assertWaits("bad");
    List<Message> letters = rig.deadLetters("in");
    assertThat(letters).extracting(m -> m.getBody(String.class)).containsExactly("bad", "down");
    Message bad = letters.get(0);
    assertThat(bad.getStringProperty("triageReason")).isEqualTo("rejected");
    assertThat(bad.getStringProperty("triageBucket")).isEqualTo("permanent");
    assertThat(bad.getStringProperty("triageReply")).isEqualTo("sku is missing");
    assertThat(bad.getStringProperty("triageRequest")).startsWith("POST http").endsWith("\n\nbad");
    Message down = letters.get(1);
    assertThat(down.getStringProperty("triageReason")).isEqualTo("exhausted");
    assertThat(down.getIntProperty("triageAttempts")).isEqualTo(4);
    assertThat(down.getIntProperty("triageStatus")).isEqualTo(503);
    assertThat(
            new ObjectMapper()
                .readTree(down.getStringProperty("triageHistory"))
                .findValues("waitMillis"))
        .extracting(wait -> wait.asInt())
        .containsExactly(500, 1_000, 2_000, 0);
    rig.stop();
    assertThat(rig.queues().peek("in")).isEmpty();
  }

  private void assertWaits(String body, int... millis) {
    List<Call> calls = calls().stream().filter(call -> call.body().equals(body)).toList();
    assertThat(calls).hasSize(millis.length + 1);
    assertThat(calls).extracting(Call::key).containsOnly(calls.get(0).key());
    for (int i = 0; i < millis.length; i++) {
      assertThat(Duration.ofNanos(calls.get(i + 1).nanos() - calls.get(i).nanos()))
          .isGreaterThanOrEqualTo(Duration.ofMillis(millis[i]));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {429, 503})
  void noOtherLayerRetries(int status) throws Exception {
    rig.partner.answer(call -> Answer.status(status).header("Retry-After", "1"));
    start(TO_PARTNER, IDEMPOTENT, "retry: { attempts: 1 }");
    sendAndSettle("a");
    assertThat(calls()).hasSize(1);
    onlyDeadLetter("exhausted");
  }

  @Test
  void aSubRouteThatWipesHeadersAndPropertiesNeitherEndsNorMultipliesRetries() throws Exception {
    answer(500);
    rig.write(
        "sub.camel.yaml",
        Rig.route(
            "direct:sub",
            """
            - removeHeaders: "*"
            - removeProperties: "*"
            - filter:
                constant: true
                steps:
                  - to: PARTNER/orders
            """));
    start("- to: direct:sub", IDEMPOTENT, QUICKLY);
    sendAndSettle("a");
    assertThat(calls()).hasSize(3).extracting(Call::key).containsOnly(calls().get(0).key());
    onlyDeadLetter("exhausted");
  }

  @Test
  void onlyTheCallThatFailedIsRepeated() {
    answer(200, 503, 200);
    start("- to: PARTNER/first\n- to: PARTNER/second", IDEMPOTENT, QUICKLY);
    sendAndSettle("a");
    assertThat(calls()).extracting(Call::path).containsExactly("/first", "/second", "/second");
    assertThat(calls().get(0).key()).isNotEqualTo(calls().get(1).key());
  }

  @Test
  void aLongWaitShowsInStatusAndSurvivesRestarts() {
    rig.partner.answer(call -> Answer.status(429).header("Retry-After", "3600").body("slow down"));
    start(TO_PARTNER, IDEMPOTENT, QUICKLY);
    rig.queues().send("in", "a");
    long due = awaitNextTry();
    assertThat(due).isGreaterThan(System.currentTimeMillis() + 3_500_000);
    for (int i = 0; i < 2; i++) {
      rig.restart();
      assertThat(awaitNextTry()).isEqualTo(due);
    }
    FeedStatus.Waiting waiting = rig.status("in").waiting().get(0);
    assertThat(waiting.attempts()).isEqualTo(1);
    assertThat(waiting.failure()).isEqualTo("HTTP 429: slow down");
    assertThat(calls()).hasSize(1);
  }

  private long awaitNextTry() {
    until("a wait", () -> rig.status("in").waiting().stream().anyMatch(w -> w.nextTryAt() != null));
    return rig.status("in").waiting().get(0).nextTryAt();
  }

  @Test
  void aWaitThatWouldPassGiveUpAfterEndsTheRetriesNow() throws Exception {
    rig.partner.answer(call -> Answer.status(503).header("Retry-After", "7200"));
    start(TO_PARTNER, IDEMPOTENT, "retry: { give-up-after: 1h }");
    sendAndSettle("a");
    assertThat(calls()).hasSize(1);
    onlyDeadLetter("exhausted");
  }

  @Test
  void fiveThousandWaitWithoutThreadsWhileHealthyOnesFlow() {
    rig.partner.answer(
        call ->
            call.body().equals("healthy")
                ? Answer.status(200)
                : Answer.status(503).header("Retry-After", "3600"));
    start(TO_PARTNER, IDEMPOTENT + "\ncircuit-after: 0", "order: none");
    sendHealthy(1);

    rig.queues().sendAll("in", 5_000, (session, i) -> session.createTextMessage("failing"));
    rig.awaitCalls(5_100);
    until("all to wait", () -> rig.status("in").waitingCount() == 5_000);
    sendHealthy(2);

    until("all to wait still", () -> rig.status("in").waitingCount() == 5_000);
    // The feed's 24, one for each of 16 permits, and those that were just ending their tasks.
    assertThat(triageThreads()).isPositive().isLessThan(100);
  }

  private void sendHealthy(int round) {
    rig.queues().sendAll("in", 100, (session, i) -> session.createTextMessage("healthy"));
    rig.awaitSettled("in", 100 * round);
  }

  private static long triageThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches("triage-(worker|timer|feed).*|Camel.*"))
        .count();
  }

  @Test
  void aFullFeedStopsReceivingAndSaysSo() {
    answer(401);
    start(TO_PARTNER, IDEMPOTENT, "order: strict"); // With one key, it moves nothing aside.
    String megabyte = "x".repeat(1024 * 1024);
    rig.queues().sendAll("in", 70, (session, i) -> session.createTextMessage(megabyte));
    until("a full feed", () -> rig.status("in").state().equals("full"));
    until(
        "the pause",
        () ->
            rig.gate("shop").state() == PartnerStatus.State.PAUSED
                && rig.gate("shop").inFlight() == 0);
    assertThat(rig.status("in").held())
        .isEqualTo((int) Math.ceil(MemoryBudget.FEED_BYTES / 1048576.0));

    answer(200);
    rig.triage().controls().resume("shop", Rig.TESTER);
    rig.awaitSettled("in", 70);
    assertThat(rig.status("in").delivered()).isEqualTo(70);
  }

  @Test
  void aCallInFlightAtShutdownIsFinishedAndAcknowledged() throws Exception {
    Semaphore reply = new Semaphore(0);
    rig.partner.answer(
        call -> {
          reply.acquireUninterruptibly();
          return Answer.status(200);
        });
    start(TO_PARTNER + "\n- log: done", UNSAFE + "\nconcurrency: 1", "order: none");
    rig.queues().send("in", "in flight");
    rig.awaitCalls(1);
    rig.queues().send("in", "at the gate");
    until("a wait at the gate", () -> rig.gate("shop").waiting() == 1);

    Thread stopping = new Thread(rig.triage()::close);
    stopping.start();
    until("the wait to be abandoned", () -> rig.gate("shop").waiting() == 0);
    reply.release();
    stopping.join();

    assertThat(bodies()).containsExactly("in flight");
    assertThat(rig.queues().peek("in"))
        .extracting(m -> m.getBody(String.class))
        .containsExactly("at the gate");
  }
}
