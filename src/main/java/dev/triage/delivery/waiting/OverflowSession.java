package dev.triage.delivery.waiting;

import dev.triage.deadletter.Origin;
import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.FeedPlan;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.waiting.WaitIndex.Segment;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.WaitQueues;
import dev.triage.messaging.WaitQueues.Arrival;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The wait queues during one subscription. Several times a second it scans the feed's memory, moves
 * what a {@link MovePlan} chooses, and then reads back what the {@link Demand} has room for.
 */
final class OverflowSession {
  private static final Logger LOG = LoggerFactory.getLogger(OverflowSession.class);
  private static final long POLL = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long POLL_WHILE_QUIET = TimeUnit.MILLISECONDS.toNanos(25);

  /** The gaps between scans: while messages are moving, while some wait, and otherwise. */
  private static final long SOON = TimeUnit.MILLISECONDS.toNanos(20);

  private static final long USUALLY = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long SELDOM = TimeUnit.MILLISECONDS.toNanos(500);

  /**
   * A scan takes the receiver's time. So unless there is a hurry, a scan is followed by a rest that
   * is so many times as long.
   */
  private static final int REST = 100;

  private static final long LONGEST_REST = TimeUnit.SECONDS.toNanos(1);

  final WaitIndex index;
  volatile WaitSummary summary = WaitSummary.EMPTY;
  volatile @Nullable Long expecting;
  volatile long moves;

  /** Why it does not move the messages that it should. */
  volatile @Nullable String refusal;

  private final WaitQueues queues;
  private final Dispatcher dispatcher;
  private final WaitSetup setup;
  private final WaitLimits limits;
  private final CopyPasts pasts;
  private final MoveFailures failures;
  private final SkipSearch skips;
  private final CopyIntake intake;
  private final IndexLog log;
  private final WaitQueueWriter writer;
  private final FreshCopiesFirst copiesFirst = new FreshCopiesFirst();
  private WaitQueueReader reader;
  private @Nullable Demand demand;

  /** Those of the scan that is under way. */
  private @Nullable ScanBreaks breaks;

  /** How the messages in memory got their keys. */
  private String keyScheme;

  private volatile boolean recovering;
  private volatile boolean otherKeys;

  /** Whether the last scan moved messages, or parked some that the next must move. */
  private boolean moving;

  /** Whether a message in memory may be near the broker's limit on deliveries. */
  private boolean needsFreshCopies;

  /** Whether it was short of room, and has not yet caught up with its moves. */
  private boolean pressed;

  private boolean awaitsCommit;
  private int keysCounted;
  private long nextScan;
  private long restsUntil;
  private long nextAsk;

  OverflowSession(
      WaitQueues queues,
      Dispatcher dispatcher,
      WaitSetup setup,
      CopyPasts pasts,
      MoveFailures failures,
      SkipSearch skips,
      CopyIntake intake)
      throws BrokerException {
    this.queues = queues;
    this.dispatcher = dispatcher;
    this.setup = setup;
    this.limits = setup.limits();
    this.pasts = pasts;
    this.failures = failures;
    this.skips = skips;
    this.intake = intake;
    this.index = new WaitIndex(limits.percent(10));
    this.log = new IndexLog(queues, index, Math.min(60, limits.percent(50)));
    this.writer = new WaitQueueWriter(queues, dispatcher, limits, index, log, pasts::toWrite);

    FeedPlan plan = dispatcher.plan();
    log.load(plan.queue());
    this.reader = new WaitQueueReader(queues, index, limits);
    this.keyScheme = plan.lineScheme();
    this.otherKeys = index.isInUse() && plan.isOrdered() && !keyScheme.equals(index.keyScheme);
    this.recovering = reader.isRecovering();
    this.summary = WaitSummary.of(index);
    this.refusal = failures.problem();
    this.nextScan = setup.clock().nanos();
    this.restsUntil = nextScan;
    this.nextAsk = nextScan;
  }

  boolean mayReceive() {
    return !recovering && !otherKeys;
  }

  boolean hasOtherKeys() {
    return otherKeys;
  }

  boolean isOutdated() {
    return index.isInUse() && !keyScheme.equals(dispatcher.plan().lineScheme());
  }

