package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.MILLI;
import static dev.triage.simulation.EventLoop.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.Feed;
import dev.triage.crash.History.Called;
import dev.triage.crash.Step;
import dev.triage.simulation.FakePartners.Fate;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A call has ended, its write waits for the ledger, and then its run is interrupted. */
class InterruptedWriteTest {
  private final World world = new World(1, 1);

  @Test
  void aChargeThatSucceededIsNotInDoubtAfterAnEdit() {
    callAndLoseTheLedger(Feed.CHARGES, Fate.HEALTHY);
    editAndRestoreTheLedger();
    assertThat(reasons(Feed.CHARGES)).isEmpty();
    assertThat(world.partners.calls)
        .extracting(Called::step)
        .containsExactly(Step.CHARGE, Step.RECEIPT);
  }

  @Test
  void aChargeThatSucceededIsNotInDoubtAfterAStopOnceTheLedgerIsBack() {
    callAndLoseTheLedger(Feed.CHARGES, Fate.HEALTHY);
    world.ledgerOutage = null;
    world.instances[0].restart();
    world.loop.run(20 * SECOND);
    assertThat(reasons(Feed.CHARGES)).isEmpty();
    assertThat(world.partners.calls)
        .extracting(Called::step)
        .containsExactly(Step.CHARGE, Step.RECEIPT);
  }

  @Test
  void aChargeThatWasDeclinedHasSpentItsAttemptAfterAnEdit() {
    callAndLoseTheLedger(Feed.CHARGES, Fate.ALWAYS_DECLINED);
    editAndRestoreTheLedger();
    assertThat(reasons(Feed.CHARGES)).containsExactly("exhausted");
    assertThat(world.partners.calls).hasSize(world.settings.attempts());
  }

  @Test
  void noAttemptFollowsOneThatIsNotSaved() {
    callAndLoseTheLedger(Feed.PRICES, Fate.ALWAYS_DECLINED);
    world.instances[0].applySettings();
    world.loop.run(5 * SECOND);
    assertThat(world.partners.calls).hasSize(1);
    editAndRestoreTheLedger();
    assertThat(world.partners.calls).hasSize(world.settings.attempts());
  }

  private void callAndLoseTheLedger(Feed feed, Fate fate) {
    feed.steps().forEach(step -> world.partners.setFate(0, step, fate));
    Instance.start(world, 0, 0);
    world.send(feed, -1);
    while (world.partners.calls.isEmpty() && world.loop.nanos() < SECOND) {
      world.loop.run(MILLI / 100);
    }
    world.ledgerOutage = Hazard.LEDGER_DOWN;
    world.loop.run(1200 * MILLI);
    assertThat(world.partners.calls).hasSize(1);
    assertThat(world.hazards).contains(Hazard.LEDGER_DOWN);
  }

  private void editAndRestoreTheLedger() {
    world.instances[0].applySettings();
    world.loop.run(2 * SECOND);
    world.ledgerOutage = null;
    world.loop.run(60 * SECOND);
    assertThat(world.broker.browse("charges")).isEmpty();
    assertThat(world.broker.browse("prices")).isEmpty();
  }

  private List<Object> reasons(Feed feed) {
    return world.broker.browse("DLQ." + feed.queue()).stream()
        .map(it -> it.properties().get("triageReason"))
        .toList();
  }
}
