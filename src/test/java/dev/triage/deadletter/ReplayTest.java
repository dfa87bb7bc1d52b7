package dev.triage.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.triage.deadletter.recovery.Catalogue;
import dev.triage.deadletter.recovery.Job;
import dev.triage.deadletter.recovery.Recovery;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.CallStore;
import dev.triage.ledger.DeadLetterIndex;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.Selection;
import dev.triage.ledger.sql.AuditTrail;
import dev.triage.ledger.sql.Ledger;
import dev.triage.model.CallRecord;
import dev.triage.policy.Reason;
import dev.triage.testing.Proxy;
import dev.triage.util.Clock;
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
      fixture.reject(message, null);
    }
  }

  @Test
  void deadLettersWrittenOutOfOrderGoBackInOrderInOneLap() throws Exception {
    List<ActiveMQMessage> messages = fixture.numbered(600);
    Collections.shuffle(messages, new Random(7));
    rejectAll(messages);

    Job.Progress done = fixture.replay(Selection.ALL, DeadLetterFixture.FORCED);

    assertThat(DeadLetterFixture.texts(fixture.take(fixture.source, 600))).isEqualTo(numbers(600));
    assertThat(done.counts().read).isEqualTo(600);
    assertThat(fixture.queued()).isEmpty();
    assertThat(fixture.listed()).isEmpty();
  }

  @Test
  void moreOutOfOrderThanFitsInMemoryTakesMoreLapsAndKeepsTheOrder() throws Exception {
    String padding = " ".repeat(1 << 20);
    fixture.queues.sendAll(
        fixture.source, 24, (session, i) -> session.createTextMessage(i + padding));
    List<ActiveMQMessage> messages = fixture.take(fixture.source, 24);
    Collections.reverse(messages);
    rejectAll(messages);

    Job.Progress done = fixture.replay(Selection.ALL, DeadLetterFixture.FORCED);

    assertThat(
            DeadLetterFixture.texts(fixture.take(fixture.source, 24)).stream().map(String::strip))
        .isEqualTo(numbers(24));
    assertThat(done.counts().read).isBetween(25L, 48L);
    assertThat(fixture.queued()).isEmpty();
  }

  @Test
  void aChosenDeadLetterThatSomeoneTookDoesNotHoldUpTheOthers() throws Exception {
    rejectAll(fixture.numbered(5));
    fixture.sync();
    fixture.take(fixture.dlq, 1);

    Job.Progress done = fixture.replay(Selection.ALL, DeadLetterFixture.FORCED);

    assertThat(DeadLetterFixture.texts(fixture.take(fixture.source, 4)))
        .containsExactly("1", "2", "3", "4");
    assertThat(done.counts().gone).isEqualTo(1);
    assertThat(fixture.listed()).isEmpty();
  }

  @Test
  void itStopsWhenTheFirstTenFailAgain() throws Exception {
    rejectAll(fixture.numbered(30));

    Job job =
        fixture
            .admin
            .recovery()
            .replay(Selection.ALL, Options.PLAIN, PATIENT, DeadLetterFixture.ANA);
    rejectAll(fixture.take(fixture.source, 10));

    Job.Progress done = DeadLetterFixture.finish(job);
    assertThat(done.state()).hasToString("stopped");
    assertThat(done.message()).contains("Failed again: 10", "Left on the dead-letter queue: 20");
    assertThat(fixture.queues.peek(fixture.source)).isEmpty();
    assertThat(fixture.queued()).hasSize(30).containsExactlyInAnyOrderElementsOf(fixture.listed());
  }

  @Test
  void oneDeliveryAmongTheFirstTenLetsTheRestGoAndTheSelectionDoesNotGrow() throws Exception {
    rejectAll(fixture.numbered(30));

    Job job =
        fixture
            .admin
            .recovery()
            .replay(Selection.ALL, Options.PLAIN, PATIENT, DeadLetterFixture.ANA);
    List<ActiveMQMessage> first = fixture.take(fixture.source, 10);
    rejectAll(first.subList(0, 9));
    fixture.writer.delivered(fixture.origin(first.get(9)), null);
    fixture
        .take(fixture.source, 20)
        .forEach(each -> fixture.writer.delivered(fixture.origin(each), null));

    Job.Progress done = DeadLetterFixture.finish(job);
    assertThat(done.state()).hasToString("incomplete");
    assertThat(done.message()).contains("Replayed 30", "Delivered: 21", "Failed again: 9");
    assertThat(fixture.queued()).hasSize(9).containsExactlyInAnyOrderElementsOf(fixture.listed());
  }

  @Test
  void withNoFeedRunningItSendsTenAndSaysThatTheyWait() throws Exception {
    rejectAll(fixture.numbered(12));

    Job.Progress done = fixture.replay(Selection.ALL, Options.PLAIN);

    assertThat(done.message()).contains("not been delivered yet", "still waiting: 10");
    assertThat(fixture.listed()).hasSize(2);
  }

  @Test
  void aReplayThatHasGivenWayGoesOnInOrderWithoutWhatWasDiscardedMeanwhile() throws Exception {
    rejectAll(fixture.numbered(24));
    List<String> ids = fixture.listed();
    Job job =
        fixture
            .admin
            .recovery()
            .replay(Selection.ALL, DeadLetterFixture.FORCED, PATIENT, DeadLetterFixture.ANA);
    List<ActiveMQMessage> sent = fixture.take(fixture.source, 20);

    DeadLetterFixture.finish(
        fixture.admin.recovery().discard(Selection.of(ids.subList(21, 22)), DeadLetterFixture.ANA));
    sent.forEach(each -> fixture.writer.delivered(fixture.origin(each), null));
    List<ActiveMQMessage> rest = fixture.take(fixture.source, 3);
    rest.forEach(each -> fixture.writer.delivered(fixture.origin(each), null));

    assertThat(DeadLetterFixture.texts(rest)).containsExactly("20", "22", "23");
    assertThat(DeadLetterFixture.finish(job).message())
        .contains("Delivered: 23.", "No longer on the dead-letter queue: 1");
    assertThat(fixture.queued()).isEmpty();
  }

  @Test
  void aReplayWithNoRateStaysNearItsFeedSoThatACancelKeepsTheRest() throws Exception {
    rejectAll(fixture.numbered(60));
    Job job =
        fixture
            .admin
            .recovery()
            .replay(Selection.ALL, DeadLetterFixture.FORCED, PATIENT, DeadLetterFixture.ANA);
    fixture.take(fixture.source, 20);

    assertThat(fixture.sync().message()).contains("Read 40", "already correct");
    job.cancel();

    assertThat(DeadLetterFixture.finish(job).message())
        .contains("Cancelled. Replayed 20.", "Left on the dead-letter queue: 40");
    assertThat(fixture.queued()).hasSize(40).isEqualTo(fixture.listed());
  }

  @Test
  void aPacedReplayGivesWayToAnotherInstanceAndIsStillListedAfterAStop() throws Exception {
    rejectAll(fixture.numbered(3));
    Options slow = new Options(1 / 3600.0, true, false, null);
    Job job = fixture.admin.recovery().replay(Selection.ALL, slow, PATIENT, DeadLetterFixture.ANA);
    fixture.writer.delivered(fixture.origin(fixture.take()), null);
    try (DeadLetterFixture other =
        new DeadLetterFixture(broker.url(), Ledger.urlIn(folder), fixture.source)) {
      assertThat(other.sync().message()).contains("Read 2", "already correct");
    }

    restart();

    Job.Progress listed = fixture.admin.jobs().await(job.id(), 0);
    assertThat(listed.state()).hasToString("interrupted");
    assertThat(listed.subject()).startsWith("3 dead letters");
    assertThat(listed.message()).contains("sent back at least 1 of 3, and seen 1 delivered");
    assertThat(fixture.ledger.audit().latest(1).get(0).outcome()).isEqualTo("incomplete");

    // As a kill leaves it.
    fixture.ledger.audit().end(job.id(), AuditTrail.Outcome.STARTED, "");
    fixture.admin.jobs().auditInterrupted();
    assertThat(fixture.ledger.audit().latest(1).get(0).result()).isEqualTo(listed.message());
  }

  @Test
  void aTrialIsOfThoseThatCanBeTriedAndALimitSaysWhyItTriedFewer() throws Exception {
    fixture.reject(fixture.arrive("old"), "sku");
    fixture.writer.delivered(fixture.origin(fixture.arrive("newer")), "sku");
    fixture.deadLetter(fixture.arrive("unknown"), Reason.OUTCOME_UNKNOWN, null);
    rejectAll(fixture.numbered(11));

    assertThat(plan(Options.PLAIN).trial()).isEqualTo(fixture.listed().subList(2, 12));
    assertThat(fixture.replay(DeadLetterFixture.search("", "", 10), Options.PLAIN).message())
        .startsWith("Tried only 9 of the 10 selected.")
        .contains("may have acted on them: 1");
  }

  @Test
  void connectionsCutDuringReplaysLoseAndDoubleNothing() throws Exception {
    List<ActiveMQMessage> messages = fixture.numbered(300);
    Collections.shuffle(messages, new Random(3));
    rejectAll(messages);
    try (Proxy proxy = Proxy.to(URI.create(broker.url()).getPort())) {
      restartVia("tcp://127.0.0.1:" + proxy.port());
      for (int cut = 0; cut < 3; cut++) {
        Options paced = new Options(100, true, false, null);
        Job job =
            fixture
                .admin
                .recovery()
                .replay(Selection.ALL, paced, Duration.ZERO, DeadLetterFixture.ANA);
        await()
            .pollInterval(Duration.ofMillis(5))
            .until(() -> job.progress().counts().replayed > 5);
        proxy.cut();
        assertThat(job.await(60_000).state()).hasToString("failed");
      }
      fixture.replay(Selection.ALL, DeadLetterFixture.FORCED);
    }

    assertThat(DeadLetterFixture.texts(fixture.queues.peek(fixture.source)))
        .isEqualTo(numbers(300));
    assertThat(fixture.queued()).isEmpty();
    assertThat(fixture.listed()).isEmpty();
  }

  @Test
  void aLedgerThatFailsAfterTheMoveIsCorrectedByItself() throws Exception {
    String id = fixture.reject(fixture.arrive("one"), "k");
    fixture.ledger.write(
        db ->
            db.execute(
                "CREATE TRIGGER away BEFORE UPDATE ON letters WHEN new.state = 'replayed'"
                    + " BEGIN SELECT RAISE(ABORT, 'away'); END"));

    Job job =
        fixture
            .admin
            .recovery()
            .replay(Selection.ALL, Options.PLAIN, PATIENT, DeadLetterFixture.ANA);

    assertThat(job.await(60_000).state()).hasToString("failed");
    await().atMost(PATIENT).untilAsserted(() -> assertThat(fixture.listed()).isEmpty());
    Origin replay = fixture.origin(fixture.take());
    fixture.writer.delivered(fixture.origin(fixture.arrive("newer")), "k");
    assertThat(replay.id()).isEqualTo(id);
    assertThat(fixture.writer.supersededBecause(replay, "k")).contains("newer message");
  }

  @Test
  void aNewerDeliveryBetweenTheReplayAndItsDeliverySupersedesIt() throws Exception {
    ActiveMQMessage old = fixture.arrive("old price");
    ActiveMQMessage newer = fixture.arrive("new price");
    String id = fixture.deadLetter(old, Reason.OUTCOME_UNKNOWN, "sku");
    ActiveMQMessage replay = fixture.replayOne(id, new Options(0, false, true, null));
    restart();
    fixture.writer.delivered(fixture.origin(fixture.arrive("another key")), "other");
    assertThat(fixture.writer.supersededBecause(fixture.origin(replay), "sku")).isNull();

    fixture.writer.delivered(fixture.origin(newer), "sku");

    assertThat(fixture.writer.supersededBecause(fixture.origin(replay), "sku"))
        .contains("newer message");
    fixture.writer.deadLetter(
        fixture.origin(replay), fixture.details(Reason.SUPERSEDED, "", "sku"), null);
    Envelope back = fixture.admin.reader().show(id, false).envelope();
    assertThat(back.reason()).isEqualTo("superseded");
    assertThat(back.call().reply()).isEqualTo("No such product");
    assertThat(back.history().get(0).replay()).isZero();
    assertThat(fixture.replay(Selection.ALL, DeadLetterFixture.FORCED).counts().unconfirmed)
        .isEqualTo(1);
    Origin forced = fixture.origin(fixture.replayOne(id, new Options(0, true, true, null)));
    assertThat(forced.confirmed()).isTrue();
    assertThat(fixture.writer.supersededBecause(forced, "sku")).isNull();
  }

  @Test
  void replayingAnOlderDeadLetterDoesNotSupersedeANewerButTheReverseDoes() throws Exception {
    List<String> ids = new ArrayList<>();
    for (ActiveMQMessage message : fixture.numbered(3)) {
      ids.add(fixture.reject(message, "sku"));
    }

    fixture.writer.delivered(
        fixture.origin(fixture.replayOne(ids.get(1), DeadLetterFixture.FORCED)), "sku");

    assertThat(fixture.list())
        .extracting(Catalogue.Summary::standing)
        .containsExactly(Standing.OVERTAKEN, Standing.LATEST);
    fixture.writer.delivered(fixture.origin(fixture.arrive("newest")), "sku");
    assertThat(fixture.admin.recovery().plan(Selection.ALL, Options.PLAIN).overtaken())
        .isEqualTo(2);
  }

  private Recovery.Plan plan(Options options, String... ids) {
    return fixture.admin.recovery().plan(Selection.of(List.of(ids)), options);
  }

  @Test
  void aDeadLetterIsLeftOutWhileAnEarlierOneOfItsKeyWouldStayAndBeSuperseded() throws Exception {
    String superseded = fixture.reject(fixture.arrive("0"), "sku");
    fixture.writer.delivered(fixture.origin(fixture.arrive("1")), "sku");
    String first = fixture.reject(fixture.arrive("2"), "sku");
    String unknown = fixture.deadLetter(fixture.arrive("3"), Reason.OUTCOME_UNKNOWN, "sku");
    String last = fixture.reject(fixture.arrive("4"), "sku");
    String other = fixture.reject(fixture.arrive("5"), "other");

    assertThat(plan(Options.PLAIN, superseded).toSend()).isEqualTo(1);
    assertThat(plan(Options.PLAIN, first).toSend()).isEqualTo(1);
    assertThat(plan(Options.PLAIN, last, other))
        .extracting(Recovery.Plan::toSend, Recovery.Plan::blocked, Recovery.Plan::blockedBy)
        .containsExactly(1L, 1L, List.of(first, unknown));
    assertThat(plan(Options.PLAIN, first, unknown, last).blockedBy()).containsExactly(unknown);
    assertThat(plan(new Options(0, false, true, null), first, unknown, last).toSend()).isEqualTo(3);
    assertThat(plan(DeadLetterFixture.FORCED, last).toSend()).isEqualTo(1);
    Selection firstRejected =
        new Selection(List.of(), "", "", "rejected", "", 0, 0, 0, "", "", "", 2);
    assertThat(fixture.admin.recovery().plan(firstRejected, Options.PLAIN).toSend()).isEqualTo(2);

    fixture.writer.keyBy(fixture.source, DeadLetterIndex.UNORDERED);
    assertThat(plan(Options.PLAIN, last).toSend()).isEqualTo(1);
  }

  @Test
  void aReplayIsBlockedByAnEarlierOneThatFailedAgainAndWasSentBackBehindIt() throws Exception {
    String first = fixture.reject(fixture.arrive("1"), "sku");
    fixture.reject(fixture.arrive("2"), "sku");
    fixture.replay(Selection.ALL, Options.PLAIN);
    ActiveMQMessage earlier = fixture.take();
    ActiveMQMessage later = fixture.take();
    // Sent ahead of it and never settled, as after a purge. Nobody could replay or discard that.
    assertThat(fixture.writer.blockedBy(fixture.origin(later), "sku")).isNull();

    fixture.reject(earlier, "sku");
    ActiveMQMessage again = fixture.replayOne(first, Options.PLAIN);

    assertThat(fixture.writer.blockedBy(fixture.origin(later), "sku")).isEqualTo(first);
    assertThat(fixture.writer.blockedBy(fixture.origin(again), "sku")).isNull();
  }

  @Test
  void aReplayThatIsPutBackIsTheSameDeadLetterOnceThroughARestart() throws Exception {
    String first = fixture.reject(fixture.arrive("1"), "sku");
    String second = fixture.deadLetter(fixture.arrive("2"), Reason.OUTCOME_UNKNOWN, "sku");
    Catalogue.Summary before = fixture.list().get(1);
    fixture.replay(Selection.ALL, new Options(0, false, true, null));
    fixture.reject(fixture.take(), "sku");
    ActiveMQMessage replay = fixture.take();
    assertThat(fixture.writer.blockedBy(fixture.origin(replay), "sku")).isEqualTo(first);

    fixture.writer.putBack(fixture.origin(replay), fixture.dlq, first);
    restart();
    fixture.writer.putBack(fixture.origin(replay), fixture.dlq, first);

    assertThat(fixture.queued()).containsExactly(first, second);
    assertThat(fixture.sync().message()).contains("The index was already correct");
    assertThat(fixture.list().get(1))
        .usingRecursiveComparison()
        .ignoringFields("replays")
        .isEqualTo(before);

    // As a scan does that began before the dead letter returned.
    var index = fixture.ledger.deadLetters();
    index.found(
        List.of(
            IndexEntry.in(index.stored(second))
                .row(fixture.dlq, "", Standing.LATEST, Clock.system())));
    assertThat(index.outcome(second).blockedBy()).isEqualTo(first);
  }

  @Test
  void aKeyThatWasEditedAndEditedBackBetweenRestartsLeavesItsDeadLettersUnsure() throws Exception {
    String id = fixture.reject(fixture.arrive("old"), "sku");
    restart();
    assertThat(plan(Options.PLAIN, id).unsure()).isZero();

    fixture.writer.keyBy(fixture.source, DeadLetterIndex.UNORDERED);
    assertThat(plan(Options.PLAIN, id).unsure()).isZero();
    restart();

    assertThat(plan(Options.PLAIN, id).unsure()).isEqualTo(1);
  }

  @Test
  void aDeadLetterThatGainsAKeyAfterARestartIsUnsure() throws Exception {
    Origin replay =
        fixture.origin(
            fixture.replayOne(fixture.reject(fixture.arrive("old"), null), Options.PLAIN));
    assertThat(fixture.writer.supersededBecause(replay, "sku")).isNull();

    restart();

    assertThat(fixture.writer.supersededBecause(replay, "sku")).contains("no full record");
    assertThat(fixture.writer.supersededBecause(replay, null)).isNull();
  }

  @Test
  void anEditCountsAFinishedCallThatOnlyTheLedgerKnows() throws Exception {
    String id = fixture.deadLetter(fixture.arrive("pay"), Reason.SKIPPED, null);
    CallStore calls = fixture.ledger.calls();
    calls.finish(calls.claim(new CallRecord("k1", id, "charge", "", "", "f", 0, "c", null)), "{}");
    calls.claim(new CallRecord("k2", id, "started", "", "", "f", 0, "c", null));

    assertThat(plan(new Options(0, false, false, new byte[] {'x'}), id).finishedCalls())
        .isEqualTo(1);
  }

  @Test
  void aFirstDeliveryOfAKeyWithNoDeadLetterDoesNotTouchTheLedger() throws Exception {
    fixture.reject(fixture.arrive("dead"), "a");
    fixture.writer.delivered(fixture.origin(fixture.arrive("overtakes")), "a");
    fixture.reject(fixture.arrive("dead"), "b");
    Origin next = fixture.origin(fixture.arrive("next"));
    fixture.ledger.close();

    fixture.writer.delivered(next, "a");
    fixture.writer.delivered(next, "c");
    fixture.writer.delivered(next, null);

    assertThatThrownBy(() -> fixture.writer.delivered(next, "b")).hasMessageContaining("ledger");
  }

  @Test
  void anEditedBodyKeepsThePropertiesAndTheOriginalOnRecord() throws Exception {
    fixture.queues.send(fixture.source, "{\"qty\":-1}", Map.of("a.b", 1, "JMSCorrelationID", "c"));
    ActiveMQMessage original = fixture.take();
    String id = fixture.reject(original, null);

    Message edited =
        fixture.replayOne(id, new Options(0, false, false, "\uFEFF{\"qty\":1}".getBytes(UTF_8)));

    assertThat(edited.getBody(String.class)).isEqualTo("{\"qty\":1}");
    assertThat(edited.getObjectProperty("a.b")).isEqualTo(1);
    assertThat(edited.getJMSCorrelationID()).isEqualTo("c");
    assertThat(fixture.origin((ActiveMQMessage) edited).fingerprint())
        .isEqualTo(fixture.origin(original).fingerprint());
    assertThat(fixture.admin.reader().show(id, false).edits().get(0).replaced().text())
        .isEqualTo("{\"qty\":-1}");
    assertThat(fixture.ledger.audit().latest(5))
        .extracting(entry -> entry.who() + " " + entry.action() + " " + entry.note())
        .containsExactlyInAnyOrder("ana edit mapping fixed", "ana replay mapping fixed");
  }

  @Test
  void anEditThatWouldSendAMaskOrBrokenTextIsRefused() throws Exception {
    String id = fixture.reject(fixture.arrive("get https://x.test/?token=abc123"), null);
    String shown = fixture.admin.reader().show(id, false).original().body().text();
    Recovery recovery = fixture.admin.recovery();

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
    assertThat(fixture.queued()).containsExactly(id);
  }
}
