package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.alert.Alert;
import dev.triage.deadletter.recovery.Job;
import dev.triage.deadletter.recovery.Recovery;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.DeadLetterIndex.State;
import dev.triage.ledger.Selection;
import dev.triage.status.FeedStatus.Hold;
import dev.triage.testing.Answer;
import dev.triage.testing.Rig;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.util.FileSystemUtils;

class HoldTest extends OnRig {
  private static final String HOLD = "after-dead-letter: hold";

  @BeforeEach
  void rejectWhatIsBad() {
    rig.partner.answer(call -> Answer.status(call.body().contains("bad") ? 400 : 200));
  }

  private void send(String key, String... bodies) {
    for (String body : bodies) {
      rig.queues().send("in", body, Map.of("JMSXGroupID", key));
    }
  }

  private Hold awaitHold(int behind) {
    until(
        behind + " behind a hold",
        () ->
            rig.status("in").holdCount() == 1
                && rig.status("in").behindHolds() == behind
                && rig.status("in").held() == behind);
    return rig.status("in").holds().get(0);
  }

  private void awaitDrained() {
    until("an empty queue", () -> rig.queues().browse("in").isEmpty());
  }

  private Recovery recovery() {
    return rig.triage().deadLetters().recovery();
  }

  private Job.Progress replay(String id, String body, Duration wait) throws InterruptedException {
    Options options =
        new Options(0, false, false, body == null ? null : body.getBytes(StandardCharsets.UTF_8));
    return recovery().replay(Selection.of(List.of(id)), options, wait, Rig.TESTER).await(60_000);
  }

  private Job.Progress replay(String id, String body) throws InterruptedException {
    return replay(id, body, Duration.ofSeconds(60));
  }

  private void loseTheLedger() {
    rig.stop();
    assertThat(FileSystemUtils.deleteRecursively(rig.data().toFile())).isTrue();
    rig.start();
  }

  @Test
  void aKeyWaitsBehindItsDeadLetterAndFollowsItsReplay() throws Exception {
    start(TO_PARTNER, IDEMPOTENT, HOLD);
    send("A", "bad", "A2", "A3");
    Hold hold = awaitHold(2);
    send("B", "B1");
    rig.awaitSettled("in", 2);

    assertThat(hold).extracting(Hold::key, Hold::state).containsExactly("A", State.OPEN);
    assertThat(onlyDeadLetter("rejected").getStringProperty("triageHolds")).isEqualTo("A");
    assertThat(rig.status("in").waiting())
        .hasSize(2)
        .allMatch(it -> it.waitsFor().contains(hold.id()));
    until(
        "the alert",
        () ->
            rig.triage().alerts().open().stream()
                .map(Alert::text)
                .anyMatch(
                    text ->
                        text.contains("behind a dead letter (2 messages)")
                            && text.contains("triage dlq replay " + hold.id())));

    assertThat(replay(hold.id(), null).counts().failed).isEqualTo(1);
    assertThat(awaitHold(2).id()).isEqualTo(hold.id());
    assertThat(replay(hold.id(), "A1").state()).isEqualTo(Job.State.DONE);
    awaitDrained();
    assertThat(bodies()).containsExactly("bad", "B1", "bad", "A1", "A2", "A3");
    until("no marker to be left", () -> rig.queues().browse("triage.holds.in").isEmpty());
  }

  @Test
  void aStrictFeedHoldsByDefaultEvenForAnUnreadableKeyAndADiscardReleasesIt() throws Exception {
    start(TO_PARTNER, IDEMPOTENT, "order: strict\nkey: ${header.JMSXGroupID}");
    rig.queues().send("in", "no key");
    send("A", "A1");
    send("B", "B1");
    awaitHold(2);
    assertThat(calls()).isEmpty();

    recovery().discard(Selection.ALL, Rig.TESTER);
    awaitDrained();
    assertThat(bodies()).containsExactly("A1", "B1");
  }

  @Test
  void aMarkerThatOutlivesItsReplayAndTheLedgerHoldsUntilTheSkipThatItsAlertAdvises()
      throws Exception {
    start(TO_PARTNER, IDEMPOTENT, HOLD);
    send("A", "bad");
    String id = awaitHold(0).id();
    var marker = onlyDeadLetter("rejected");
    replay(id, "A1");
    rig.stop();
    rig.queues().send("triage.holds.in", session -> marker);
    loseTheLedger();
    send("A", "A2");

    assertThat(awaitHold(1).state()).isEqualTo(State.REPLAYED);
    until(
        "the advice",
        () ->
            rig.triage().alerts().open().stream()
                .anyMatch(it -> it.text().contains("delivered just before the ledger was lost")));
    rig.triage().controls().skip(id, Rig.TESTER);
    awaitDrained();
    assertThat(bodies()).containsExactly("bad", "A1", "A2");
  }

