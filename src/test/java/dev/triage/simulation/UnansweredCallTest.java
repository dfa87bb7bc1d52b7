package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.MILLI;
import static dev.triage.simulation.EventLoop.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.Fault;
import dev.triage.crash.Feed;
import dev.triage.crash.History.Called;
import dev.triage.crash.Outcome;
import dev.triage.crash.Step;
import dev.triage.simulation.FakePartners.Fate;
import java.util.Set;
import org.junit.jupiter.api.Test;

class UnansweredCallTest {
  @Test
  void theRedeliveredFlagAloneKeepsAPutsKeyThroughARejectionAndAReplay() {
    World world = new World(1, 1);
    world.partners.setFate(0, Step.PRICE, Fate.REJECTED_UNTIL_FIXED);
    world.partners.outages.put(Step.PRICE, Fault.PARTNER_HANGS);
    Instance.start(world, 0, 0);
    world.send(Feed.PRICES, 0);
    world.loop.run(500 * MILLI);
    world.instances[0].kill(Hazard.KILL);
    world.partners.outages.clear();
    world.broker.start(Set.of(0));
    world.loop.run(10 * SECOND);

    FakeMessage letter = world.broker.browse("DLQ.prices").get(0);
    world.partners.fixBelow(1);
    world.replay(Feed.PRICES, letter);
    world.loop.run(SECOND);

    assertThat(world.partners.calls)
        .extracting(Called::outcome)
        .containsExactly(Outcome.UNANSWERED, Outcome.REJECTED, Outcome.ACCEPTED);
    assertThat(world.partners.calls)
        .extracting(Called::idempotencyKey)
        .containsOnly(world.partners.calls.get(0).idempotencyKey());
  }
}
