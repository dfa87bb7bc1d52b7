package dev.triage.delivery;

import dev.triage.camel.MessageReader;
import dev.triage.model.StepFailure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A feed's held messages, and the order gate: of the messages in one lane, only the first has a
 * delivery under way.
 */
public final class Dispatcher {
  static final int MOST_MESSAGES = 10_000;

  /**
   * A small heap lowers the limits. A held message is there up to four times: as received, as the
   * route's body, as a request, and in the embedded broker.
   */
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  public static final long MOST_BYTES = Math.min(64L * 1024 * 1024, HEAP / 16);
  static final long MOST_BYTES_IN_ALL = Math.min(256L * 1024 * 1024, HEAP / 8);

  /** Why no delivery may be under way. */
  enum Stop {
    PAUSED,
    RELOADING,
    /** An edit has changed the keys, and deliveries under the old ones have yet to end. */
    REKEYING,
    UNLINKING,
    CLOSING
  }

  /** A held message at one moment, with its run and its lane's first message, if it has them. */
  public record Seen(
      PendingMessage held, @Nullable RouteRun run, @Nullable PendingMessage ahead, int behind) {}

  public record Counts(int held, long bytes, long delivered, long deadLettered, long idleNanos) {}

  final ReceiveThrottle pace = new ReceiveThrottle();
  public final OutageQueue burials;
  final LedgerCleanup leftovers;
  final KeyJournal keyJournal;
  public final SideCalls sideCalls;
  private final Engine engine;
  private final Set<PendingMessage> all = new LinkedHashSet<>();
  private final Map<String, Deque<PendingMessage>> lanes = new HashMap<>();
  private final Set<Stop> stops = EnumSet.noneOf(Stop.class);
  private volatile FeedPlan plan;

  /** The version before an edit, and its deliveries that have yet to end. */
  private @Nullable FeedPlan outgoing;

  private final Set<Delivery> lingering = new HashSet<>();
  private int underWay;
  private long bytes;
  private long delivered;
  private long deadLettered;
  private long lastSettled = System.nanoTime();

  Dispatcher(Engine engine, FeedPlan plan) {
    this.engine = engine;
    this.plan = plan;
    this.leftovers = new LedgerCleanup(engine.ledger(), plan.queue());
    this.keyJournal = new KeyJournal(engine.ledger(), engine.ledgerOutage(), plan.queue());
    this.sideCalls = new SideCalls(engine.workers(), engine.heldBytes());
    this.burials = new OutageQueue("the dead-letter queue of " + plan.queue(), engine.workers());
  }

  public FeedPlan plan() {
    return plan;
  }

  /** The versions whose calls may be in flight. */
  synchronized List<FeedPlan> plans() {
    return outgoing == null ? List.of(plan) : List.of(plan, outgoing);
  }

  @SuppressWarnings("ReferenceEquality") // Whether the plan was swapped while the key was read.
  void add(PendingMessage held) {
    while (true) {
      FeedPlan keyedBy = plan;
      held.keys = keysOf(held, keyedBy);
      synchronized (this) {
        if (keyedBy == plan) {
          all.add(held);
          count(held.bytes);
          joinLane(held);
          startIfDue(held);
          return;
        }
      }
    }
  }

  private MessageReader.Keys keysOf(PendingMessage held, FeedPlan keyedBy) {
    return engine
        .crashGuard()
        .keysOf(held, () -> MessageReader.keys(keyedBy, held.message, held.origin));
  }

  private void joinLane(PendingMessage held) {
    String lane = held.keys.lane();
    if (lane != null) {
      lanes.computeIfAbsent(lane, key -> new ArrayDeque<>(2)).add(held);
    }
  }

  private @Nullable Deque<PendingMessage> laneOf(PendingMessage held) {
    return held.keys.lane() == null ? null : lanes.get(held.keys.lane());
  }

  private void count(long more) {
    bytes += more;
    engine.heldBytes().addAndGet(more);
  }

  /** A message that is only to be dead-lettered needs no turn, and minds no pause. */
  private void startIfDue(PendingMessage held) {
    Deque<PendingMessage> lane = laneOf(held);
    boolean due =
        held.verdict != null
            ? stops.stream().allMatch(Stop.PAUSED::equals)
            : stops.isEmpty() && (lane == null || lane.peek() == held);
    if (due && held.delivery == null && held.link.isSound()) {
      Delivery delivery = new Delivery(engine, this, plan, held);
      held.delivery = delivery;
      underWay++;
      delivery.run.later(delivery::begin);
    }
  }

  synchronized void finished(PendingMessage held, Delivery.End end) {
    if (!all.contains(held)) {
      return; // It outstayed its link.
    }
    boolean lastToLinger = lingering.remove(held.delivery) && lingering.isEmpty();
    held.delivery = null;
    if (--underWay == 0 || lastToLinger) {
      notifyAll();
    }
    if (end == Delivery.End.ABANDONED) {
      startIfDue(held);
    } else {
      settled(held, end);
    }
    rekeyIfDue();
  }