  long step(long now, ScanBreaks.Source ownQueue) throws BrokerException {
    boolean news = poll(now);
    // While no moves may be written, a scan can seldom lead to anything.
    long putOff = awaitsCommit && !writer.mayWrite() ? USUALLY : 0;
    boolean due = !recovering && nextScan + putOff - now <= 0;
    if (due && restsUntil - now > 0 && !isShortOfRoom()) {
      nextScan = now + Math.min(USUALLY, restsUntil - now);
    } else if (due) {
      long gap = scanWithBreaks(ownQueue);
      long end = setup.clock().nanos();
      nextScan = end + Math.max(gap, end - now); // It leaves at least half the time for receiving.
      boolean urgent = pressed || (demand != null && demand.wantedNow() >= limits.percent(1));
      restsUntil = urgent ? end : end + Math.min(LONGEST_REST, REST * (end - now));
      news = true;
    }
    if (!index.isInUse()) {
      return Math.max(0, nextScan - now);
    }
    if (news || nextAsk - now <= 0) {
      ask(now);
    }
    long next = recovering ? nextAsk : Math.min(nextAsk, nextScan);
    return reader.awaitsAnswer() || awaitsCommit ? POLL : Math.max(0, next - now);
  }

  private boolean isShortOfRoom() {
    return needsFreshCopies || copiesFirst.isOn() || dispatcher.isFilledTo(75);
  }

  private boolean poll(long now) throws BrokerException {
    List<Arrival> arrivals = queues.poll();
    if (awaitsCommit && queues.uncommitted() == 0) {
      failures.succeeded();
    }
    awaitsCommit = queues.uncommitted() > 0;
    for (Arrival arrival : arrivals) {
      WaitQueueReader.Copy copy = reader.take(arrival, now);
      if (copy != null) {
        admit(copy, now);
      }
    }
    return !arrivals.isEmpty();
  }

  private void admit(WaitQueueReader.Copy copy, long now) throws BrokerException {
    Arrival arrival = copy.arrival();
    InboundMessage message = Objects.requireNonNull(arrival.message());
    WaitLabel label = copy.label();
    WaitState state = new WaitState(label, arrival.queue());
    if (demand != null && demand.admits(copy.span(), arrival.queue(), message.size())) {
      nextScan = Math.min(nextScan, now + SOON);
    } else if (demand != null && label != null && failures.mayTry()) {
      state.leaving = label.cause();
    }
    Origin origin = Origin.of(message, dispatcher.plan().queue());
    intake.add(origin, state, pasts.read(origin, label == null ? null : label.past(), arrival));
  }

  void received(PendingMessage message) {
    if (WaitLimits.needsFreshCopy(message)) {
      needsFreshCopies = true;
      copiesFirst.begin();
      nextScan = Math.min(nextScan, setup.clock().nanos() + SOON);
    }
    if (index.isInUse()) {
      skips.check(message);
    }
    message.parked = mustPark(message);
    if (breaks != null && (copiesFirst.isOn() || dispatcher.hasLine(message.keys().line()))) {
      message.parked = true;
      breaks.parked.add(message);
    }
  }

  private boolean mustPark(PendingMessage message) {
    return copiesFirst.isOn() || (index.isInUse() && mustWaitForOthers(message));
  }

  private boolean mustWaitForOthers(PendingMessage message) {
    List<Segment> unread = index.segmentsOf(MemoryScan.keyOf(message, dispatcher));
    return recovering
        || message.waiting.leaving != null
        || WaitIndex.lastBefore(unread, message.waiting.number()) >= 0
        || isOutdated();
  }

  private void ask(long now) throws BrokerException {
    Demand wanted = demand;
    reader.ask(
        queue -> wanted == null ? 0 : Math.max(wanted.toRead(queue), skips.toRead(index, queue)),
        wanted == null ? 0 : wanted.room(dispatcher.isInstanceFull()),
        failures.mayTry(),
        now);
    recovering = reader.isRecovering();
    expecting = reader.expecting();
    awaitsCommit |= queues.uncommitted() > 0;
    nextAsk = now + (expecting == null ? USUALLY : POLL_WHILE_QUIET);
  }

