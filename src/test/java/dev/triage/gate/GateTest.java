package dev.triage.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.ledger.PauseStore.Pause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GateTest extends OnFakeClock {
  private void failAndRetry(Admission call) {
    call.permit().failed(DOWN);
    alarms.add(
        new Alarm(
            now + (SECOND << (call.attempt() - 1)),
            () -> enter(call.message(), call.attempt() + 1)));
  }

  @Test
  void aPartnerThatIsDownGetsProbesAndNotTheBacklog() {
    queue(5_000);
    pass(30, this::failAndRetry);
    assertThat(calls).filteredOn(call -> call.at() == 0).hasSize(16 + 9);
    assertThat(trialSeconds()).containsExactly(1L, 3L, 7L, 12L, 17L, 22L, 27L);
  }

  @Test
  void trialsAlternateBetweenTheNewestUntriedAndARetry() {
    queue(100);
    pass(22, this::failAndRetry);
    assertThat(calls)
        .filteredOn(call -> call.at() > 0)
        .extracting(call -> call.attempt() == 1 ? "" + call.message() : retryOf(call))
        .containsExactly("99", "oldest", "98", "another", "97", "oldest");
  }

  private static String retryOf(Admission call) {
    return call.message() == 0 ? "oldest" : "another";
  }

  @Test
  void oneMessageThatAlwaysFailsDoesNotKeepTheCircuitOpen() {
    queue(10);
    pass(0, this::failAndRetry);
    pass(
        3,
        call -> {
          if (call.message() == 0) {
            failAndRetry(call);
          } else {
            call.permit().answered();
          }
        });
    assertThat(calls)
        .filteredOn(call -> call.at() > 0)
        .extracting(Admission::message)
        .contains(1L, 9L);
  }

  @Test
  void aMessageThatComesDuringAnOutageIsTheNextTrial() {
    queue(100);
    pass(1, this::failAndRetry);
    enter(500, 1);
    pass(2, this::failAndRetry);
    assertThat(calls.get(calls.size() - 1).message()).isEqualTo(500);
  }

  @Test
  void trafficWidensFromOneCallToFullConcurrency() {
    queue(100);
    pass(0, call -> call.permit().failed(DOWN));
    now = SECOND;
    alarms.remove().task().run();
    List<Integer> widths = new ArrayList<>();
    for (int round = 0; round < 6; round++) {
      int width = inFlight.size();
      widths.add(width);
      for (int i = 0; i < width; i++) {
        inFlight.remove().permit().answered();
      }
    }
    assertThat(widths).containsExactly(1, 2, 4, 8, 16, 16);
  }

  @Test
  void messagesThatEachNeedThreeAttemptsAllGetThrough() {
    List<Long> delivered = new ArrayList<>();
    queue(200);
    pass(
        120,
        call -> {
          if (call.attempt() < 3) {
            failAndRetry(call);
          } else {
            delivered.add(call.message());
            call.permit().answered();
          }
        });
    assertThat(delivered).hasSize(200);
  }

  @Test
  void aMessageThatKeepsFailingNeverOpensTheCircuit() {
    for (int attempt = 1; attempt <= 12; attempt++) {
      enter(1, attempt);
      inFlight.remove().permit().failed(DOWN);
    }
    assertThat(gate.isCircuitOpen()).isFalse();
  }

  @Test
  void aLastAttemptIsSpentOnlyWhenNothingElseCanGo() {
    queue(10);
    pass(0, call -> call.permit().failed(DOWN));
    calls.clear();
    enter(1, 12);
    enter(2, 5);
    enter(3, 5);
    pass(10, call -> call.permit().failed(DOWN));
    assertThat(calls).extracting(Admission::message).containsExactly(2L, 3L, 1L);
  }

  @Test
  void noTrialGoesBeforeRetryAfter() {
    queue(100);
    pass(
        130,
        call -> call.permit().failed(new Gate.Miss("HTTP 429", Duration.ofSeconds(60), false)));
    assertThat(trialSeconds()).containsExactly(60L, 120L);
  }

  @Test
  void withNoProbeToSendTrialsThatLeaveUnknownOutcomesSlowDown() {
    safeToRepeat = false;
    queue(100);
    pass(190, call -> call.permit().failed(new Gate.Miss("timeout", null, true)));
    assertThat(trialSeconds()).containsExactly(1L, 3L, 7L, 15L, 31L, 63L, 118L, 173L);
  }

  @Test
  void aRateSpacesTheCallsAndSavesUpNoBurst() {
    gate = gate(16, 100);
    now = 60 * SECOND;
    queue(1_000);
    pass(5, call -> call.permit().answered());
    assertThat(calls).hasSize(501);
    assertThat(calls).filteredOn(call -> call.at() == 60 * SECOND).hasSize(1);
  }

  @Test
  void aPausedPartnerGetsNothingAndThenOneCallFirst() {
    enter(0, 1);
    Gate.Permit early = inFlight.remove().permit();
    gate.setPause(new Pause("partner:shop", 0, null, "401", 401, ""));
    queue(50);
    pass(3_600, call -> call.permit().answered());
    assertThat(calls).hasSize(1);

    gate.setPause(null);
    assertThat(early.isOutdated()).isTrue();
    early.release();
    assertThat(inFlight).hasSize(1);
  }

  @Test
  void anOperatorsResumeClosesTheCircuitAndANewCredentialDoesNot() {
    queue(100);
    pass(2, this::failAndRetry);

    gate.setPause(new Pause("partner:shop", 0, null, "401", 401, "fingerprint"));
    gate.setPause(null);
    assertThat(gate.isCircuitOpen()).isTrue();

    gate.setPause(new Pause("partner:shop", 0, null, "By hand", 0, null));
    gate.setPause(null);
    assertThat(gate.isCircuitOpen()).isFalse();
  }

  @Test
  void theImpatientAreTurnedAwayFromAnOpenCircuitUnlessATrialIsDue() {
    gate = gate(1, 0);
    queue(10);
    enter(10, 1, true);
    pass(0, call -> call.permit().failed(DOWN));
    enter(11, 1, true);
    now = SECOND;
    enter(12, 1, true);
    assertThat(turnedAway).containsExactly(10L, 11L);
    assertThat(inFlight).extracting(Admission::message).containsExactly(12L);
  }
}
