package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Rig;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A side call's partner is slower than the feed. */
class SideCallBacklogTest extends OnRig {
  private static final String TAP = "- wireTap: { uri: PARTNER/tap }";

  private final CompletableFuture<Answer> release = new CompletableFuture<>();

  @AfterEach
  void letGo() {
    release.complete(Answer.status(200));
  }

  private void send(int count) {
    rig.queues().sendAll("in", count, (session, i) -> session.createTextMessage("m" + i));
  }

  @Test
  void theFeedWaitsForItsTapsAndNoneIsLost() {
    int count = 5_000;
    rig.partner.answer(call -> release.join());
    start(TAP, IDEMPOTENT, "order: none");
    send(count);
    until(
        "the feed to stop",
        () -> rig.status("in").state().equals("full") || rig.status("in").delivered() == count);

    assertThat(rig.status("in").why()).contains("side calls");
    assertThat(rig.status("in").delivered()).isLessThan(count);

    letGo();
    rig.awaitCalls(count);
    assertThat(bodies()).hasSize(count).doesNotHaveDuplicates();
  }

  @Test
  void aPauseDropsTheTapsThatWait() {
    rig.partner.answer(call -> release.join());
    start(TAP, IDEMPOTENT + "\nconcurrency: 1", "order: none");
    send(5);
    until("the taps to wait", () -> rig.gate("shop").waiting() == 4);

    rig.triage().controls().pause("shop", Rig.TESTER);

    assertThat(rig.gate("shop").waiting()).isZero();
    letGo();
  }

  @Test
  void aStopGivesTheTapsThatWaitAMomentToGo() {
    start(TAP, IDEMPOTENT + "\nrate: 10/s", "order: none");
    send(10);
    rig.awaitSettled("in", 10);
    until("each tap", () -> rig.gate("shop").waiting() + calls().size() >= 10);

    rig.stop();

    assertThat(calls()).hasSize(10);
  }

  @Test
  void completionsThatWaitOnEveryWorkerStillGetTheirTurn() {
    start(
        "- onCompletion: { steps: [ { to: PARTNER/done } ] }\n- setBody: { constant: done }",
        IDEMPOTENT + "\nconcurrency: 1\nrate: 100/s",
        "order: none");
    send(100);

    assertThat(rig.awaitCalls(100)).hasSize(100);
  }

  @Test
  void completionsThatWaitLeaveWorkersForOtherFeeds() {
    rig.partner.answer(call -> release.join());
    rig.feed("other", "- setBody: { constant: done }");
    start(
        "- onCompletion: { steps: [ { to: PARTNER/done } ] }\n- setBody: { constant: done }",
        IDEMPOTENT + "\nconcurrency: 1",
        "order: none");
    send(50);
    until("all completions to wait", () -> rig.gate("shop").waiting() == 49);

    rig.queues().send("other", "a");
    rig.awaitSettled("other", 1);

    assertThat(rig.status("other").delivered()).isEqualTo(1);
    letGo();
  }
}
