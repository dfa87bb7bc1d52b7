package dev.triage.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SimulationTest {
  private final LogCapture log = new LogCapture();

  @AfterEach
  void restoreTheLog() {
    log.close();
  }

  @Test
  void theGuaranteesHoldThroughAThousandHistoriesWithEveryKindOfFault() {
    Batch batch = Batch.run(1, 1_000, false);
    if (!batch.failures().isEmpty()) {
      fail(Simulation.run(batch.failures().firstKey()).report());
    }
    for (Hazard hazard : Hazard.values()) {
      assertThat(batch.hazards().getOrDefault(hazard, 0))
          .as("histories with %s", hazard)
          .isGreaterThan(20);
    }
  }

  /**
   * A full broker refuses the dead letter and the markers, so the index lists copies that are gone.
   */
  @Test
  void aMessageThatHoldsItsOwnKeyIsNotLeftParked() {
    assertThat(Batch.run(5448, 1, false).failures()).isEmpty();
  }

  @Test
  void aSeedGivesTheSameTraceEachTimeAndAnotherSeedDoesNot() {
    String previous = "";
    for (long seed = 1; seed <= 50; seed++) {
      String trace = Simulation.run(seed).trace().toString();
      assertThat(Simulation.run(seed).trace().toString()).isEqualTo(trace).isNotEqualTo(previous);
      previous = trace;
    }
  }
}
