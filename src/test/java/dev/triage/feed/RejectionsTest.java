package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.alert.Alert;
import dev.triage.gate.PartnerStatus;
import dev.triage.testing.Answer;
import dev.triage.testing.Rig;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A partner with pause-after-rejections. */
class RejectionsTest extends OnRig {
  private void send(int count) {
    rig.queues().sendAll("in", count, (session, i) -> session.createTextMessage("m" + i));
  }

  @Test
  void aBadDeployCostsAFewDeadLettersAndThePauseLastsUntilItIsResumed() {
    rig.partner.answer(call -> Answer.status(404).body("no order " + call.body()));
    start(TO_PARTNER, IDEMPOTENT + "\nconcurrency: 4\npause-after-rejections: 5", "order: none");
    send(100);
    until("the pause", () -> rig.gate("shop").state() == PartnerStatus.State.PAUSED);
    until(
        "the rest to wait",
        () -> rig.status("in").deadLettered() + rig.gate("shop").waiting() == 100);
    int rejected = calls().size();
    assertThat(rejected).isBetween(5, 8);
    assertThat(rig.deadLetters("in")).hasSize(rejected);

    rig.restart();
    awaitPausedWith("shop", 100 - rejected);
    until("the alert", () -> !pauseAlerts().isEmpty());
    assertThat(pauseAlerts().get(0).detail())
        .contains("calls in a row", "HTTP 404: no order", "triage resume shop");

    answer(200);
    rig.triage().controls().resume("shop", Rig.TESTER);
    rig.awaitSettled("in", 100 - rejected);
    assertThat(rig.status("in").delivered()).isEqualTo(100 - rejected);
    assertThat(calls()).hasSize(100);
  }

  private List<Alert> pauseAlerts() {
    return rig.triage().alerts().open().stream()
        .filter(it -> it.reason().equals("paused"))
        .toList();
  }

  @Test
  void aSuccessOrAnotherStatusOrAResumeBeginsANewRowAndATransientFailureDoesNot() {
    answer(404, 404, 200, 404, 404, 422, 404, 503, 404, 404, 404);
    start(
        TO_PARTNER,
        IDEMPOTENT + "\nconcurrency: 1\npause-after-rejections: 3\n" + QUICKLY,
        "order: none");
    for (int i = 0; i < 8; i++) {
      sendAndSettle("m");
      assertThat(rig.gate("shop").state()).isEqualTo(PartnerStatus.State.OK);
    }
    sendAndSettle("the third alike");
    assertThat(rig.gate("shop").state()).isEqualTo(PartnerStatus.State.PAUSED);

    send(5);
    awaitPausedWith("shop", 5);
    rig.triage().controls().resume("shop", Rig.TESTER);
    rig.awaitSettled("in", 12);
    awaitPausedWith("shop", 2);
    assertThat(calls()).hasSize(13);
  }

  @Test
  void eachTenantHasItsOwnRowAndItsOwnPause() {
    rig.partner.answer(call -> Answer.status(call.body().equals("broken") ? 404 : 200));
    start(TO_PARTNER, IDEMPOTENT + "\ntenant: ${body}\npause-after-rejections: 2", UNORDERED);
    for (String tenant : List.of("broken", "fine", "broken", "fine")) {
      sendAndSettle(tenant);
    }

    until("the alert", () -> !pauseAlerts().isEmpty());
    assertThat(pauseAlerts().get(0).detail()).contains("shop/broken");
    assertThat(rig.status("in").delivered()).isEqualTo(2);
  }

  @Test
  void itIsOffByDefault() {
    answer(404);
    start(TO_PARTNER, IDEMPOTENT, "order: none");
    send(50);
    rig.awaitSettled("in", 50);
    assertThat(rig.gate("shop").state()).isEqualTo(PartnerStatus.State.OK);
  }
}
