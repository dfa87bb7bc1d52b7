package dev.triage.delivery;

import dev.triage.deadletter.Holds;
import dev.triage.delivery.threads.ReceiveThrottle;
import dev.triage.delivery.waiting.WaitLimits;
import dev.triage.messaging.MemoryBudget;
import dev.triage.model.MessageKeys;
import dev.triage.model.MessageLifecycle;
import dev.triage.model.MessageLifecycle.Effect;
import dev.triage.model.MessageLifecycle.Event;
import dev.triage.model.MessageLifecycle.State;
import dev.triage.model.MessageLifecycle.Transition;
import dev.triage.model.StepFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A feed's unacknowledged messages. It moves each through the {@link MessageLifecycle}, and starts
 * only the first message of a key's line. Its monitor is the feed's lock.
 */
@SuppressWarnings("ReferenceEquality") // Runs and versions of a route are told apart by identity.
public final class Dispatcher {
  /** Why no message may run. */
  enum Stop {
    PAUSED,
    RELOADING,
    /** An edit has changed the keys, and the messages still stand in their old lines. */
    REKEYING,
    /** The queue is being browsed, during which no message may be acknowledged. */
    BROWSING,
    UNSUBSCRIBING,
    CLOSING
  }

  /** A message at one moment, with its run and its line's first message, if it has them. */
  public record Snapshot(
      PendingMessage message,
      State state,
      @Nullable RouteRun run,
      @Nullable PendingMessage ahead,
      int behind) {}

  public record Counts(
      int messages, long bytes, long delivered, long deadLettered, long idleNanos) {}

  private static final class Entry {
    final PendingMessage message;
    State state = State.QUEUED;
    @Nullable RouteRun run;

    /** Whether it is acknowledged as delivered, and not as a dead letter. */
    boolean delivered;

    Entry(PendingMessage message) {
      this.message = message;
    }
  }

  private final RouteRun.Services services;
  private final MessageLoader loader;
  private final MessageSettler settler;
  private final ReplyMemory replyMemory;
  private final MemoryBudget budget;
  public final Holds holds;
  private final WaitLimits limits;
  private final Map<PendingMessage, Entry> entries = new LinkedHashMap<>();
  private final KeyLines lines;
  private final Set<Stop> stops = EnumSet.noneOf(Stop.class);
  private volatile Runnable wakeReceiver = () -> {};
  private volatile RouteRunner runner;
  final ReceiveThrottle throttle = new ReceiveThrottle(() -> wakeReceiver.run());

  /** The version before an edit, and the messages whose runs in it have yet to end. */
  private volatile @Nullable RouteRunner outgoing;

  private final Set<Entry> inOutgoing = new LinkedHashSet<>();

  /** What the decision under way has left to do once the lock is released. */
  private List<Runnable> effects = new ArrayList<>();

  private int running;
  private long bytes;
  private long delivered;
  private long deadLettered;

  /** When a message last left, or a pause ended. */
  private long idleSince;

  Dispatcher(
      RouteRunner runner,
      RouteRun.Services services,
      MessageLoader loader,
      MessageSettler settler,
      ReplyMemory replyMemory,
      MemoryBudget budget,
      WaitLimits limits) {
    this.limits = limits;
    this.runner = runner;
    this.services = services;
    this.loader = loader;
    this.settler = settler;
    this.replyMemory = replyMemory;
    this.budget = budget;
    this.idleSince = services.workers().nanos();
    this.holds = settler.deadLetters().holdsOf(runner.plan().queue());
    this.lines = new KeyLines(holds, message -> entryOf(message).run != null);
    holds.allow(runner.plan()::mayHold);
    holds.onRelease(line -> decide(() -> startFirstOf(line)));
  }

  /** Every change of state goes through here. */
  private void decide(Runnable decision) {
    List<Runnable> due;
    synchronized (this) {
      decision.run();
      due = effects;
      effects = new ArrayList<>();
    }
    due.forEach(Runnable::run);
  }

  private void report(Entry entry, RouteRun run, Event event) {
    decide(
        () -> {
          if (entry.run == run) {
            fire(entry, event);
          }
        });
  }