  private long scanWithBreaks(ScanBreaks.Source ownQueue) throws BrokerException {
    ScanBreaks current = new ScanBreaks(ownQueue, limits);
    breaks = current;
    long gap = scan(current);
    breaks = null;
    current.throwIfFailed();
    for (PendingMessage message : current.parked) {
      dispatcher.park(message, mustPark(message));
    }
    return gap;
  }

  /** Returns the nanoseconds until the next scan. */
  private long scan(ScanBreaks breaks) throws BrokerException {
    FeedPlan plan = dispatcher.plan(); // Before the check for a stop, which an edit makes first.
    boolean nearlyFull = dispatcher.isFilledTo(50);
    refusal = failures.mayTry() ? null : failures.problem();
    boolean paused = needsFreshCopies && dispatcher.isOnlyPaused();
    boolean hasWork = nearlyFull || moving || needsFreshCopies || copiesFirst.isOn();
    if ((dispatcher.isStopped() && !paused) || !(hasWork || index.isInUse())) {
      demand = null;
      summary = WaitSummary.of(index); // A paused feed still recovers its copies.
      return USUALLY;
    }
    if (!index.isInUse()) {
      keyScheme = plan.lineScheme();
    }
    index.keyScheme = otherKeys ? index.keyScheme : keyScheme;
    skips.advance(dispatcher, index, plan.name());

    needsFreshCopies = false;
    MemoryScan scan = new MemoryScan(dispatcher, index, setup, breaks);
    needsFreshCopies |= scan.needsFreshCopies();
    copiesFirst.scanned(failures.mayTry() && (needsFreshCopies || awaitsCommit), scan.nanos);
    if (!copiesFirst.isOn()) {
      scan.releaseFronts();
    }
    MovePlan toMove = new MovePlan(scan);
    boolean due =
        !toMove.cuts().isEmpty() && (nearlyFull || needsFreshCopies || toMove.isWorthIt());
    boolean wasInUse = index.isInUse();
    pressed = isShortOfRoom() || (pressed && toMove.weight() > limits.percent(2));
    moving = due && move(pressed ? toMove.cuts() : toMove.cuts(limits.percent(2)), scan);
    if (index.isInUse() && !wasInUse) {
      LOG.info("Feed {} is moving messages that face a long wait to its wait queues.", plan.name());
    } else if (index.isInUse() && isEmpty(scan) && !moving) {
      clear(plan);
    }
    demand = index.isInUse() && !paused ? new Demand(scan, demand) : null;
    summary = WaitSummary.of(index);
    countKeys(index.size());
    return moving || copiesFirst.isOn() ? SOON : index.isInUse() ? USUALLY : SELDOM;
  }

  /** Returns whether it has moved any, or is about to. */
  private boolean move(Collection<MovePlan.Cut> cuts, MemoryScan scan) throws BrokerException {
    refusal = failures.problem();
    if (!failures.mayTry()) {
      return false;
    }
    Collection<MovePlan.Cut> allowed = cuts;
    if (setup.keysInUse().get() >= limits.keys()) {
      refusal = "this instance has as many order keys waiting there as its heap allows";
      allowed = cuts.stream().filter(cut -> !cut.isNewKey()).toList();
    }
    boolean any = writer.move(allowed, scan.millis * 1_000, scan.breaks);
    moves = log.recordsWritten();
    awaitsCommit |= queues.uncommitted() > 0;
    return any;
  }

  private boolean isEmpty(MemoryScan scan) {
    return index.unread() == 0 && !awaitsCommit && !reader.awaitsAnswer() && !scan.hasCopies();
  }

  private void clear(FeedPlan plan) {
    log.clear();
    reader = new WaitQueueReader(queues, index, limits);
    expecting = null;
    otherKeys = false;
    LOG.info("Feed {} has no more messages on its wait queues.", plan.name());
  }

  private void countKeys(int now) {
    setup.keysInUse().addAndGet(now - keysCounted);
    keysCounted = now;
  }

  void close(@Nullable Throwable failure) {
    countKeys(0);
    if (failure != null && queues.uncommitted() > 0) {
      failures.failed(BrokerException.describe(failure));
    }
  }
}
