package dev.triage.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.triage.deadletter.recovery.Catalogue;
import dev.triage.deadletter.recovery.Job;
import dev.triage.deadletter.recovery.Recovery;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.deadletter.recovery.Selection;
import dev.triage.ledger.CallStore;
import dev.triage.ledger.DeadLetterIndex;
import dev.triage.ledger.Ledger;
import dev.triage.model.CallRecord;
import dev.triage.policy.Reason;
import dev.triage.testing.Proxy;
import jakarta.jms.Message;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.Test;

class ReplayTest extends OnEmbeddedBroker {
  private static final Duration PATIENT = Duration.ofMinutes(1);

  static List<String> numbers(int count) {
    return IntStream.range(0, count).mapToObj(String::valueOf).toList();
  }

  private void rejectAll(List<ActiveMQMessage> messages) throws Exception {
    for (ActiveMQMessage message : messages) {
      yard.reject(message, null);
    }
  }

  @Test
  void lettersThatDiedOutOfOrderGoBackInOrderInOneLap() throws Exception {
    List<ActiveMQMessage> messages = yard.numbered(600);
    Collections.shuffle(messages, new Random(7));
    rejectAll(messages);

    Job.Progress done = yard.replay(Selection.ALL, DeadLetterFixture.FORCED);

    assertThat(DeadLetterFixture.texts(yard.take(yard.source, 600))).isEqualTo(numbers(600));
    assertThat(done.counts().read).isEqualTo(600);
    assertThat(yard.queued()).isEmpty();
    assertThat(yard.listed()).isEmpty();
  }

  @Test
  void moreOutOfOrderThanFitsInMemoryTakesMoreLapsAndKeepsTheOrder() throws Exception {
    String padding = " ".repeat(1 << 20);
    yard.queues.sendAll(yard.source, 24, (session, i) -> session.createTextMessage(i + padding));
    List<ActiveMQMessage> messages = yard.take(yard.source, 24);
    Collections.reverse(messages);
    rejectAll(messages);

    Job.Progress done = yard.replay(Selection.ALL, DeadLetterFixture.FORCED);

    assertThat(DeadLetterFixture.texts(yard.take(yard.source, 24)).stream().map(String::strip))
        .isEqualTo(numbers(24));
    assertThat(done.counts().read).isBetween(25L, 48L);
    assertThat(yard.queued()).isEmpty();
  }

  @Test
  void aChosenLetterThatSomeoneTookDoesNotHoldUpTheOthers() throws Exception {
    rejectAll(yard.numbered(5));
    yard.sync();
    yard.take(yard.dlq, 1);

    Job.Progress done = yard.replay(Selection.ALL, DeadLetterFixture.FORCED);

    assertThat(DeadLetterFixture.texts(yard.take(yard.source, 4)))
        .containsExactly("1", "2", "3", "4");
    assertThat(done.counts().gone).isEqualTo(1);
    assertThat(yard.listed()).isEmpty();
  }

  @Test
  void itStopsWhenTheFirstTenFailAgain() throws Exception {
    rejectAll(yard.numbered(30));

    Job job =
        yard.admin.recovery().replay(Selection.ALL, Options.PLAIN, PATIENT, DeadLetterFixture.ANA);
    rejectAll(yard.take(yard.source, 10));

    Job.Progress done = DeadLetterFixture.finish(job);
    assertThat(done.state()).isEqualTo("stopped");
    assertThat(done.message()).contains("Failed again: 10", "Left on the dead-letter queue: 20");
    assertThat(yard.queues.peek(yard.source)).isEmpty();
    assertThat(yard.queued()).hasSize(30).containsExactlyInAnyOrderElementsOf(yard.listed());
  }

  @Test
  void oneDeliveryAmongTheFirstTenLetsTheRestGoAndTheSelectionDoesNotGrow() throws Exception {
    rejectAll(yard.numbered(30));

    Job job =
        yard.admin.recovery().replay(Selection.ALL, Options.PLAIN, PATIENT, DeadLetterFixture.ANA);
    List<ActiveMQMessage> first = yard.take(yard.source, 10);
    rejectAll(first.subList(0, 9));
    yard.writer.delivered(yard.origin(first.get(9)), null);
    yard.take(yard.source, 20).forEach(each -> yard.writer.delivered(yard.origin(each), null));

    Job.Progress done = DeadLetterFixture.finish(job);
    assertThat(done.state()).isEqualTo("incomplete");
    assertThat(done.message()).contains("Replayed 30", "Delivered: 21", "Failed again: 9");
    assertThat(yard.queued()).hasSize(9).containsExactlyInAnyOrderElementsOf(yard.listed());
  }

