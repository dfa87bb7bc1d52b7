package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.Fault;
import dev.triage.crash.Feed;
import dev.triage.crash.Step;
import org.junit.jupiter.api.Test;

/** More messages are to be moved than fit into the commits that end within {@code stall-after}. */
class SlowMovesTest {
  @Test
  void aFeedIsNotStalledWhileItsMovesGoOn() {
    World world = moveWithCommitsOf(Settings.STALL_AFTER_MILLIS * SECOND / 2_000);

    assertThat(world.broker.browse("orders")).hasSizeBetween(100, 2_500);
    assertThat(world.alerts).isEmpty();
  }

  @Test
  void aFeedIsStalledWhenTheBrokerTakesNoMore() {
    World world = moveWithCommitsOf(3_600 * SECOND);

    assertThat(world.trace.toString().lines().filter(line -> line.contains("orders is stalled")))
        .isNotEmpty()
        .allMatch(line -> line.contains("is to go to a wait queue"));
  }

  private static World moveWithCommitsOf(long nanos) {
    World world = World.withDefaultLimits();
    world.settings = new Settings(500, 2, 3, false, false);
    world.broker.commitDelay = nanos;
    world.partners.outages.put(Step.ORDER, Fault.PARTNER_DOWN);
    for (int i = 0; i < 5_500; i++) {
      world.send(Feed.ORDERS, -1);
    }
    Instance.start(world, 0, 0);
    world.loop.run(5 * Settings.STALL_AFTER_MILLIS * SECOND / 2_000);
    return world;
  }
}
