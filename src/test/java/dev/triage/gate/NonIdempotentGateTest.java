package dev.triage.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.ledger.PauseStore.Pause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The circuit of a partner where each failed call can cost a dead letter. */
class NonIdempotentGateTest extends OnFakeClock {
  private static final Gate.Miss UNKNOWN = new Gate.Miss("HTTP 502", null, true);

  private final List<Long> probeSeconds = new ArrayList<>();
  private Supplier<Probe.Result> probeResult = () -> FAILS;
  private long probeTakes;
  private int unknown;
  private int delivered;

  @BeforeEach
  void callsAreNotSafeToRepeat() {
    safeToRepeat = false;
    probe =
        then -> {
          probeSeconds.add(now / SECOND);
          Probe.Result result = probeResult.get();
          alarms.add(new Alarm(now + probeTakes, () -> then.accept(result)));
        };
  }

  private Consumer<Admission> losing(Predicate<Admission> lost) {
    return call -> {
      if (lost.test(call)) {
        unknown++;
        call.permit().failed(UNKNOWN);
      } else {
        delivered++;
        call.permit().answered();
      }
    };
  }

  private void outage(long seconds) {
    pass(seconds, losing(call -> true));
  }

  private void healthy(long seconds) {
    probeResult = () -> PASSES;
    pass(seconds, losing(call -> false));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5})
  void anOutageCostsOnlyTheCallsInFlightAndEndsWithinFiveSeconds(int probeHangs) {
    probeTakes = probeHangs * SECOND;
    queue(3_000);
    outage(40);
    assertThat(unknown).isEqualTo(16);
    probeTakes = 0;
    healthy(5);
    assertThat(delivered).isEqualTo(3_000 - 16);
  }

  @Test
  void whileProbesFailOneMessageAMinuteIsRiskedAndProbesKeepTheirPace() {
    queue(100);
    outage(190);
    assertThat(trialSeconds()).containsExactly(60L, 120L, 180L);
    assertThat(probeSeconds).startsWith(1L, 3L, 7L, 12L).endsWith(175L, 185L, 190L);
    healthy(5);
    assertThat(delivered + unknown).isEqualTo(100);
  }

  @Test
  void aPartnerThatNeverAnswersAProbeIsBackWithinAMinute() {
    queue(100);
    outage(10);
    pass(50, losing(call -> false));
    assertThat(delivered).isEqualTo(100 - 16);
  }

  @Test
  void whileProbesPassAndMessagesFailTrialsSlowDownAndEachHasItsProbe() {
    probeResult = () -> PASSES;
    queue(100);
    outage(190);
    assertThat(trialSeconds()).containsExactly(1L, 3L, 7L, 15L, 31L, 63L, 118L, 173L);
    assertThat(probeSeconds).isEqualTo(trialSeconds());
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void oneDeadBackendOfTwoCostsFewMessagesAndItsReturnNeedsNoOperator(long seed) {
    Random backend = new Random(seed);
    probeResult = () -> seed % 2 == 0 || backend.nextBoolean() ? PASSES : FAILS;
    queue(3_000);
    pass(45, losing(call -> backend.nextBoolean()));
    assertThat(unknown).isLessThanOrEqualTo(40);
    healthy(60);
    assertThat(delivered + unknown).isEqualTo(3_000);
  }

  @Test
  void successesThatWereAlreadyInFlightDoNotCloseIt() {
    gate = gate(100, 0);
    queue(3_000);
    for (int i = 0; i < 10; i++) {
      inFlight.remove().permit().failed(UNKNOWN);
    }
    pass(0, losing(call -> false));
    assertThat(delivered).isEqualTo(90);
    assertThat(gate.isCircuitOpen()).isTrue();
  }

  @Test
  void lookUpsThatSucceedDoNotHideChargesThatFail() {
    probeResult = () -> PASSES;
    for (int message = 0; message < 3_000; message++) {
      safeToRepeat = message % 5 != 0;
      enter(message, 1);
    }
    pass(45, losing(call -> call.message() % 5 == 0));
    assertThat(unknown).isLessThanOrEqualTo(40);
  }

  @Test
  void anOccasionalUnknownOutcomeLeavesItClosed() {
    queue(3_000);
    pass(0, losing(call -> call.message() % 5 == 0));
    assertThat(delivered).isEqualTo(2_400);
  }

  @Test
  void aRunOfBadMessagesDoesNotHoldUpTheGoodOnesBehindIt() {
    probeResult = () -> PASSES;
    queue(3_000);
    pass(30, losing(call -> call.message() < 100));
    assertThat(delivered).isEqualTo(2_900);
  }

  @Test
  void aLaterOutageStartsWithShortWaitsAgain() {
    probeResult = () -> PASSES;
    queue(200);
    outage(200);
    healthy(100);
    calls.clear();
    queue(100);
    outage(10);
    assertThat(trialSeconds()).endsWith(301L, 303L, 307L);
  }

  @Test
  void aCircuitAfterOfZeroTurnsBothTriggersOff() {
    gate.setLimits(new Gate.Limits(16, 0, 0));
    queue(200);
    pass(0, losing(call -> call.message() < 100 || call.message() % 2 == 0));
    assertThat(calls).hasSize(200);
    assertThat(probeSeconds).isEmpty();
  }

  @Test
  void noProbeGoesBeforeRetryAfter() {
    queue(100);
    pass(31, call -> call.permit().failed(new Gate.Miss("429", Duration.ofSeconds(30), false)));
    assertThat(probeSeconds).containsExactly(30L);
  }

  @Test
  void aWaitThatAProbeIsGivenHoldsUntilTheMinutesTrial() {
    probeResult = () -> new Probe.Result(false, Duration.ofHours(1));
    queue(100);
    outage(60);
    assertThat(probeSeconds).containsExactly(1L);
    assertThat(trialSeconds()).containsExactly(60L);
  }

  @Test
  void probesKeepToTheRate() {
    gate = gate(16, 0.1);
    queue(100);
    outage(125);
    assertThat(probeSeconds).containsExactly(100L, 110L, 120L);
  }

  @Test
  void aPausedPartnerGetsNoProbeAndItsResumeForgetsTheBackoff() {
    probeResult = () -> PASSES;
    queue(100);
    outage(40);
    probeSeconds.clear();
    gate.setPause(new Pause("partner:shop", 0, null, "Paused.", 0, null));
    outage(10);
    gate.setPause(null);
    healthy(0);
    assertThat(probeSeconds).isEmpty();
    assertThat(delivered + unknown).isEqualTo(100);
  }

  @Test
  void aCallThatWillNotWaitSetsOffAProbeForTheNext() {
    queue(10);
    outage(1);
    enter(10, 1, true);
    healthy(0);
    outage(3);
    enter(11, 1, true);
    healthy(0);
    enter(12, 1, true);
    assertThat(turnedAway).containsExactly(10L, 11L);
    assertThat(inFlight).extracting(Admission::message).containsExactly(12L);
  }
}