  private void fire(Entry entry, Event event) {
    State before = entry.state;
    Transition transition = MessageLifecycle.next(before, event);
    entry.state = transition.next();
    for (Effect effect : transition.effects()) {
      RouteRun run = effect == Effect.LOAD ? beginRun(entry) : Objects.requireNonNull(entry.run);
      effects.add(() -> perform(effect, run));
      if (effect == Effect.ACKNOWLEDGE) {
        entry.delivered = before == State.COMPLETING;
      } else if (effect == Effect.END_RUN) {
        endRun(entry);
      }
    }
  }

  private void perform(Effect effect, RouteRun run) {
    switch (effect) {
      case LOAD -> run.later(() -> loader.begin(run));
      case AWAIT_RETRY -> loader.awaitRetry(run);
      case AWAIT_ISOLATION -> loader.awaitIsolation(run);
      case RUN_ROUTE -> loader.startRoute(run);
      case CANCEL_WAITS -> run.cancel();
      case COMPLETE -> settler.complete(run);
      case DEAD_LETTER -> settler.deadLetter(run);
      case PUT_BACK -> settler.putBack(run);
      case ACKNOWLEDGE -> settler.acknowledge(run);
      case RECOVER -> loader.recover(run);
      case END_RUN -> {
        run.end();
        replyMemory.release(run);
      }
    }
  }

  private RouteRun beginRun(Entry entry) {
    running++;
    entry.run =
        new RouteRun(
            entry.message, runner, services, throttle, (run, event) -> report(entry, run, event));
    return entry.run;
  }

  private void endRun(Entry entry) {
    entry.run = null;
    inOutgoing.remove(entry);
    if (--running == 0 && !stops.isEmpty()) {
      effects.add(wakeReceiver);
    }
    if (entry.state == State.SETTLED) {
      settled(entry);
    } else {
      startIfDue(entry);
    }
  }

  /** A message that is only to be dead-lettered needs no turn, and ignores a pause. */
  private void startIfDue(Entry entry) {
    PendingMessage first = lines.firstOf(entry.message.keys.line());
    boolean due =
        entry.message.verdict != null
            ? stops.stream().allMatch(Stop.PAUSED::equals)
            : stops.isEmpty()
                && !entry.message.parked
                && (first == null || first == entry.message)
                && holderOf(entry.message) == null;
    if (due && entry.state == State.QUEUED && entry.message.subscription.isAlive()) {
      fire(entry, Event.START);
    }
  }

  private void startFirstOf(@Nullable String line) {
    PendingMessage first = lines.firstOf(line);
    if (first != null) {
      startIfDue(entryOf(first));
    }
  }

  /** The id of the dead letter that this message waits behind, or null. */
  public @Nullable String holderOf(PendingMessage message) {
    return holds.holderOf(message.keys.line(), message.origin);
  }

  /** Whether a message of this line is in memory. */
  public synchronized boolean hasLine(@Nullable String line) {
    return lines.firstOf(line) != null;
  }

  /** How many messages wait behind the dead letter that holds this line. */
  public synchronized long waitingBehind(String line) {
    return lines.of(line).stream().filter(it -> holderOf(it) != null).count();
  }

  /** False, and nothing is added, if an edit has replaced the version that read its keys. */
  boolean add(PendingMessage message, RouteRunner keyedBy) {
    Entry entry = new Entry(message);
    synchronized (this) {
      if (keyedBy != runner) {
        return false;
      }
      entries.put(message, entry);
      count(1, message.bytes);
      lines.add(entry.message);
    }
    decide(() -> startIfDue(entry));
    return true;
  }

  private Entry entryOf(PendingMessage message) {
    return Objects.requireNonNull(entries.get(message));
  }

  private void count(int moreMessages, long moreBytes) {
    bytes += moreBytes;
    budget.add(MemoryBudget.costOf(moreMessages, moreBytes));
  }

  private void settled(Entry entry) {
    delivered += entry.delivered ? 1 : 0;
    deadLettered += entry.delivered ? 0 : 1;
    settler.settled(entry.message);
    remove(entry);
  }

