package dev.triage.delivery;

import java.util.concurrent.TimeUnit;

/**
 * Keeps a feed from receiving far ahead of a partner that is merely busy. Each acknowledgement
 * scans the list of held messages, so holding thousands slows them all. It only ever delays
 * receiving for a moment, because the next message may be for another partner.
 */
final class ReceiveThrottle {
  private static final int BATCH = 128;
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);

  private int queued;
  private int sincePause;

  /** A run has begun, and has not yet had its first call or its first wait for a time. */
  synchronized void queued() {
    queued++;
  }

  synchronized void moved() {
    if (--queued == BATCH) {
      notifyAll();
    }
  }

  /** Called before each receipt. */
  synchronized void keep() throws InterruptedException {
    if (++sincePause < BATCH) {
      return;
    }
    sincePause = 0;
    long end = System.nanoTime() + LONGEST_PAUSE;
    while (queued > BATCH && end - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
    }
  }
}
