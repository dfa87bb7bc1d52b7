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

  /** Runs that outwait a pause wait for a slow partner, and stay behind in an earlier counter. */
  private volatile AtomicInteger queued = new AtomicInteger();

  // For the receiver only.
  private int sincePause;
  private long pauseEnd;

  public ReceiveThrottle(Runnable wakeReceiver) {
    this.wakeReceiver = wakeReceiver;
  }

  /** A run has begun. Run the result once, at its first call or its first wait for a time. */
  public Runnable queued() {
    AtomicInteger counter = queued;
    counter.incrementAndGet();
    return () -> {
      if (counter.decrementAndGet() == BATCH) {
        wakeReceiver.run();
      }
    };
  }

  /** How long to wait before the next receipt; 0 if it may be now. */
  public long pauseNanos(long now) {
    if (sincePause < BATCH) {
      // Counted from a batch's start, so messages that come slowly never meet a pause.
      pauseEnd = sincePause++ == 0 ? now + LONGEST_PAUSE : pauseEnd;
      return 0;
    }
    if (queued.get() > BATCH) {
      if (pauseEnd - now > 0) {
        return pauseEnd - now;
      }
      queued = new AtomicInteger();
    }
    sincePause = 0;
    return 0;
  }
}
