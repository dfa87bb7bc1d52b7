package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.MILLI;

import dev.triage.crash.Fault;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.WaitQueues;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Wait queues on the {@link FakeBroker}. Commits, requests and removals travel with the
 * subscription's acknowledgements, so a connection that breaks loses the latest of them all.
 */
final class FakeWaitQueues implements WaitQueues {
  private final World world;
  private final FakeSubscription subscription;
  private final FakeBroker.Queue feedQueue;
  private final List<Arrival> arrivals = new ArrayList<>();
  private final List<Runnable> transaction = new ArrayList<>();
  private final List<Long> obsolete = new ArrayList<>();
  private int committing;

  FakeWaitQueues(World world, FakeSubscription subscription, FakeBroker.Queue feedQueue) {
    this.world = world;
    this.subscription = subscription;
    this.feedQueue = feedQueue;
  }

  @Override
  public List<IndexRecord> readIndex() throws BrokerException {
    subscription.requireConnection();
    if (!feedQueue.waitIndex.isEmpty()) {
      world.count(Hazard.WAIT_INDEX_READ);
    }
    return List.copyOf(feedQueue.waitIndex.values());
  }

  @Override
  public void write(List<Move> moves, List<IndexRecord> records) throws BrokerException {
    subscription.instance.reach(Hazard.KILL_BEFORE_MOVE);
    subscription.heartbeat();
    world.broker.largestBatch = Math.max(world.broker.largestBatch, moves.size());
    for (Move move : moves) {
      FakeMessage message = (FakeMessage) move.message();
      String name = WaitQueues.nameOf(feedQueue.name, move.queue());
      String what = message == null ? "a marker" : message.id();
      world.trace.note(subscription.instance.name, "moves " + what + " to " + name + move.label());
      if (message != null && message.deliveries() >= 4) {
        world.count(Hazard.MOVE_NEAR_DELIVERY_LIMIT);
      }
      world.broker.lostMoves.merge(what, 1, Integer::sum);
      Runnable removal = message == null ? () -> {} : subscription.removalOf(message);
      transaction.add(
          () -> {
            removal.run();
            world.broker.lostMoves.remove(what);
            world.broker.putCopy(name, message, move.label());
          });
    }
    records.forEach(it -> transaction.add(() -> feedQueue.waitIndex.put(it.number(), it)));
    commit();
  }

  private void commit() {
    if (committing > 0 || transaction.isEmpty()) {
      return;
    }
    List<Runnable> changes = List.copyOf(transaction);
    transaction.clear();
    committing = changes.size();
    subscription.send(
        "a commit",
        () -> {
          if (world.broker.full || world.broker.movesToRefuse-- > 0) {
            world.count(Hazard.MOVE_REFUSED);
            int from = world.loop.elapsed();
            world.record(Fault.BROKER_FULL, from, 0, null);
            world.loop.after(100 * MILLI, () -> world.record(Fault.BROKER_CUT, from, 0, null));
            subscription.cut(0);
            return;
          }
          changes.forEach(Runnable::run);
          world.count(Hazard.MOVE);
          world.trace.note("broker", "commits the moves from " + feedQueue.name);
          if (feedQueue.waitIndex.size() > MOST_RECORDS) {
            world.loop.fail(new AssertionError("The index has too many records."));
          }
          world.loop.after(
              world.broker.commitDelay + world.random.nextLong(20 * MILLI), () -> committing = 0);
          subscription.instance.reach(Hazard.KILL_AFTER_MOVE);
        });
  }

  @Override
  public void removeRecords(Collection<Long> numbers) {
    obsolete.addAll(numbers);
  }

  @Override
  public int uncommitted() {
    return committing + transaction.size();
  }

  @Override
  public void request(int queue, int count) throws BrokerException {
    subscription.heartbeat();
    subscription.send(
        "a request",
        () -> {
          for (int i = 0; i < count; i++) {
            arrivals.add(answer(queue));
          }
        });
  }

  /**
   * A busy broker has nothing to send, and one that took back copies may send them in any order.
   */
  private Arrival answer(int number) {
    FakeBroker.Queue queue = world.broker.queue(WaitQueues.nameOf(feedQueue.name, number));
    List<Map.Entry<String, FakeBroker.Entry>> free =
        queue.entries.entrySet().stream().filter(it -> it.getValue().holder == null).toList();
    if (free.isEmpty() || world.random.nextInt(20) == 0) {
      return new Arrival(number, null, null, false, 0);
    }
    var returned = free.stream().filter(it -> it.getValue().wasReturned).toList();
    var next = returned.isEmpty() ? free.get(0) : world.pick(returned);
    FakeBroker.Entry entry = next.getValue();
    boolean redelivered = entry.wasDelivered;
    FakeMessage message =
        entry.message == null
            ? null
            : entry.message.flagged(
                redelivered || entry.message.redelivered(), world.broker.deliver(entry));
    subscription.hold(queue, next.getKey(), message);
    return new Arrival(number, message, entry.label, redelivered, entry.storedAt);
  }

  @Override
  public List<Arrival> poll() throws BrokerException {
    subscription.heartbeat();
    commit();
    if (uncommitted() == 0) {
      for (long number : obsolete) {
        subscription.send("a record's removal", () -> feedQueue.waitIndex.remove(number));
      }
      obsolete.clear();
    }
    List<Arrival> came = List.copyOf(arrivals);
    arrivals.clear();
    return came;
  }
}