  @Test
  void withNoFeedRunningItSendsTenAndSaysThatTheyWait() throws Exception {
    rejectAll(yard.numbered(12));

    Job.Progress done = yard.replay(Selection.ALL, Options.PLAIN);

    assertThat(done.message()).contains("not been delivered yet", "still waiting: 10");
    assertThat(yard.listed()).hasSize(2);
  }

  @Test
  void aPacedReplayHoldsTheQueueAgainstOtherInstancesAndCanBeCancelled() throws Exception {
    rejectAll(yard.numbered(5));
    Options slow = new Options(1 / 3600.0, true, false, null);

    Job job = yard.admin.recovery().replay(Selection.ALL, slow, PATIENT, DeadLetterFixture.ANA);
    yard.writer.delivered(yard.origin(yard.take()), null);
    try (DeadLetterFixture other =
        new DeadLetterFixture(broker.url(), Ledger.urlIn(folder), yard.source)) {
      Job sync = other.admin.recovery().sync(DeadLetterFixture.ANA);
      await().until(() -> sync.progress().message().startsWith("Waiting for another pass"));
      job.cancel();

      assertThat(DeadLetterFixture.finish(job).state()).isEqualTo("cancelled");
      assertThat(job.progress().message()).contains("Replayed 1. Delivered: 1. Left");
      assertThat(DeadLetterFixture.finish(sync).message())
          .contains("Read 4", "The index was right");
    }
    assertThat(job.progress().counts().read).isLessThanOrEqualTo(5);
    assertThat(yard.queues.peek(yard.source)).isEmpty();
    assertThat(yard.queued()).hasSize(4).isEqualTo(yard.listed());
  }

  @Test
  void connectionsCutDuringReplaysLoseAndDoubleNothing() throws Exception {
    List<ActiveMQMessage> messages = yard.numbered(300);
    Collections.shuffle(messages, new Random(3));
    rejectAll(messages);
    try (Proxy proxy = Proxy.to(URI.create(broker.url()).getPort())) {
      restartVia("tcp://127.0.0.1:" + proxy.port());
      for (int cut = 0; cut < 3; cut++) {
        Options paced = new Options(100, true, false, null);
        Job job =
            yard.admin.recovery().replay(Selection.ALL, paced, PATIENT, DeadLetterFixture.ANA);
        await()
            .pollInterval(Duration.ofMillis(5))
            .until(() -> job.progress().counts().replayed > 5);
        proxy.cut();
        assertThat(job.await(60_000).state()).isEqualTo("failed");
      }
      yard.replay(Selection.ALL, DeadLetterFixture.FORCED);
    }

    assertThat(DeadLetterFixture.texts(yard.queues.peek(yard.source))).isEqualTo(numbers(300));
    assertThat(yard.queued()).isEmpty();
    assertThat(yard.listed()).isEmpty();
  }

  @Test
  void aLedgerThatFailsAfterTheMoveIsCorrectedByItself() throws Exception {
    String id = yard.reject(yard.arrive("one"), "k");
    yard.ledger.write(
        db ->
            db.execute(
                "CREATE TRIGGER away BEFORE UPDATE ON letters WHEN new.state = 'replayed'"
                    + " BEGIN SELECT RAISE(ABORT, 'away'); END"));

    Job job =
        yard.admin.recovery().replay(Selection.ALL, Options.PLAIN, PATIENT, DeadLetterFixture.ANA);

    assertThat(job.await(60_000).state()).isEqualTo("failed");
    await().atMost(PATIENT).untilAsserted(() -> assertThat(yard.listed()).isEmpty());
    Origin replay = yard.origin(yard.take());
    yard.writer.delivered(yard.origin(yard.arrive("newer")), "k");
    assertThat(replay.id()).isEqualTo(id);
    assertThat(yard.writer.supersededBecause(replay, "k")).contains("newer message");
  }