  private void settled(PendingMessage held, Delivery.End end) {
    if (isFull()) {
      notifyAll();
    }
    all.remove(held);
    count(-held.bytes);
    delivered += end == Delivery.End.DELIVERED ? 1 : 0;
    deadLettered += end == Delivery.End.DEAD_LETTERED ? 1 : 0;
    lastSettled = System.nanoTime();
    leftovers.add(held);
    leaveLane(held);
  }

  private void leaveLane(PendingMessage held) {
    Deque<PendingMessage> lane = laneOf(held);
    if (lane != null) {
      lane.remove(held);
      if (lane.isEmpty()) {
        lanes.remove(held.keys.lane());
      } else {
        startIfDue(lane.element());
      }
    }
  }

  /** A feed that holds nothing may always take one, so that other feeds cannot starve it. */
  public synchronized boolean isFull() {
    return all.size() >= MOST_MESSAGES
        || bytes >= MOST_BYTES
        || sideCalls.areTooMany()
        || engine.replyMemory().isFull(plan.queue())
        || (!all.isEmpty() && engine.heldBytes().get() >= MOST_BYTES_IN_ALL);
  }

  /** Whether no message may start, for a reason: a pause, or deliveries that must end first. */
  public synchronized boolean isHeldBack() {
    return stops.contains(Stop.PAUSED) || (!stops.isEmpty() && underWay > 0);
  }

  /** Whether there is no reason for the feed to receive nothing. */
  public synchronized boolean expectsMessages() {
    return !isFull() && !isHeldBack();
  }

  /** Whether the feed may receive another message. It waits a moment for that to become so. */
  synchronized boolean awaitRoom(long millis) throws InterruptedException {
    long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    while (isFull() || !stops.isEmpty()) {
      long left = end - System.nanoTime();
      if (left <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return true;
  }

  /** Abandons the deliveries under way. Their messages stay held, in their order. */
  synchronized void stop(Stop why) {
    if (stops.add(why)) {
      all.forEach(Dispatcher::abandon);
    }
  }

  private static void abandon(PendingMessage held) {
    if (held.delivery != null) {
      held.delivery.run.abandon();
    }
  }

  synchronized void proceed(Stop over) {
    if (stops.remove(over)) {
      all.forEach(this::startIfDue);
      notifyAll();
    }
  }

  /** After a stop, waits for the calls in flight. Returns how many deliveries outlast the wait. */
  synchronized int awaitStill(long deadlineNanos) throws InterruptedException {
    while (underWay > 0 && deadlineNanos - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
    }
    return underWay;
  }

  /** After a stop, takes on an edited route. {@link #retire} must follow. */
  synchronized void adopt(FeedPlan edited) {
    all.stream().map(held -> held.delivery).filter(Objects::nonNull).forEach(lingering::add);
    if (edited.settings().order() != plan.settings().order()
        || !Objects.equals(edited.settings().key(), plan.settings().key())) {
      stops.add(Stop.REKEYING);
    }
    outgoing = plan;
    plan = edited;
    rekeyIfDue();
  }

  /**
   * The messages keep their order, under the new keys. That waits for the calls in flight, since a
   * new lane could put another message ahead of one of them.
   */
  private void rekeyIfDue() {
    if (underWay == 0 && stops.contains(Stop.REKEYING)) {
      lanes.clear();
      for (PendingMessage held : all) {
        held.keys = keysOf(held, plan);
        joinLane(held);
      }
      proceed(Stop.REKEYING);
    }
  }

  /** Waits for the deliveries of the version before, and gives up those that outlast the wait. */
  synchronized void retire(long deadlineNanos) throws InterruptedException {
    while (!lingering.isEmpty() && deadlineNanos - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
    }
    // Their Camel is about to stop, which would look like a failure.
    List.copyOf(lingering).forEach(Delivery::giveUp);
    lingering.clear();
    outgoing = null;
  }

  /** Lets go of everything: the link has ended, and the broker has the messages back. */
  synchronized void clear() {
    all.clear();
    lanes.clear();
    count(-bytes);
    underWay = 0;
    lingering.clear();
    rekeyIfDue();
    notifyAll();
  }

  /** Has a held message dead-lettered, unless a call in flight delivers it first. */
  synchronized boolean end(String id, StepFailure verdict) {
    for (PendingMessage held : all) {
      if (held.origin.id().equals(id)) {
        held.verdict = verdict;
        abandon(held);
        startIfDue(held);
        return true;
      }
    }
    return false;
  }

  public synchronized Counts counts() {
    long now = System.nanoTime();
    long idle = Math.min(now - lastSettled, now - sideCalls.lastEndedNanos());
    return new Counts(all.size(), bytes, delivered, deadLettered, idle);
  }

  /** Oldest first. */
  public synchronized List<Seen> see() {
    List<Seen> seen = new ArrayList<>(all.size());
    Map<String, Integer> passed = new HashMap<>();
    for (PendingMessage held : all) {
      Deque<PendingMessage> lane = laneOf(held);
      RouteRun run = held.delivery == null ? null : held.delivery.run;
      int place = lane == null ? 1 : passed.merge(held.keys.lane(), 1, Integer::sum);
      PendingMessage ahead = lane == null || place == 1 ? null : lane.peek();
      seen.add(new Seen(held, run, ahead, lane == null ? 0 : lane.size() - place));
    }
    return seen;
  }
}
