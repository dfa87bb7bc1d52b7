package dev.triage.gate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Retries may fail because of their messages, so only a probe can open the circuit for them. */
class FailingRetriesTest extends OnFakeClock {

  private final List<Consumer<Probe.Result>> probes = new ArrayList<>();
  private int nextMessage;

  @BeforeEach
  void thePartnerCanBeProbed() {
    probe = probes::add;
  }

  @Test
  void aFailedProbeOpensTheCircuit() {
    failRetries(9);
    assertThat(probes).isEmpty();
    failRetries(3);
    assertThat(probes).hasSize(1);
    assertThat(gate.isCircuitOpen()).isFalse();

    probes.get(0).accept(FAILS);
    calls.clear();
    failRetries(1_000);
    pass(10, call -> call.permit().failed(DOWN));

    assertThat(trialSeconds()).containsExactly(1L, 3L, 7L);
    assertThat(calls).hasSize(3);
    assertThat(probes).hasSize(1);
  }

  @Test
  void aProbeThatPassesLeavesItClosedAndTheCountStartsAgain() {
    failRetries(10);
    probes.get(0).accept(PASSES);
    failRetries(9);
    assertThat(probes).hasSize(1);
    failRetries(1);

    assertThat(probes).hasSize(2);
    assertThat(gate.isCircuitOpen()).isFalse();
  }

  @Test
  void anAnswerThatComesMeanwhileOutweighsTheProbe() {
    failRetries(10);
    queue(1);
    pass(0, call -> call.permit().answered());
    probes.get(0).accept(FAILS);

    assertThat(gate.isCircuitOpen()).isFalse();
  }

  @Test
  void aFewMessagesCauseNoProbeHoweverOftenTheyFail() {
    for (int round = 0; round < 20; round++) {
      nextMessage = 0;
      failRetries(9);
    }

    assertThat(probes).isEmpty();
  }

  private void failRetries(int count) {
    for (int i = 0; i < count; i++) {
      enter(nextMessage++, 2);
      pass(0, call -> call.permit().failed(DOWN));
    }
  }
}
