package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.Fault;
import dev.triage.crash.Feed;
import dev.triage.crash.Step;
import dev.triage.status.Backlog;
import org.junit.jupiter.api.Test;

/** A message keeps its age when it is moved to a wait queue. */
class BacklogAgeTest {
  private final World world = World.withDefaultLimits();

  @Test
  void theAgeOfABacklogCountsFromItsOldestMessage() {
    world.settings = new Settings(500, 2, 3, false, false);
    world.partners.outages.put(Step.ORDER, Fault.PARTNER_DOWN);
    Instance.start(world, 0, 0);
    world.loop.run(5 * SECOND);
    send(10);
    world.loop.run(60 * SECOND);
    // These take the places in memory, since they have not been tried.
    send(6_000);
    world.loop.run(60 * SECOND);

    Backlog backlog = world.instances[0].backlog(Feed.ORDERS);
    assertThat(backlog.messages()).isEqualTo(6_010);
    assertThat(backlog.ageSeconds()).isBetween(119L, 121L);
  }

  private void send(int messages) {
    for (int i = 0; i < messages; i++) {
      world.send(Feed.ORDERS, -1);
    }
  }
}
