package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.MILLI;
import static dev.triage.simulation.EventLoop.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.Feed;
import dev.triage.crash.Step;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.OwnerMark.CleanStop;
import java.util.List;
import org.junit.jupiter.api.Test;

/** When the mark of the charges has the record of a clean stop, and what that says. */
class CleanStopRecordTest {
  private World world;

  @Test
  void theRecordIsGoneBeforeTheNextProcessReceivesAndAKillLeavesNone() {
    start(1);
    stop(0);
    assertThat(record()).isEqualTo(new CleanStop(List.of(), OwnerMark.NEVER));

    world.send(Feed.CHARGES, -1);
    Instance.start(world, 0, 0);
    world.instances[0].killAt(Hazard.KILL_BEFORE_CALL, 0);
    world.loop.run(500 * MILLI);
    assertThat(world.instances[0].isAlive()).isFalse();
    assertThat(record()).isNull();
  }

  @Test
  void theNextCleanStopListsWhatAKilledProcessHadBegun() {
    start(1);
    world.instances[0].killAt(Hazard.KILL_AFTER_CALL, 0);
    world.send(Feed.CHARGES, -1);
    world.loop.run(SECOND);
    world.broker.full = true; // So that it cannot leave as a dead letter.
    Instance.start(world, 0, 0);
    world.loop.run(SECOND);
    stop(0);
    assertThat(record().begun()).hasSize(1);
  }

  @Test
  void keysThatAKilledProcessMayHaveUsedLeaveOlderMessagesInDoubt() {
    start(1);
    world.partners.setFate(0, Step.CHARGE, FakePartners.Fate.HEALTHY);
    world.instances[0].killAt(Hazard.KILL_AFTER_CALL, 1); // The receipt.
    long sent = world.loop.millis();
    world.send(Feed.CHARGES, -1);
    world.loop.run(SECOND);
    Instance.start(world, 0, 0);
    world.loop.run(SECOND);
    stop(0);
    assertThat(record().unknownUntil()).isGreaterThan(sent);
  }

  @Test
  void aPastThatWasUnknownStaysUnknown() {
    start(1);
    world.instances[0].kill(Hazard.KILL);
    world.tables = new Tables(false);
    world.tables.generation++;
    Instance.start(world, 0, 0);
    world.loop.run(SECOND);
    stop(0);
    assertThat(record().unknownUntil()).isEqualTo(mark().since());
  }

  @Test
  void aStopWhileTheLedgerIsDownRecordsNothing() {
    start(1);
    world.ledgerOutage = Hazard.LEDGER_DOWN;
    stop(0);
    assertThat(record()).isNull();
  }

  @Test
  void anOwnerRecordsNothingWhileAnotherInstanceConsumesAndThatOneDoesLater() {
    start(2);
    assertThat(world.broker.queue("charges").subscriptions).hasSize(2);
    stop(0);
    assertThat(record()).isNull();
    stop(1);
    assertThat(record()).isNotNull();
  }

  @Test
  void aStopBetweenTwoSubscriptionsIsRecordedToo() {
    start(2);
    stop(0);
    while (!world.broker.queue("charges").subscriptions.isEmpty()) {
      world.loop.run(10 * MILLI); // Without the owner's heartbeat, the other instance leaves.
    }

    stop(1);

    assertThat(record()).isNotNull();
  }

  @Test
  void anInstanceThatWasKilledCountsAsAConsumerForFiveMinutes() {
    start(2);
    world.instances[1].kill(Hazard.KILL);
    stop(0);
    assertThat(record()).isNull();

    Instance.start(world, 0, 0);
    world.loop.run(300 * SECOND);
    stop(0);
    assertThat(record()).isNotNull();
  }

  @Test
  void aCallThatIsClaimedAsTheFeedStopsIsNotMade() {
    start(1);
    duringTheClaim(() -> world.instances[0].restart());
    assertThat(world.partners.calls).isEmpty();
    assertThat(record().begun()).isEmpty();
  }

  @Test
  void aStopThatGivesUpOnARunRecordsNothing() {
    start(1);
    duringTheClaim(
        () -> {
          world.instances[0].restart();
          world.loop.block(20 * SECOND);
        });
    assertThat(world.trace.log()).contains("still running");
    assertThat(record()).isNull();
  }

  private void duringTheClaim(Runnable action) {
    world.send(Feed.CHARGES, -1);
    world.instances[0].afterCommit =
        what -> {
          if (what.startsWith("claim")) {
            action.run();
          }
        };
    try (LogCapture unused = new LogCapture()) {
      LogCapture.TRACE.set(world.trace);
      world.loop.run(30 * SECOND);
    } finally {
      LogCapture.TRACE.remove();
    }
    assertThat(world.instances[0].isAlive()).isFalse();
  }

  private void start(int instances) {
    world = new World(1, instances);
    world.restartsProcesses = false;
    for (int number = 0; number < instances; number++) {
      Instance.start(world, number, 0);
      world.loop.run(4 * SECOND);
    }
  }

  private void stop(int number) {
    Instance instance = world.instances[number];
    instance.run(instance::restart);
    world.loop.run(4 * SECOND);
    assertThat(instance.isAlive()).isFalse();
  }

  private OwnerMark mark() {
    return world.broker.queue("charges").mark;
  }

  private CleanStop record() {
    return mark().stop();
  }
}
