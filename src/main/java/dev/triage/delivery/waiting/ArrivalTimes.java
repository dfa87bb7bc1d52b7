package dev.triage.delivery.waiting;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * When the oldest unread message of one wait queue came to its feed. The broker knows only when a
 * copy was made, and copies are not made in the order of their age.
 *
 * <p>This is a sliding-window minimum. Close times share an entry, so its size grows only with the
 * logarithm of the queue's age. It is not stored.
 */
final class ArrivalTimes {
  private static final long FINEST_MILLIS = 1_000;

  /** Times share an entry if they differ by less than this part of all that the queue spans. */
  private static final int PARTS = 100;

  /** The oldest time among the copies up to an offset, from the entry before it on. */
  private record Entry(long lastOffset, long oldestAt) {}

  /** Both offsets and times rise. */
  private final Deque<Entry> entries = new ArrayDeque<>();

  /** Offsets must rise. A time of 0 is unknown. */
  void add(long offset, long receivedAt) {
    if (receivedAt <= 0) {
      return;
    }
    while (!entries.isEmpty() && entries.getLast().oldestAt() >= receivedAt) {
      entries.removeLast();
    }
    boolean shares = !entries.isEmpty() && receivedAt - entries.getLast().oldestAt() < precision();
    entries.add(new Entry(offset, shares ? entries.removeLast().oldestAt() : receivedAt));
  }

  private long precision() {
    long span = entries.getLast().oldestAt() - entries.getFirst().oldestAt();
    return Math.max(FINEST_MILLIS, span / PARTS);
  }

  /** Forgets the copies up to an offset, and returns the oldest time of the rest, or 0. */
  long oldestAfter(long read) {
    while (!entries.isEmpty() && entries.getFirst().lastOffset() <= read) {
      entries.removeFirst();
    }
    return entries.isEmpty() ? 0 : entries.getFirst().oldestAt();
  }

  int size() {
    return entries.size();
  }
}
