package dev.triage.delivery.waiting;

import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.FeedPlan;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.ownership.Ownership;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.Subscription;
import dev.triage.messaging.WaitQueues;
import dev.triage.model.StepFailure;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One feed's use of its wait queues. Only the holder of the feed's lease uses them, through an
 * {@link OverflowSession} that lasts as long as its subscription.
 */
public final class Overflow {
  private static final long SCAN_GAP = TimeUnit.MILLISECONDS.toNanos(500);

  private final Dispatcher dispatcher;
  private final Ownership ownership;
  private final WaitSetup setup;
  private final MoveFailures failures;
  private final SkipSearch skips = new SkipSearch();
  private volatile @Nullable OverflowSession session;

  /** Why the broker's user may not use the wait queues. */
  private @Nullable String forbidden;

  /** Without a session: whether the feed is full of messages that it would move if it could. */
  private volatile boolean congested;

  /** Without a session: whether it has had a message near the broker's limit on deliveries. */
  private volatile boolean needsFreshCopies;

  private long nextScan;

  public Overflow(Dispatcher dispatcher, Ownership ownership, WaitSetup setup) {
    this.dispatcher = dispatcher;
    this.ownership = ownership;
    this.setup = setup;
    this.failures = new MoveFailures(setup.clock());
    this.nextScan = setup.clock().nanos();
  }

  /** Before the subscription receives from the feed's own queue. */
  public void open(Subscription subscription, CopyIntake intake) throws BrokerException {
    forbidden = null;
    if (subscription.isLeased()) {
      try {
        WaitQueues queues = subscription.openWaitQueues();
        var pasts = new CopyPasts(ownership);
        session = new OverflowSession(queues, dispatcher, setup, pasts, failures, skips, intake);
      } catch (WaitQueues.ForbiddenException e) {
        forbidden = BrokerException.describe(e);
      }
    }
  }

  /** Moves and reads what it can. Returns the nanoseconds until it has more to do. */
  public long step(long now, ScanBreaks.Source ownQueue) throws BrokerException {
    OverflowSession current = session;
    if (current != null) {
      return current.step(now, ownQueue);
    }
    if (nextScan - now <= 0) {
      nextScan = now + SCAN_GAP;
      congested = dispatcher.isFull() && weightToMove() >= setup.limits().percent(50);
    }
    return nextScan - now;
  }

  private int weightToMove() {
    ScanBreaks none = new ScanBreaks(() -> false, setup.limits());
    return new MovePlan(new MemoryScan(dispatcher, new WaitIndex(0), setup, none)).weight();
  }

  /** For every message, once it has its keys and before the dispatcher has it. */
  public void received(PendingMessage message) {
    OverflowSession current = session;
    if (current != null) {
      current.received(message);
    } else {
      needsFreshCopies |= WaitLimits.needsFreshCopy(message);
    }
  }

  /** False until the order of the waiting messages is known. For any thread. */
  public boolean mayReceive() {
    OverflowSession current = session;
    return current == null || current.mayReceive();
  }

  /** Whether an edit has changed the keys while messages wait under the old ones. */
  public boolean isOutdated() {
    OverflowSession current = session;
    return current != null && current.isOutdated();
  }

  /** Whether this instance has joined another, and should hand its messages over to that one. */
  public boolean shouldLeave() {
    return (congested || needsFreshCopies) && forbidden == null;
  }

  /** The subscription has ended, perhaps by a failure. */
  public void close(@Nullable Throwable failure) {
    OverflowSession ended = session;
    session = null;
    congested = false;
    needsFreshCopies = false;
    skips.restart();
    if (ended != null) {
      ended.close(failure);
    }
  }

  /** Whether the search that {@link #skip} began goes on. */
  public boolean isSeeking(String id) {
    return skips.seeks(id);
  }

  /** Looks for a message, to dead-letter it. Returns among how many. For any thread. */
  public long skip(String id, StepFailure verdict) {
    long waiting = summary().messages();
    if (waiting > 0) {
      skips.add(id, verdict);
    }
    return waiting;
  }

  /** Whether a wait queue may have copies, read or not. For any thread. */
  public boolean isInUse() {
    return summary().messages() > 0
        || !mayReceive()
        || dispatcher.snapshot().stream().anyMatch(seen -> seen.message().waiting.isCopy());
  }

  /** For any thread. */
  public WaitSummary summary() {
    OverflowSession current = session;
    return current == null ? WaitSummary.EMPTY : current.summary;
  }

  /** About how many messages of a key are on the wait queues. For any thread. */
  public long countOf(String key) {
    OverflowSession current = session;
    return current == null ? 0 : current.index.countOf(key);
  }

  /** What a key's messages on the wait queues wait for; null if it has none. For any thread. */
  public @Nullable WaitCause causeOf(String key) {
    OverflowSession current = session;
    return current == null ? null : current.index.causeOf(key);
  }

  /** Changes whenever messages leave memory for the wait queues. For any thread. */
  public long moves() {
    OverflowSession current = session;
    return current == null ? 0 : current.moves;
  }

  /** Null unless it expects copies from the broker; then it changes as they come. Any thread. */
  public @Nullable Long expecting() {
    OverflowSession current = session;
    return current == null ? null : current.expecting;
  }

  /** Why waiting messages hold up others, and what to do about it; or null. For any thread. */
  public @Nullable String problem(FeedPlan plan) {
    OverflowSession current = session;
    String names = WaitQueues.patternOf(plan.queue());
    String refusal = current == null ? failures.problem() : current.refusal;
    if (current != null && current.hasOtherKeys()) {
      return ("Its `order` or `key` has changed while messages wait on %s under the old one (%s)."
              + " It receives no new messages until those are settled. To go on now, put the old"
              + " setting back.")
          .formatted(names, current.index.keyScheme);
    } else if (congested && forbidden != null) {
      return ("It is full of messages that face a long wait, and the broker's user may not use"
              + " %s: %s. Let the user create, read and write those queues, and restart Triage.")
          .formatted(names, forbidden);
    } else if (needsFreshCopies && forbidden != null) {
      return ("The broker will give up on its waiting messages after a few more restarts, because its"
              + " user may not use %s: %s. Let the user create, read and write those queues, and"
              + " restart Triage.")
          .formatted(names, forbidden);
    } else if (refusal != null) {
      return ("It cannot move messages that face a long wait to %s: %s. They stay on their queue,"
              + " where they can hold up others.")
          .formatted(names, refusal);
    }
    return null;
  }
}
