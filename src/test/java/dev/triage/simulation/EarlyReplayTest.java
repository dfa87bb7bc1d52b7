package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.MILLI;
import static dev.triage.simulation.EventLoop.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.Feed;
import dev.triage.crash.History.Called;
import dev.triage.crash.Step;
import dev.triage.simulation.FakePartners.Fate;
import org.junit.jupiter.api.Test;

class EarlyReplayTest {
  @Test
  void aReplayThatArrivesBeforeItsHoldHasBegunStillGoesFirst() {
    for (long seed = 1; seed <= 20; seed++) {
      World world = new World(seed, 1);
      world.settings = new Settings(2, 8, 3, true, false);
      world.partners.setFate(0, Step.PRICE, Fate.REJECTED_UNTIL_FIXED);
      world.partners.setFate(1, Step.PRICE, Fate.HEALTHY);
      Instance.start(world, 0, 0);
      world.send(Feed.PRICES, 0);
      world.send(Feed.PRICES, 0);
      replayAtOnce(world);
      world.loop.run(10 * SECOND);

      assertThat(world.partners.calls)
          .as("seed %d", seed)
          .extracting(Called::id)
          .containsExactly(0, 0, 1);
    }
  }

  /** From a task of its own, which can run while the dead letter's writer waits for the broker. */
  private static void replayAtOnce(World world) {
    for (FakeMessage letter : world.broker.browse("DLQ.prices")) {
      world.partners.fixBelow(1);
      world.replay(Feed.PRICES, letter);
    }
    if (world.broker.browse("DLQ.prices").isEmpty()) {
      world.loop.after(MILLI / 10, () -> replayAtOnce(world));
    }
  }
}
