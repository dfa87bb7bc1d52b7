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

  /** A waiting message takes about 10 KB however small it is, like a body of this size. */
  private static final int MESSAGE_OVERHEAD = 3 * 1024;

  private final AtomicLong used = new AtomicLong();

  private volatile long reserve = 1;

  /** What so many messages, with so many bytes in all, count for in the instance's limit. */
  public static long costOf(int messages, long bytes) {
    return bytes + (long) messages * MESSAGE_OVERHEAD;
  }

  /** The feeds' reserves together are a quarter of the instance's limit, and come on top of it. */
  public void shareAmong(int feeds) {
    reserve = Math.max(1, INSTANCE_BYTES / 4 / Math.max(1, feeds));
  }

  /** The bytes that a feed may always take, so that other feeds cannot starve it. */
  public long reserve() {
    return reserve;
  }

  public void add(long bytes) {
    used.addAndGet(bytes);
  }

  /** Whether the instance has no room for a feed that holds so many bytes already. */
  public boolean isSpentFor(long held) {
    return used.get() >= INSTANCE_BYTES && held >= reserve;
  }
}