  @Test
  void aNewerDeliveryBetweenTheReplayAndItsDeliverySupersedesIt() throws Exception {
    ActiveMQMessage old = yard.arrive("old price");
    ActiveMQMessage newer = yard.arrive("new price");
    String id = yard.bury(old, Reason.OUTCOME_UNKNOWN, "sku");
    ActiveMQMessage replay = yard.replayOne(id, new Options(0, false, true, null));
    restart();
    yard.writer.delivered(yard.origin(yard.arrive("another key")), "other");
    assertThat(yard.writer.supersededBecause(yard.origin(replay), "sku")).isNull();

    yard.writer.delivered(yard.origin(newer), "sku");

    assertThat(yard.writer.supersededBecause(yard.origin(replay), "sku")).contains("newer message");
    yard.writer.deadLetter(yard.origin(replay), yard.death(Reason.SUPERSEDED, "", "sku"));
    Envelope back = yard.admin.reader().show(id, false).envelope();
    assertThat(back.reason()).isEqualTo("superseded");
    assertThat(back.call().reply()).isEqualTo("No such product");
    assertThat(back.history().get(0).replay()).isZero();
    assertThat(yard.replay(Selection.ALL, DeadLetterFixture.FORCED).counts().unconfirmed)
        .isEqualTo(1);
    Origin forced = yard.origin(yard.replayOne(id, new Options(0, true, true, null)));
    assertThat(forced.confirmed()).isTrue();
    assertThat(yard.writer.supersededBecause(forced, "sku")).isNull();
  }

  @Test
  void replayingAnOlderLetterDoesNotSupersedeANewerButTheReverseDoes() throws Exception {
    List<String> ids = new ArrayList<>();
    for (ActiveMQMessage message : yard.numbered(3)) {
      ids.add(yard.reject(message, "sku"));
    }

    yard.writer.delivered(yard.origin(yard.replayOne(ids.get(1), DeadLetterFixture.FORCED)), "sku");

    assertThat(yard.list())
        .extracting(Catalogue.Summary::standing)
        .containsExactly("overtaken", "latest");
    yard.writer.delivered(yard.origin(yard.arrive("newest")), "sku");
    assertThat(yard.admin.recovery().plan(Selection.ALL, Options.PLAIN).overtaken()).isEqualTo(2);
  }

  private Recovery.Plan plan(Options options, String... ids) {
    return yard.admin.recovery().plan(Selection.of(List.of(ids)), options);
  }

  @Test
  void aLetterIsLeftOutWhileAnEarlierOneOfItsKeyWouldStayAndBeSuperseded() throws Exception {
    String superseded = yard.reject(yard.arrive("0"), "sku");
    yard.writer.delivered(yard.origin(yard.arrive("1")), "sku");
    String first = yard.reject(yard.arrive("2"), "sku");
    String unknown = yard.bury(yard.arrive("3"), Reason.OUTCOME_UNKNOWN, "sku");
    String last = yard.reject(yard.arrive("4"), "sku");
    String other = yard.reject(yard.arrive("5"), "other");

    assertThat(plan(Options.PLAIN, superseded).toSend()).isEqualTo(1);
    assertThat(plan(Options.PLAIN, first).toSend()).isEqualTo(1);
    assertThat(plan(Options.PLAIN, last, other))
        .extracting(Recovery.Plan::toSend, Recovery.Plan::blocked, Recovery.Plan::blockedBy)
        .containsExactly(1L, 1L, List.of(first, unknown));
    assertThat(plan(Options.PLAIN, first, unknown, last).blockedBy()).containsExactly(unknown);
    assertThat(plan(new Options(0, false, true, null), first, unknown, last).toSend()).isEqualTo(3);
    assertThat(plan(DeadLetterFixture.FORCED, last).toSend()).isEqualTo(1);
    Selection firstRejected = new Selection(List.of(), "", "", "rejected", "", 0, 0, "", 2);
    assertThat(yard.admin.recovery().plan(firstRejected, Options.PLAIN).toSend()).isEqualTo(2);

    yard.writer.keyBy(yard.source, DeadLetterIndex.UNORDERED);
    assertThat(plan(Options.PLAIN, last).toSend()).isEqualTo(1);
  }

  @Test
  void aReplayThatIsPutBackIsTheSameDeadLetterOnceThroughARestart() throws Exception {
    String first = yard.reject(yard.arrive("1"), "sku");
    String second = yard.bury(yard.arrive("2"), Reason.OUTCOME_UNKNOWN, "sku");
    Catalogue.Summary before = yard.list().get(1);
    yard.replay(Selection.ALL, new Options(0, false, true, null));
    yard.reject(yard.take(), "sku");
    ActiveMQMessage replay = yard.take();
    assertThat(yard.writer.blockedBy(yard.origin(replay), "sku")).isEqualTo(first);

    yard.writer.putBack(yard.origin(replay), yard.dlq, first);
    restart();
    yard.writer.putBack(yard.origin(replay), yard.dlq, first);

    assertThat(yard.queued()).containsExactly(first, second);
    assertThat(yard.sync().message()).contains("The index was right");
    assertThat(yard.list().get(1))
        .usingRecursiveComparison()
        .ignoringFields("replays")
        .isEqualTo(before);
  }

