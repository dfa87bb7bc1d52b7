package dev.triage.simulation;

import dev.triage.messaging.Broker;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.QueueSender;
import dev.triage.messaging.Subscription;
import java.util.function.BooleanSupplier;

/** One instance's way to the {@link FakeBroker}. */
final class BrokerClient implements Broker, QueueSender {
  private final World world;
  private final Instance instance;

  BrokerClient(World world, Instance instance) {
    this.world = world;
    this.instance = instance;
  }

  @Override
  public Subscription lease(String name) throws BrokerException {
    FakeBroker.Queue queue = reach(name);
    if (queue.subscriptions.stream().anyMatch(FakeSubscription::isLeased)) {
      return null;
    }
    if (queue.owner >= 0 && queue.owner != instance.number) {
      world.count(Hazard.TAKEOVER);
    }
    queue.owner = instance.number;
    return new FakeSubscription(world, instance, queue, true);
  }

  @Override
  public Subscription join(String name) throws BrokerException {
    return new FakeSubscription(world, instance, reach(name), false);
  }

  @Override
  public boolean advanceMark(
      String name, OwnerMark mark, String progress, BooleanSupplier stillServing)
      throws BrokerException {
    FakeBroker.Queue queue = reach(name);
    if (queue.mark.since() != mark.since() || !stillServing.getAsBoolean()) {
      return false;
    }
    queue.mark =
        new OwnerMark(
            mark.ledger(),
            mark.sharedLedger(),
            mark.tookOver(),
            mark.since(),
            progress,
            mark.inheritedUntil(),
            mark.stop());
    return true;
  }

  @Override
  public void send(String name, InboundMessage message) throws BrokerException {
    instance.block();
    instance.reach(Hazard.KILL_BEFORE_DEAD_LETTER);
    reach(name);
    boolean full = world.broker.full;
    if (!full || world.random.nextInt(4) == 0) {
      world.broker.put(name, (FakeMessage) message);
      world.trace.note("broker", message.correlationId() + " is on " + name);
    }
    if (full) {
      world.count(Hazard.BROKER_FULL);
      throw new BrokerException("The send timed out.");
    }
    instance.block();
    instance.reach(Hazard.KILL_AFTER_DEAD_LETTER);
    reach(name);
  }

  private FakeBroker.Queue reach(String name) throws BrokerException {
    if (world.broker.down || !instance.isAlive()) {
      throw new BrokerException("Connection refused");
    }
    return world.broker.queue(name);
  }
}