  private void remove(Entry entry) {
    if (isFull()) {
      effects.add(wakeReceiver);
    }
    idleSince = services.workers().nanos();
    entries.remove(entry.message);
    count(-1, -entry.message.bytes);
    lines.remove(entry.message);
    startFirstOf(entry.message.keys.line());
  }

  /**
   * Removes these last messages of a line, up to the first that cannot leave yet, and returns them.
   * The caller must move them. Any that are left behind them are parked.
   */
  public List<PendingMessage> takeOut(List<PendingMessage> messages, int most) {
    List<PendingMessage> taken = new ArrayList<>();
    decide(
        () -> {
          for (PendingMessage message : messages) {
            Entry entry = entries.get(message);
            if (taken.size() >= most
                || entry == null
                || entry.state != State.QUEUED
                || !message.mayLeaveMemory()) {
              break;
            }
            fire(entry, Event.MOVE);
            taken.add(message);
          }
          if (!taken.isEmpty()) {
            messages.forEach(message -> message.parked = true);
            taken.forEach(message -> remove(entryOf(message)));
          }
        });
    return taken;
  }

  /** Interrupts a message's run, and starts no other. Or, with false, lets it start again. */
  public void park(PendingMessage message, boolean parked) {
    decide(
        () -> {
          message.parked = parked;
          Entry entry = entries.get(message);
          if (entry != null && parked) {
            fire(entry, Event.STOP);
          } else if (entry != null) {
            startIfDue(entry);
          }
        });
  }

  /** Interrupts the runs. Their messages stay unacknowledged, in their order. */
  void stop(Stop why) {
    decide(
        () -> {
          if (stops.add(why)) {
            entries.values().forEach(entry -> fire(entry, Event.STOP));
          }
        });
  }

  void proceed(Stop over) {
    decide(() -> lift(over));
  }

  /** If it is paused and no run is left, keeps it so until {@link #endBrowsing}, and says so. */
  public synchronized boolean beginBrowsing() {
    return isOnlyPaused() && running == 0 && stops.add(Stop.BROWSING);
  }

  public void endBrowsing() {
    proceed(Stop.BROWSING);
  }

  private void lift(Stop over) {
    if (stops.remove(over)) {
      idleSince = over == Stop.PAUSED ? services.workers().nanos() : idleSince;
      entries.values().forEach(this::startIfDue);
      effects.add(wakeReceiver);
    }
  }

  /** Has a message dead-lettered, unless a call in flight delivers it first. */
  public boolean skip(String id, StepFailure verdict) {
    Entry entry = find(id);
    if (entry == null) {
      return false;
    }
    decide(
        () -> {
          if (entries.containsKey(entry.message)) {
            entry.message.verdict = verdict;
            fire(entry, Event.STOP);
            startIfDue(entry);
          }
        });
    return true;
  }

  private synchronized @Nullable Entry find(String id) {
    return entries.values().stream()
        .filter(it -> it.message.origin.id().equals(id))
        .findAny()
        .orElse(null);
  }

  /** Forgets every message: the subscription has ended, and the broker has them back. */
  void clear() {
    decide(
        () -> {
          entries.values().forEach(entry -> fire(entry, Event.UNSUBSCRIBED));
          count(-entries.size(), -bytes);
          entries.clear();
          lines.clear();
          stops.removeAll(List.of(Stop.REKEYING, Stop.UNSUBSCRIBING));
        });
  }

  /** After a stop, changes to an edited route. {@link #retireOutgoing} must follow. */
  synchronized void adopt(RouteRunner edited) {
    entries.values().stream().filter(entry -> entry.run != null).forEach(inOutgoing::add);
    if (!entries.isEmpty() && !edited.plan().hasSameKeys(runner.plan())) {
      stops.add(Stop.REKEYING);
    }
    outgoing = runner;
    runner = edited;
    holds.allow(edited.plan()::mayHold);
  }

  synchronized boolean isOutgoingInUse() {
    return !inOutgoing.isEmpty();
  }