  @Test
  void aKeyThatWasEditedAndEditedBackBetweenRestartsLeavesItsLettersUnsure() throws Exception {
    String id = yard.reject(yard.arrive("old"), "sku");
    restart();
    assertThat(plan(Options.PLAIN, id).unsure()).isZero();

    yard.writer.keyBy(yard.source, DeadLetterIndex.UNORDERED);
    assertThat(plan(Options.PLAIN, id).unsure()).isZero();
    restart();

    assertThat(plan(Options.PLAIN, id).unsure()).isEqualTo(1);
  }

  @Test
  void aLetterThatGainsAKeyAfterARestartIsUnsure() throws Exception {
    Origin replay =
        yard.origin(yard.replayOne(yard.reject(yard.arrive("old"), null), Options.PLAIN));
    assertThat(yard.writer.supersededBecause(replay, "sku")).isNull();

    restart();

    assertThat(yard.writer.supersededBecause(replay, "sku")).contains("no full record");
    assertThat(yard.writer.supersededBecause(replay, null)).isNull();
  }

  @Test
  void anEditCountsAFinishedCallThatOnlyTheLedgerKnows() throws Exception {
    String id = yard.bury(yard.arrive("pay"), Reason.SKIPPED, null);
    CallStore calls = yard.ledger.calls();
    calls.finish(calls.claim(new CallRecord("k1", id, "charge", "", "", "f", 0, "c", null)), "{}");
    calls.claim(new CallRecord("k2", id, "started", "", "", "f", 0, "c", null));

    assertThat(plan(new Options(0, false, false, new byte[] {'x'}), id).finishedCalls())
        .isEqualTo(1);
  }

  @Test
  void aFirstDeliveryOfAKeyWithNoLetterDoesNotTouchTheLedger() throws Exception {
    yard.reject(yard.arrive("dead"), "a");
    yard.writer.delivered(yard.origin(yard.arrive("overtakes")), "a");
    yard.reject(yard.arrive("dead"), "b");
    Origin next = yard.origin(yard.arrive("next"));
    yard.ledger.close();

    yard.writer.delivered(next, "a");
    yard.writer.delivered(next, "c");
    yard.writer.delivered(next, null);

    assertThatThrownBy(() -> yard.writer.delivered(next, "b")).hasMessageContaining("ledger");
  }

  @Test
  void anEditedBodyKeepsThePropertiesAndTheOriginalOnRecord() throws Exception {
    yard.queues.send(yard.source, "{\"qty\":-1}", Map.of("a.b", 1, "JMSCorrelationID", "c"));
    ActiveMQMessage original = yard.take();
    String id = yard.reject(original, null);

    Message edited =
        yard.replayOne(id, new Options(0, false, false, "\uFEFF{\"qty\":1}".getBytes(UTF_8)));

    assertThat(edited.getBody(String.class)).isEqualTo("{\"qty\":1}");
    assertThat(edited.getObjectProperty("a.b")).isEqualTo(1);
    assertThat(edited.getJMSCorrelationID()).isEqualTo("c");
    assertThat(yard.origin((ActiveMQMessage) edited).fingerprint())
        .isEqualTo(yard.origin(original).fingerprint());
    assertThat(yard.admin.reader().show(id, false).edits().get(0).replaced().text())
        .isEqualTo("{\"qty\":-1}");
    assertThat(yard.ledger.audit().latest(5))
        .extracting(entry -> entry.who() + " " + entry.action() + " " + entry.note())
        .containsExactlyInAnyOrder("ana edit mapping fixed", "ana replay mapping fixed");
  }

  @Test
  void anEditThatWouldSendAMaskOrBrokenTextIsRefused() throws Exception {
    String id = yard.reject(yard.arrive("get https://x.test/?token=abc123"), null);
    String shown = yard.admin.reader().show(id, false).original().body().text();
    Recovery recovery = yard.admin.recovery();

    assertThatThrownBy(
            () -> recovery.plan(Selection.ALL, new Options(0, false, false, new byte[] {-1})))
        .hasMessageContaining("UTF-8");
    Options masked = new Options(0, false, false, shown.getBytes(UTF_8));
    assertThat(
            recovery
                .replay(Selection.ALL, masked, PATIENT, DeadLetterFixture.ANA)
                .await(60_000)
                .message())
        .contains("is masked");
    assertThat(yard.queued()).containsExactly(id);
  }
}