  @Test
  void aNewLedgerRebuildsHoldsFromLettersAndFromReplaysOnTheirWay() throws Exception {
    start(TO_PARTNER, IDEMPOTENT, HOLD);
    send("A", "bad", "A2");
    String id = awaitHold(1).id();
    loseTheLedger();
    assertThat(awaitHold(1).id()).isEqualTo(id);

    rig.triage().controls().pause("in", Rig.TESTER);
    rig.restart();
    assertThat(replay(id, "A1", Duration.ZERO).counts().replayed).isEqualTo(1);
    assertThat(rig.deadLetters("in")).isEmpty();
    loseTheLedger();

    awaitDrained();
    assertThat(bodies()).containsExactly("bad", "A1", "A2");
    assertThat(rig.deadLetters("in")).isEmpty();
  }

  @Test
  @Tag("system")
  void aSkippedHoldStaysEndedUnderANewLedgerAndItsLetterOverwritesNothing() throws Exception {
    start(TO_PARTNER, IDEMPOTENT, HOLD);
    send("A", "bad", "A2");
    String id = awaitHold(1).id();
    rig.triage().controls().skip(id, Rig.TESTER);
    awaitDrained();
    assertThat(onlyDeadLetter("rejected").getStringProperty("triageHolds")).isNull();
    assertThatThrownBy(() -> rig.triage().controls().skip(id, Rig.TESTER))
        .hasMessageContaining("no waiting message");

    loseTheLedger();
    send("A", "A3");
    awaitDrained();
    assertThat(replay(id, "A1").counts().unsure).isEqualTo(1);
    assertThat(bodies()).containsExactly("bad", "A2", "A3");
  }

  @Test
  @Tag("system")
  void aSkippedMessageHoldsNothingAndALetterThatAnotherToolTookHoldsUntilItIsSkipped()
      throws Exception {
    start(TO_PARTNER, IDEMPOTENT, HOLD);
    send("A", "bad", "A2", "A3");
    String id = awaitHold(2).id();
    rig.triage().controls().skip(rig.status("in").waiting().get(0).id(), Rig.TESTER);
    awaitHold(1);

    assertThat(rig.queues().drain("DLQ.in")).hasSize(2);
    recovery().sync(Rig.TESTER);
    until("the loss to be seen", () -> awaitHold(1).state() == State.MISSING);
    rig.triage().controls().skip(id, Rig.TESTER);
    awaitDrained();
    assertThat(bodies()).containsExactly("bad", "A3");
  }

  @Test
  @Tag("system")
  void onlyALetterWrittenAsHoldingHoldsAndAnEditToContinueEndsItsHoldForGood() {
    start(TO_PARTNER, IDEMPOTENT, "order: key");
    send("A", "bad old");
    rig.awaitSettled("in", 1);
    rig.stop();
    start(TO_PARTNER, IDEMPOTENT, HOLD);
    send("A", "A2", "bad new", "A4");
    awaitHold(1);

    write(TO_PARTNER, IDEMPOTENT, "after-dead-letter: continue");
    awaitDrained();
    rig.stop();
    start(TO_PARTNER, IDEMPOTENT, HOLD);
    send("A", "A5");
    awaitDrained();
    assertThat(bodies()).containsExactly("bad old", "A2", "bad new", "A4", "A5");
  }

  @Test
  @Tag("system")
  void aHolderThatIsReplayedUnderAnEditedKeyExpressionStillGoesFirst() throws Exception {
    start(TO_PARTNER, IDEMPOTENT, HOLD);
    send("A", "bad", "A2");
    String id = awaitHold(1).id();
    rig.stop();
    start(TO_PARTNER, IDEMPOTENT, HOLD + "\nkey: ${header.JMSXGroupID}");
    awaitHold(1);

    assertThat(replay(id, "A1").state()).isEqualTo(Job.State.DONE);
    awaitDrained();
    assertThat(bodies()).containsExactly("bad", "A1", "A2");
  }

  @Test
  void aFeedWithoutOrderCannotHold() {
    assertThatThrownBy(() -> start(TO_PARTNER, IDEMPOTENT, "order: none\n" + HOLD))
        .hasMessageContaining("no message waits for another");
  }
}