  /** Gives up the runs of the version before. Its Camel is about to stop, which would fail them. */
  void retireOutgoing() {
    decide(
        () -> {
          List.copyOf(inOutgoing).forEach(entry -> fire(entry, Event.STOP_TIMED_OUT));
          inOutgoing.clear();
          outgoing = null;
        });
  }

  /**
   * The messages whose keys must be read again, or null. That waits for the calls in flight, since
   * a new line could put another message ahead of one of them.
   */
  synchronized @Nullable List<PendingMessage> dueForRekeying() {
    return running == 0 && stops.contains(Stop.REKEYING)
        ? entries.values().stream().map(entry -> entry.message).toList()
        : null;
  }

  /**
   * Takes the new keys of {@link #dueForRekeying}. Those messages are all still here: none runs
   * meanwhile, and only the receiver, which calls both, adds or clears any.
   */
  void rekey(List<MessageKeys> keys, RouteRunner keyedBy) {
    decide(
        () -> {
          if (keyedBy == runner) {
            lines.clear();
            var next = keys.iterator();
            for (Entry entry : entries.values()) {
              entry.message.keys = next.next();
              lines.add(entry.message);
            }
            lift(Stop.REKEYING);
          }
        });
  }

  /** Says how to wake the receiver when there may be room, or the last run has ended. */
  void onWake(Runnable wake) {
    wakeReceiver = wake;
  }

  RouteRunner runner() {
    return runner;
  }

  public FeedPlan plan() {
    return runner.plan();
  }

  /** How long a call in flight may still take. */
  Duration drainLimit() {
    RouteRunner current = runner; // Read first: an edit sets outgoing before it sets this.
    RouteRunner before = Objects.requireNonNullElse(outgoing, current);
    long millis = Math.max(current.longestCall().toMillis(), before.longestCall().toMillis());
    return Duration.ofMillis(millis).plusSeconds(5);
  }

  synchronized int running() {
    return running;
  }

  synchronized boolean mayReceive() {
    return stops.isEmpty() && !isFull();
  }

  public synchronized boolean isFull() {
    return entries.size() >= limits.messages()
        || bytes >= limits.bytes()
        || services.sideCalls().areTooMany()
        || replyMemory.isFull(runner.plan().queue())
        || isInstanceFull();
  }

  /** Whether all feeds together are at the instance's limit, and this one has used its reserve. */
  public synchronized boolean isInstanceFull() {
    return budget.isSpentFor(MemoryBudget.costOf(entries.size(), bytes));
  }

  /** Whether it has reached so many percent of one of its own limits, or is full. */
  public synchronized boolean isFilledTo(int percent) {
    return entries.size() >= limits.messages() * percent / 100
        || bytes >= limits.bytes() * percent / 100
        || isFull();
  }

  /** Whether no message may start. */
  public synchronized boolean isStopped() {
    return !stops.isEmpty();
  }

  /** Whether it is paused, and not being edited or closed as well. */
  public synchronized boolean isOnlyPaused() {
    return stops.equals(Set.of(Stop.PAUSED));
  }

  /** Whether no message may start, for a reason: a pause, or runs that must end first. */
  public synchronized boolean isSuspended() {
    return stops.contains(Stop.PAUSED) || (!stops.isEmpty() && running > 0);
  }

  /** Whether there is no reason for the feed to receive nothing. */
  public synchronized boolean expectsMessages() {
    return !isFull() && !isSuspended();
  }

  public synchronized Counts counts() {
    long now = services.workers().nanos();
    long idle = Math.min(now - idleSince, now - services.sideCalls().lastEndedNanos());
    return new Counts(entries.size(), bytes, delivered, deadLettered, idle);
  }

  /** Oldest first. */
  public synchronized List<Snapshot> snapshot() {
    List<Snapshot> all = new ArrayList<>(entries.size());
    Map<PendingMessage, Integer> behind = lines.countBehind();
    for (Entry entry : entries.values()) {
      PendingMessage message = entry.message;
      PendingMessage first = lines.firstOf(message.keys.line());
      all.add(
          new Snapshot(
              message,
              entry.state,
              entry.run,
              first == message ? null : first,
              behind.getOrDefault(message, 0)));
    }
    return all;
  }
}
