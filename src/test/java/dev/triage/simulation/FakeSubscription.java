package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.MILLI;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.Subscription;
import dev.triage.messaging.WaitQueues;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A connection to a queue of the {@link FakeBroker}. Acknowledgements and moves travel in order and
 * take time, so a connection that breaks loses the latest of them.
 */
final class FakeSubscription implements Subscription {
  private record Command(String what, Runnable effect) {}

  final Instance instance;
  private final World world;
  private final FakeBroker.Queue queue;
  private final boolean leased;
  private final Deque<Command> commands = new ArrayDeque<>();

  /** By a message's id, what takes it or its copy off its queue. */
  private final Map<String, Runnable> removals = new HashMap<>();

  private boolean broken;
  private boolean failureNoticed;
  private boolean closed;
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
      if (!commands.isEmpty()) {
        world.count(Hazard.LOST_ACKNOWLEDGEMENT);
        world.trace.note("broker", "loses " + commands.stream().map(Command::what).toList());
        commands.clear();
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
    world.broker.returnMessagesOf(this);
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

  @Override
  public WaitQueues openWaitQueues() {
    return new FakeWaitQueues(world, this, queue);
  }

  void requireConnection() throws BrokerException {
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
        FakeMessage message =
            entry.message.flagged(entry.wasDelivered, world.broker.deliver(entry));
        hold(queue, message.id(), message);
        received++;
        latestReceivedAt = Math.max(latestReceivedAt, message.receivedAt());
        return List.of(message);
      }
    }
    return List.of();
  }

  /**
   * The broker sends an entry of a queue. A marker, which has no message, is acknowledged at once.
   */
  void hold(FakeBroker.Queue from, String entryId, FakeMessage message) {
    FakeBroker.Entry entry = from.entries.get(entryId);
    entry.holder = this;
    entry.wasDelivered = true;
    Runnable removal =
        () -> {
          if (from.entries.remove(entryId) == null) {
            world.loop.fail(new AssertionError(entryId + " was acknowledged twice."));
          }
        };
    if (message == null) {
      send("the acknowledgement of a marker", removal);
      return;
    }
    if (removals.put(message.id(), removal) != null) {
      world.loop.fail(new AssertionError(message.id() + " is on two queues."));
    }
    String again = message.redelivered() ? " again" : "";
    world.trace.note(
        instance.name,
        "receives " + message.id() + again + (from == queue ? "" : " from " + from.name));
  }

  Runnable removalOf(InboundMessage message) {
    return Objects.requireNonNull(removals.remove(message.id()), "It was settled or moved before.");
  }

  void send(String what, Runnable effect) {
    if (!broken) {
      commands.add(new Command(what, effect));
      world.loop.after(world.random.nextLong(40 * MILLI), this::deliverCommand);
    }
  }

  private void deliverCommand() {
    Command next = commands.poll();
    if (next != null) {
      next.effect().run();
    }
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
    world.trace.note(
        instance.name, "acknowledges " + message.id() + (broken ? ", which is lost" : ""));
    if (broken) {
      world.count(Hazard.LOST_ACKNOWLEDGEMENT);
    }
    send("the acknowledgement of " + message.id(), removalOf(message));
    return true;
  }

  @Override
  public boolean confirmAcknowledgements() {
    failureNoticed |= broken;
    while (isAlive() && !commands.isEmpty()) {
      deliverCommand();
    }
    return isAlive();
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
    if (!removals.isEmpty()) {
      instance.releasedMessages();
    }
    if (!broken) {
      while (!commands.isEmpty()) {
        deliverCommand();
      }
      returnMessages();
    }
  }
}
