package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.Fault;
import dev.triage.crash.Feed;
import dev.triage.crash.Outcome;
import dev.triage.crash.Step;
import dev.triage.gate.Pauses;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The fake broker fails a history in which a message is given back for the tenth time. */
class DeliveryLimitTest {
  private static final int MESSAGES = 12;

  @ParameterizedTest(name = "seed {0}, {1} instances, paused: {2}")
  @CsvSource({"1,1,false", "2,1,false", "3,1,true", "4,1,true", "5,2,false", "7,2,true"})
  void waitingMessagesOutlastThirtyRestartsInOrder(long seed, int instances, boolean paused) {
    World world = new World(seed, instances);
    world.settings = new Settings(500, 2, 3, false, false);
    world.broker.limitsDeliveries = true;
    world.partners.outages.put(Step.PRICE, Fault.PARTNER_DOWN);
    world.partners.outages.put(Step.ORDER, Fault.PARTNER_DOWN);
    IntStream.range(0, instances).forEach(number -> Instance.start(world, number, 0));
    for (int id = 0; id < 2 * MESSAGES; id++) {
      boolean price = id < MESSAGES;
      world.partners.setFate(id, price ? Step.PRICE : Step.ORDER, FakePartners.Fate.HEALTHY);
      world.send(price ? Feed.PRICES : Feed.ORDERS, price ? 0 : -1);
    }

    String pause = Pauses.ofFeed(Feed.PRICES.queue());
    for (int restart = 0; restart < 30; restart++) {
      world.loop.run(5 * SECOND);
      if (paused && restart == 6) {
        world.instances[0].pauses().begin(pause, "Maintenance.", 0, null);
      }
      world.instances[restart % instances].restart();
    }
    world.loop.run(5 * SECOND);
    world.instances[0].run(() -> world.instances[0].pauses().end(pause));
    world.partners.outages.clear();
    world.loop.run(200 * SECOND);

    var accepted = world.partners.calls.stream().filter(it -> it.outcome() == Outcome.ACCEPTED);
    assertThat(accepted.map(call -> call.id()))
        .hasSize(2 * MESSAGES)
        .containsSubsequence(IntStream.range(0, MESSAGES).boxed().toList());
    assertThat(world.hazards).contains(Hazard.MOVE_NEAR_DELIVERY_LIMIT);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void waitingMessagesOutlastThirtyProcessesThatEndAtTheirFirstCall(long seed) {
    World world = new World(seed, 1);
    world.settings = new Settings(500, 2, 3, false, false);
    world.broker.limitsDeliveries = true;
    for (int id = 0; id < MESSAGES; id++) {
      world.partners.setFate(id, Step.PRICE, FakePartners.Fate.HEALTHY);
      world.send(Feed.PRICES, id % 3);
    }
    world.restartsProcesses = false;

    for (int start = 0; start < 30; start++) {
      Instance.start(world, 0, 0);
      world.instances[0].killAt(Hazard.KILL_BEFORE_CALL, 0);
      world.loop.run(20 * SECOND);
      assertThat(world.instances[0].isAlive()).isFalse();
    }
    Instance.start(world, 0, 0);
    world.loop.run(20 * SECOND);

    assertThat(world.partners.calls).extracting(call -> call.id()).hasSize(MESSAGES);
    assertThat(world.broker.browseWithCopies("prices")).isEmpty();
  }
}
