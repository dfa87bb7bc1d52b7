package dev.triage.simulation;

import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.WaitQueues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The broker's side: queues that outlast a restart. Instances use a {@link BrokerClient}. */
final class FakeBroker {
  static final class Entry {
    /** Null for a marker on a wait queue. */
    final FakeMessage message;

    /** The subscription that has received it; null while it waits. */
    FakeSubscription holder;

    boolean wasDelivered;
    int deliveries;

    /** A consumer has left it unacknowledged since the broker started. */
    boolean wasReturned;

    // Of a copy on a wait queue, whose message keeps its id and its position.
    String label;
    long storedAt;

    Entry(FakeMessage message) {
      this.message = message;
    }
  }

  static final class Queue {
    final String name;
    final Map<String, Entry> entries = new LinkedHashMap<>();
    final List<FakeSubscription> subscriptions = new ArrayList<>();
    final Map<Long, WaitQueues.IndexRecord> waitIndex = new LinkedHashMap<>();
    OwnerMark mark;

    /** The instance that last had the lease. */
    int owner = -1;

    Queue(String name) {
      this.name = name;
    }

    void wakeSubscribers() {
      subscriptions.forEach(FakeSubscription::wake);
    }
  }

  private final EventLoop loop;
  private final Map<String, Queue> queues = new LinkedHashMap<>();
  private int ids;
  private long sequence;

  boolean down;
  boolean full;
  int movesToRefuse;

  /** How much longer than usual the answer to a move's commit takes. */
  long commitDelay;

  /**
   * As Artemis, which gives up on a message after ten. A history fails if it would, unless faults
   * have undone two moves of that message.
   */
  boolean limitsDeliveries;

  /** By a message's id, the moves that were written and have not been committed. */
  final Map<String, Integer> lostMoves = new HashMap<>();

  /** The most moves that were written at once. */
  int largestBatch;

  FakeBroker(EventLoop loop) {
    this.loop = loop;
  }

  Queue queue(String name) {
    return queues.computeIfAbsent(name, Queue::new);
  }

  /** Returns the message's new id. */
  String put(String name, FakeMessage message) {
    String id = "ID:" + ++ids + "/" + message.correlationId();
    Queue queue = queue(name);
    Entry entry = new Entry(message.stored(id, loop.millis(), ++sequence));
    entry.deliveries = ids % 4; // So that the few faults of one history bring some near the limit.
    queue.entries.put(id, entry);
    queue.wakeSubscribers();
    return id;
  }

  /** Counts a delivery, and returns what the message says of the count. */
  int deliver(Entry entry) {
    return limitsDeliveries ? ++entry.deliveries : 0;
  }

  void putCopy(String waitQueue, FakeMessage message, String label) {
    Entry copy = new Entry(message);
    copy.label = label;
    copy.storedAt = loop.millis();
    queue(waitQueue).entries.put("copy " + ++ids, copy);
  }

  /** What is on a feed's queue and on its wait queues. */
  List<FakeMessage> browseWithCopies(String name) {
    return queues.values().stream()
        .filter(it -> it.name.equals(name) || it.name.startsWith(WaitQueues.PREFIX + name + "."))
        .flatMap(queue -> queue.entries.values().stream())
        .map(entry -> entry.message)
        .filter(Objects::nonNull)
        .toList();
  }

  void returnMessagesOf(FakeSubscription ended) {
    for (Queue queue : queues.values()) {
      for (Entry entry : queue.entries.values()) {
        if (entry.holder == ended) {
          entry.holder = null;
          entry.wasReturned = true;
          if (entry.deliveries >= 10 && lostMoves.getOrDefault(entry.message.id(), 0) < 2) {
            loop.fail(new AssertionError("The broker gives up on " + entry.message));
          }
        }
      }
    }
  }

  List<FakeMessage> browse(String name) {
    return queue(name).entries.values().stream().map(entry -> entry.message).toList();
  }

  List<FakeSubscription> subscriptions() {
    return queues.values().stream().flatMap(queue -> queue.subscriptions.stream()).toList();
  }

  /** As ActiveMQ by default, it forgets which messages it has delivered, apart from those named. */
  void start(Set<Integer> stillFlagged) {
    down = false;
    sequence = 0;
    for (Queue queue : queues.values()) {
      for (Entry entry : queue.entries.values()) {
        entry.wasReturned = false;
        entry.wasDelivered &=
            entry.message != null && stillFlagged.contains(entry.message.number());
      }
    }
  }
}
