package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.Fault;
import dev.triage.crash.Feed;
import dev.triage.crash.Step;
import dev.triage.delivery.waiting.WaitLimits;
import org.junit.jupiter.api.Test;

/** Until a move is committed, the broker has both the message and its copy in memory. */
class LargeMovesTest {
  private static final int MESSAGES = 100;

  /** Twenty of them fill a feed. */
  private static final String BODY = "x".repeat((int) (WaitLimits.DEFAULT.bytes() / 20) + 1);

  @Test
  void aBatchOfMovesEndsAtATenthOfAFeed() {
    World world = World.withDefaultLimits();
    world.settings = new Settings(500, 2, 3, false, false);
    world.partners.outages.put(Step.ORDER, Fault.PARTNER_DOWN);
    for (int i = 0; i < MESSAGES; i++) {
      world.send(Feed.ORDERS, -1, BODY);
    }

    Instance.start(world, 0, 0);
    world.loop.run(20 * SECOND);

    assertThat(world.broker.browse("orders")).hasSizeLessThan(5);
    assertThat(world.broker.largestBatch).isEqualTo(2);
  }
}
