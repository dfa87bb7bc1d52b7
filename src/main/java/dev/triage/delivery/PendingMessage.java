package dev.triage.delivery;

import dev.triage.deadletter.Origin;
import dev.triage.delivery.waiting.WaitState;
import dev.triage.messaging.Subscription;
import dev.triage.model.CallHistory;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.MessageKeys;
import dev.triage.model.StepFailure;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A message from receipt until it is settled. It outlasts a run that is interrupted. */
public final class PendingMessage {
  /** What may have happened to a message before this receipt. */
  public enum Past {
    NONE,
    /** It may have been tried, and if so our ledger knows. */
    IN_LEDGER,
    /** It may have been tried by an instance with another ledger. */
    UNKNOWN
  }

  private static final AtomicLong RECEIVED = new AtomicLong();

  public final long arrival = RECEIVED.incrementAndGet();
  public final Origin origin;
  public final long bytes;
  public final Past past;

  /** When its subscription began. Any consumer with another ledger had stopped by then. */
  public final long subscribedAt;

  public final CallHistory calls = new CallHistory();

  public final WaitState waiting;
  final Subscription subscription;
  final AtomicInteger routeStarts = new AtomicInteger();

  private final Queue<Runnable> deferredWrites = new ConcurrentLinkedQueue<>();

  /** Once the message is in a line, it changes only under the feed's lock. */
  volatile MessageKeys keys = MessageKeys.NONE;

  /** Whether {@link #calls} has all that the ledger knows. */
  volatile boolean historyLoaded;

  /** Set from outside the route: the next run ends the message this way. */
  public volatile @Nullable StepFailure verdict;

  /** It may not start: it is about to be moved, or earlier messages of its key have been. */
  public volatile boolean parked;

  /** The gate of its latest failed call in this process, if that had one. */
  public volatile @Nullable String failedAtGate;

  /** Once this is decided, no later run takes the route. */
  volatile @Nullable DeadLetterDetails deadLetter;

  PendingMessage(
      Subscription subscription, long subscribedAt, Origin origin, Past past, WaitState waiting) {
    this.waiting = waiting;
    this.subscription = subscription;
    this.origin = origin;
    this.bytes = origin.message().size();
    this.past = past;
    this.subscribedAt = subscribedAt;
    this.historyLoaded = past == Past.NONE;
  }

  public MessageKeys keys() {
    return keys;
  }

  /** The key that people know it by. */
  public @Nullable String shownKey() {
    return MessageKeys.shown(keys.entity(), origin.message().group());
  }

  /** Whether the route that is running is the first that this message has been in. */
  public boolean isFirstRun() {
    return past == Past.NONE && routeStarts.get() <= 1;
  }

  /**
   * Keeps a write whose run was interrupted while it waited for the ledger. It is made before the
   * message runs again, and must be safe to make twice.
   */
  public void defer(Runnable write) {
    deferredWrites.add(write);
  }

  boolean hasDeferredWrites() {
    return !deferredWrites.isEmpty();
  }

  /** Whether the ledger has all that is known of it, and no end has been decided for it. */
  public boolean mayLeaveMemory() {
    return verdict == null
        && deadLetter == null
        && deferredWrites.isEmpty()
        && calls.keyUses().unsaved().isEmpty();
  }

  /** Throws LedgerException, and keeps what is left, if the ledger is unavailable. */
  public void writeDeferred() {
    for (Runnable write = deferredWrites.peek(); write != null; write = deferredWrites.peek()) {
      write.run();
      deferredWrites.remove(write);
    }
  }

  /** The broker does not expire a message that has been received. */
  public boolean hasExpired(long now) {
    long expiresAt = origin.message().expiresAt();
    return expiresAt > 0 && now > expiresAt;
  }
}
