package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.MILLI;
import static dev.triage.simulation.EventLoop.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.Feed;
import dev.triage.crash.Outcome;
import dev.triage.crash.Step;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.MessageProperties;
import dev.triage.gate.Pauses;
import dev.triage.simulation.FakePartners.Fate;
import org.junit.jupiter.api.Test;

/** A charged message is on its queue at a clean stop, although a delivery of it was settled. */
class ListedAtCleanStopTest {
  private final World world = new World(1, 1);

  @Test
  void aReplayThatChargedBeforeItsDeadLetterWasTidiedUpIsNotChargedAgain() {
    world.partners.setFate(0, Step.CHARGE, Fate.REJECTED_UNTIL_FIXED);
    world.partners.setFate(0, Step.RECEIPT, Fate.PUT_OFF);
    start();
    world.send(Feed.CHARGES, -1);
    world.loop.run(SECOND);
    replay();
    world.loop.run(15 * SECOND);
    stop();

    loseTheLedgerAndStart();

    assertThat(charges()).isEqualTo(1);
    assertThat(world.broker.browse("DLQ.charges"))
        .extracting(it -> it.properties().get("triageReason"))
        .containsExactly("rejected", "outcome-unknown");
  }

  @Test
  void aMessageWhoseAcknowledgementWasLostUnnoticedAtAStopIsNotChargedAgain() {
    world.partners.setFate(0, Step.CHARGE, Fate.HEALTHY);
    world.partners.setFate(0, Step.RECEIPT, Fate.HEALTHY);
    start();
    world.send(Feed.CHARGES, -1);
    while (charges() == 0 && world.loop.nanos() < 10 * SECOND) {
      world.loop.run(MILLI / 100);
    }
    world.broker.queue("charges").subscriptions.get(0).cut(3 * SECOND);
    world.loop.run(SECOND);
    Instance first = world.instances[0];
    first.run(() -> first.pauses().begin(Pauses.ofFeed("charges"), "Maintenance.", 0, null));
    stop();
    start();
    stop();
    assertThat(world.broker.browse("charges")).hasSize(1);
    assertThat(world.broker.queue("charges").mark.stop()).isNotNull();

    loseTheLedgerAndStart();

    assertThat(charges()).isEqualTo(1);
    assertThat(world.broker.browse("charges")).isEmpty();
  }

  @Test
  void aMessageThatOutlastsItsDeliveredReplayIsNotChargedAgain() {
    world.partners.setFate(0, Step.CHARGE, Fate.REJECTED_UNTIL_FIXED);
    world.partners.setFate(0, Step.RECEIPT, Fate.HEALTHY);
    world.send(Feed.CHARGES, -1);
    var entries = world.broker.queue("charges").entries;
    FakeMessage original = world.broker.browse("charges").get(0);
    start();
    replay();
    world.loop.run(15 * SECOND);
    stop();
    entries.put(original.id(), new FakeBroker.Entry(original)); // Its acknowledgement was lost.

    loseTheLedgerAndStart();

    assertThat(charges()).isEqualTo(1);
    assertThat(entries).isEmpty();
  }

  @Test
  void aMessageThatRunsBesideItsReplayInANewLedgerIsChargedOnce() {
    world.partners.setFate(0, Step.CHARGE, Fate.REJECTED_UNTIL_FIXED);
    world.partners.setFate(0, Step.RECEIPT, Fate.HEALTHY);
    world.send(Feed.CHARGES, -1);
    FakeMessage original = world.broker.browse("charges").get(0);
    start();
    stop();
    world.broker.queue("charges").entries.put(original.id(), new FakeBroker.Entry(original));
    replay();

    loseTheLedgerAndStart();

    assertThat(charges()).isEqualTo(1);
    assertThat(world.broker.browse("charges")).isEmpty();
  }

  private void start() {
    world.restartsProcesses = false;
    Instance.start(world, 0, 0);
    world.loop.run(4 * SECOND);
  }

  private void stop() {
    Instance instance = world.instances[0];
    instance.run(instance::restart);
    world.loop.run(4 * SECOND);
    assertThat(instance.isAlive()).isFalse();
  }

  private void replay() {
    FakeMessage letter = world.broker.browse("DLQ.charges").get(0);
    var properties = Envelope.read(MessageProperties.of(letter)).replayProperties(false, false);
    world.partners.fixBelow(1);
    world.broker.put("charges", (FakeMessage) MessageProperties.relabel(letter, properties));
  }

  private void loseTheLedgerAndStart() {
    world.tables = new Tables(false);
    world.tables.generation++;
    start();
  }

  private long charges() {
    return world.partners.calls.stream()
        .filter(call -> call.step() == Step.CHARGE && call.outcome() == Outcome.ACCEPTED)
        .count();
  }
}
