package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.Fault;
import dev.triage.crash.Feed;
import dev.triage.crash.History.Called;
import dev.triage.crash.Outcome;
import dev.triage.crash.Step;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.MessageProperties;
import dev.triage.simulation.FakePartners.Fate;
import org.junit.jupiter.api.Test;

/** A kill hides a delivery, and the message is then dead-lettered because its partner is down. */
class HiddenDeliveryTest {
  @Test
  void theReplayOfAnEarlierMessageDoesNotOverwriteIt() {
    World world = new World(1, 1);
    world.settings = new Settings(2, 8, 10, false, false);
    world.partners.setFate(0, Step.PRICE, Fate.REJECTED_UNTIL_FIXED);
    world.partners.setFate(1, Step.PRICE, Fate.HEALTHY);
    Instance.start(world, 0, 0);
    world.send(Feed.PRICES, 0);
    world.loop.run(2 * SECOND);

    world.instances[0].killAt(Hazard.KILL_AFTER_CALL, 0);
    world.onExit = lossy -> world.partners.outages.put(Step.PRICE, Fault.PARTNER_DOWN);
    world.send(Feed.PRICES, 0);
    world.loop.run(10 * SECOND);
    world.partners.outages.clear();
    world.partners.fixBelow(1);

    FakeMessage letter = world.broker.browse("DLQ.prices").get(0);
    world.replay(Feed.PRICES, letter);
    world.loop.run(5 * SECOND);

    assertThat(world.partners.calls)
        .extracting(Called::outcome)
        .containsExactly(Outcome.REJECTED, Outcome.ACCEPTED, Outcome.DECLINED, Outcome.DECLINED);
    assertThat(world.broker.browse("DLQ.prices"))
        .extracting(it -> Envelope.read(MessageProperties.of(it)).reason())
        .containsExactly("rejected", "exhausted", "superseded");
  }
}
