package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.MILLI;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.Subscription;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * A connection to a queue of the {@link FakeBroker}. Acknowledgements travel in order and take
 * time, so a connection that breaks loses the latest of them.
 */
final class FakeSubscription implements Subscription {
  final Instance instance;
  private final World world;
  private final FakeBroker.Queue queue;
  private final boolean leased;
  private final Deque<String> acknowledgements = new ArrayDeque<>();
  private boolean broken;
  private boolean failureNoticed;
  private boolean closed;
  private int unacknowledged;
  private long received;
  private long latestReceivedAt;

  FakeSubscription(World world, Instance instance, FakeBroker.Queue queue, boolean leased) {
    this.world = world;
    this.instance = instance;
    this.queue = queue;
    this.leased = leased;
    queue.subscriptions.add(this);
  }

  /** The connection breaks. The instance hears of it later, and the broker later still. */
  void cut(long untilNoticed) {
    if (!broken) {
      broken = true;
      if (!acknowledgements.isEmpty()) {
        world.count(Hazard.LOST_ACKNOWLEDGEMENT);
        world.trace.note("broker", "loses the acknowledgements of " + acknowledgements);
        acknowledgements.clear();
      }
      world.loop.after(
          untilNoticed,
          () -> {
            failureNoticed = true;
            world.loop.after(world.random.nextLong(80 * MILLI), this::returnMessages);
          });
    }
  }

  private void returnMessages() {
    queue.subscriptions.remove(this);
    for (FakeBroker.Entry entry : queue.entries.values()) {
      if (entry.holder == this) {
        entry.holder = null;
      }
    }
    queue.wakeSubscribers();
  }

  void wake() {
    instance.wake(queue.name);
  }

  /** Whether the instance has stopped working on what it received here. */
  boolean hasEnded() {
    return closed || !instance.isAlive();
  }

  @Override
  public boolean isLeased() {
    return leased;
  }

  @Override
  public OwnerMark readMark() throws BrokerException {
    requireConnection();
    return queue.mark;
  }

  @Override
  public void writeMark(
      String ledger, boolean sharedLedger, boolean tookOver, String progress, Long inheritedUntil)
      throws BrokerException {
    requireConnection();
    queue.mark =
        new OwnerMark(
            ledger, sharedLedger, tookOver, world.loop.millis(), progress, inheritedUntil, null);
  }

  @Override
  public void subscribe(String selector, boolean ordered) throws BrokerException {
    requireConnection();
    world.trace.note(instance.name, (leased ? "leases " : "joins ") + queue.name);
  }

  private void requireConnection() throws BrokerException {
    failureNoticed |= broken;
    heartbeat();
  }

  @Override
  public List<InboundMessage> receive(long waitMillis) throws BrokerException {
    heartbeat();
    if (broken) {
      return List.of();
    }
    for (FakeBroker.Entry entry : queue.entries.values()) {
      if (entry.holder == null) {
        FakeMessage message = entry.message.flagged(entry.wasDelivered);
        entry.holder = this;
        entry.wasDelivered = true;
        received++;
        unacknowledged++;
        latestReceivedAt = Math.max(latestReceivedAt, message.receivedAt());
        world.trace.note(
            instance.name, "receives " + message.id() + (message.redelivered() ? " again" : ""));
        return List.of(message);
      }
    }
    return List.of();
  }

  @Override
  public boolean wasOvertaken(String key, InboundMessage message) {
    return false;
  }

  @Override
  public void heartbeat() throws BrokerException {
    if (!isAlive()) {
      throw new BrokerException("Connection reset");
    }
  }

  @Override
  public boolean isAlive() {
    return !failureNoticed && !hasEnded();
  }

  @Override
  public boolean acknowledge(InboundMessage message) {
    instance.reach(Hazard.KILL_BEFORE_ACKNOWLEDGEMENT);
    if (!isAlive()) {
      return false;
    }
    unacknowledged--;
    world.trace.note(
        instance.name, "acknowledges " + message.id() + (broken ? ", which is lost" : ""));
    if (broken) {
      world.count(Hazard.LOST_ACKNOWLEDGEMENT);
    } else {
      acknowledgements.add(message.id());
      world.loop.after(world.random.nextLong(40 * MILLI), this::deliverAcknowledgement);
    }
    return true;
  }

  private void deliverAcknowledgement() {
    String id = acknowledgements.poll();
    if (id != null && queue.entries.remove(id) == null) {
      world.loop.fail(new AssertionError(id + " was acknowledged twice."));
    }
  }

  @Override
  public long received() {
    return received;
  }

  @Override
  public long latestReceivedAt() {
    return latestReceivedAt;
  }

  @Override
  public void close() {
    if (hasEnded()) {
      return;
    }
    closed = true;
    world.trace.note(instance.name, "closes its subscription to " + queue.name);
    if (unacknowledged > 0) {
      instance.releasedMessages();
    }
    if (!broken) {
      while (!acknowledgements.isEmpty()) {
        deliverAcknowledgement();
      }
      returnMessages();
    }
  }
}
