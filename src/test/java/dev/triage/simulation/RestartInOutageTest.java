package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.MILLI;
import static dev.triage.simulation.EventLoop.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.Fault;
import dev.triage.crash.Feed;
import dev.triage.crash.Step;
import org.junit.jupiter.api.Test;

class RestartInOutageTest {
  @Test
  void messagesThatWereTriedBeforeARestartOpenTheCircuitAgain() {
    World world = new World(1, 1);
    world.settings = new Settings(4, 8, 3, false, false);
    world.partners.outages.put(Step.PRICE, Fault.PARTNER_DOWN);
    Instance.start(world, 0, 0);
    for (int key = 0; key < 4; key++) {
      world.partners.setFate(key, Step.PRICE, FakePartners.Fate.HEALTHY);
      world.send(Feed.PRICES, key);
    }
    world.loop.run(600 * MILLI);
    assertThat(world.partners.calls).extracting(call -> call.id()).contains(0, 1, 2, 3);

    world.instances[0].restart();
    world.loop.run(5 * SECOND);
    world.partners.outages.clear();
    world.loop.run(20 * SECOND);
    assertThat(world.broker.browse("DLQ.prices")).isEmpty();
    assertThat(world.broker.browse("prices")).isEmpty();
  }
}
