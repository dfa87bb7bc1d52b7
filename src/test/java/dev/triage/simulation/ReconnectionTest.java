package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReconnectionTest {
  private final World world = new World(1, 1);

  @Test
  void anIdleFeedThatLostItsConnectionTwiceIsNotStalled() {
    loseTheConnection(2);
    assertThat(world.alerts).isEmpty();
  }

  @Test
  void aFeedThatKeepsLosingItsConnectionIsStalled() {
    loseTheConnection(10);
    assertThat(world.alerts).isNotEmpty();
  }

  private void loseTheConnection(int times) {
    Instance.start(world, 0, 0);
    for (int n = 0; n < times; n++) {
      world.loop.run(2 * SECOND);
      assertThat(world.broker.subscriptions()).isNotEmpty();
      world.broker.subscriptions().forEach(subscription -> subscription.cut(0));
    }
    world.loop.run(30 * SECOND);
  }
}
