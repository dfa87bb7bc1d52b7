package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.Fault;
import dev.triage.crash.Feed;
import dev.triage.crash.Step;
import dev.triage.simulation.FakePartners.Fate;
import org.junit.jupiter.api.Test;

class RestoredVerificationTest {
  @Test
  void aWaitThatARestoredLedgerShowsAsOverStartsAgain() {
    World world = new World(1, 1);
    world.settings = new Settings(4, 8, 10, false, false, true);
    world.charges.killsLeft = 0;
    world.partners.setFate(0, Step.CHARGE, Fate.HEALTHY);
    world.partners.outages.put(Step.CHARGE, Fault.PARTNER_HANGS);
    Instance.start(world, 0, 0);
    world.send(Feed.CHARGES, -1);
    world.loop.run(3 * SECOND);
    Tables backup = new Tables(false);
    backup.generation = world.tables.generation + 1;
    backup.attempts.putAll(world.tables.attempts);
    backup.calls.putAll(world.tables.calls);
    assertThat(backup.text()).contains("askAt");

    // The process that is killed here could have made another attempt just now.
    world.restartsProcesses = false;
    world.instances[0].kill(Hazard.KILL);
    world.partners.outages.clear();
    world.loop.run(60 * SECOND);
    world.tables = backup;
    Instance.start(world, 0, 0);

    world.loop.run(3 * SECOND);
    assertThat(world.trace.toString()).doesNotContain("is looked up");
    world.loop.run(3 * SECOND);
    assertThat(world.trace.toString()).contains("is looked up");
  }
}
