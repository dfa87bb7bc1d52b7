package dev.triage.messaging;

import java.util.concurrent.atomic.AtomicLong;

/** The limits on unacknowledged messages, and the bytes that all feeds' messages take. */
public final class MemoryBudget {
  public static final int FEED_MESSAGES = 10_000;

  /**
   * A small heap lowers the limits. A message is there up to four times: as received, as the
   * route's body, as a request, and in the embedded broker.
   */
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  public static final long FEED_BYTES = Math.min(64L * 1024 * 1024, HEAP / 16);
  public static final long INSTANCE_BYTES = Math.min(256L * 1024 * 1024, HEAP / 8);

  private final AtomicLong used = new AtomicLong();

  public void add(long bytes) {
    used.addAndGet(bytes);
  }

  public boolean isSpent() {
    return used.get() >= INSTANCE_BYTES;
  }
}
