package dev.triage.delivery.threads;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps a feed from receiving far ahead of a partner that is merely busy. Each acknowledgement
 * scans the list of unacknowledged messages, so thousands of them slow it down. It only ever delays
 * receiving for a moment, because the next message may be for another partner.
 */
public final class ReceiveThrottle {
  private static final int BATCH = 128;
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);

  private final Runnable wakeReceiver;
  private final AtomicInteger queued = new AtomicInteger();

  /** The runs that have outwaited a pause. They wait for a slow partner, and do not count. */
  private volatile int slow;

  // For the receiver only.
  private int sincePause;
  private long pauseEnd;

  public ReceiveThrottle(Runnable wakeReceiver) {
    this.wakeReceiver = wakeReceiver;
  }

  /** A run has begun, and has not yet had its first call or its first wait for a time. */
  public void queued() {
    queued.incrementAndGet();
  }

  public void moved() {
    if (queued.decrementAndGet() == slow + BATCH) {
      wakeReceiver.run();
    }
  }

  /** How long to wait before the next receipt; 0 if it may be now. */
  public long pauseNanos(long now) {
    if (sincePause < BATCH) {
      // Counted from a batch's start, so messages that come slowly never meet a pause.
      pauseEnd = sincePause++ == 0 ? now + LONGEST_PAUSE : pauseEnd;
      return 0;
    }
    int waiting = queued.get();
    boolean busy = waiting > slow + BATCH;
    if (busy && pauseEnd - now > 0) {
      return pauseEnd - now;
    }
    slow = busy ? waiting : Math.min(slow, waiting);
    sincePause = 0;
    return 0;
  }
}
