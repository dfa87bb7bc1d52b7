package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.Selection;
import dev.triage.messaging.WaitQueues;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.ActiveMqBroker.Access;
import dev.triage.messaging.artemis.ArtemisAdapter;
import dev.triage.testing.Answer;
import dev.triage.testing.ArtemisServer;
import dev.triage.testing.Call;
import dev.triage.testing.Queues;
import dev.triage.testing.Rig;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.FileSystemUtils;

/** The whole app on Artemis's bare defaults, which drop a message after ten deliveries. */
class ArtemisTest extends OnRig {
  private static final Access LOGIN = new Access("triage", "secret", null, null);
  private static final String PATIENT = "retry: { attempts: 500, first-wait: 500ms, max-wait: 1s }";

  private ArtemisServer artemis;

  @BeforeEach
  void startArtemis() throws Exception {
    artemis = ArtemisServer.bare(folder.resolve("artemis"), LOGIN.user(), LOGIN.password());
    var adapter = ArtemisAdapter.orClassic(new ActiveMqBroker(artemis.url(), LOGIN));
    rig.broker(artemis.url(), LOGIN).queues(new Queues(adapter.asFactory()));
  }

  @AfterEach
  void stopArtemis() throws Exception {
    rig.stop();
    rig.queues().close();
    artemis.close();
  }

  @Test
  void aHeldKeyFollowsItsReplayToAQueueAndTheRequesterIsAnswered() throws Exception {
    answer(400);
    start(
        "- to: PARTNER/orders\n- setHeader: { name: X-Done, constant: done }\n- to: jms:queue:out",
        IDEMPOTENT,
        "order: key\nafter-dead-letter: hold\nreply: true");
    rig.queues().send("in", "first", Map.of("JMSXGroupID", "a"));
    rig.queues()
        .send(
            "in",
            session -> {
              Message request = session.createTextMessage("second");
              request.setStringProperty("JMSXGroupID", "a");
              request.setJMSReplyTo(session.createQueue("answers"));
              return request;
            });
    rig.awaitSettled("in", 1);
    until("a hold", () -> rig.status("in").behindHolds() == 1);
    String id = onlyDeadLetter("rejected").getStringProperty("triageId");
    loseTheLedger();
    until("the hold again", () -> rig.status("in").behindHolds() == 1);

    rig.partner.answer(call -> Answer.status(200).body(call.body()));
    Options options = new Options(0, false, false, null);
    var recovery = rig.triage().deadLetters().recovery();
    recovery.replay(Selection.of(List.of(id)), options, Duration.ofSeconds(60), Rig.TESTER);

    rig.awaitSettled("in", 2);
    assertThat(calls()).extracting(Call::body).containsExactly("first", "first", "second");
    assertThat(artemis.count("out")).isEqualTo(2);
    assertThat(rig.queues().browse("answers").get(0).getStringProperty("X-Done")).isEqualTo("done");
    until("no marker", () -> artemis.count("triage.holds.in") + artemis.count("DLQ.in") == 0);
  }

  @Test
  void afterACleanStopANewLedgerDoubtsOnlyTheMessageThatHadBegunACall() throws Exception {
    rig.partner.answer(call -> Answer.status(call.path().equals("/charge") ? 200 : 503));
    start(
        "- to: PARTNER/charge\n- to: PARTNER/receipt?httpMethod=PUT",
        UNSAFE,
        "order: strict\nafter-dead-letter: continue\n" + PATIENT);
    rig.queues().sendAll("in", 20, (session, i) -> session.createTextMessage("m" + i));
    until("all of them", () -> rig.status("in").held() == 20 && calls().size() > 1);
    rig.stop();
    answer(200);

    loseTheLedger();

    rig.awaitSettled("in", 20);
    assertThat(onlyDeadLetter("outcome-unknown").getBody(String.class)).isEqualTo("m0");
    assertThat(calls().stream().filter(it -> it.path().equals("/charge")).map(Call::body))
        .hasSize(20)
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @Tag("system")
  @ValueSource(strings = {"none", "strict"})
  void twoHundredWaitingMessagesOutlastTwelveRestarts(String order) throws Exception {
    answer(503);
    start(TO_PARTNER, IDEMPOTENT, "order: " + order + "\n" + PATIENT);
    rig.queues().sendAll("in", 200, (session, i) -> session.createTextMessage("m" + i));
    Queue own = artemis.server.locateQueue("in");
    for (int start = 1; start <= 12; start++) {
      int called = calls().size();
      boolean moved = start >= 4;
      until(
          "all of them", () -> moved ? own.getMessageCount() == 0 : rig.status("in").held() == 200);
      until("a call", () -> calls().size() > called);
      rig.restart();
    }
    int refused = calls().size();

    answer(200);

    rig.awaitSettled("in", 200);
    assertThat(rig.status("in").delivered()).isEqualTo(200);
    if (order.equals("strict")) {
      assertThat(calls().stream().skip(refused).map(Call::body).distinct())
          .containsExactlyElementsOf(IntStream.range(0, 200).mapToObj(i -> "m" + i).toList());
    }
  }

  @Test
  @Tag("system")
  void aBacklogThatArtemisPagesDoesNotHoldUpAnotherKey() throws Exception {
    var paged = new AddressSettings().setMaxSizeBytes(1 << 20);
    artemis.server.getAddressSettingsRepository().addMatch("#", paged);
    rig.partner.answer(
        call ->
            call.body().equals("healthy")
                ? Answer.status(200)
                : Answer.status(429).header("Retry-After", "3600"));
    start(TO_PARTNER, IDEMPOTENT, "order: key");
    String stuck = "x".repeat(20_000);
    rig.queues()
        .sendAll(
            "in",
            1_500,
            (session, i) -> {
              Message message = session.createTextMessage(stuck);
              message.setStringProperty("JMSXGroupID", "stuck");
              return message;
            });
    rig.queues().send("in", "healthy", Map.of("JMSXGroupID", "healthy"));

    rig.awaitSettled("in", 1);
    assertThat(artemis.server.locateQueue(WaitQueues.nameOf("in", 0)).getPagingStore().isPaging())
        .isTrue();
  }

  @Test
  @Tag("system")
  void aFeedThatCannotMoveAMessageWarnsBeforeArtemisGivesUpOnIt() {
    String name = ArtemisServer.FORBIDDEN;
    rig.feed(name, "- to: PARTNER/orders");
    answer(429);
    rig.queues().send(name, "waits");
    for (int start = 1; start <= 4; start++) {
      rig.restart();
      until("the message", () -> rig.status(name).held() == 1);
    }

    until("the alert", () -> rig.triage().alerts().open().toString().contains("will give up"));
  }

  private void loseTheLedger() {
    rig.stop();
    assertThat(FileSystemUtils.deleteRecursively(rig.data().toFile())).isTrue();
    rig.start();
  }
}
