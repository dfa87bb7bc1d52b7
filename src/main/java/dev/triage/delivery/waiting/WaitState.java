package dev.triage.delivery.waiting;

import org.jspecify.annotations.Nullable;

/** How a message in memory stands towards the wait queues. */
public final class WaitState {
  /**
   * The number of a message that has never been on a wait queue. It is later than all that have.
   */
  static final long UNNUMBERED = Long.MAX_VALUE;

  /** Null unless it was read from a wait queue. */
  final @Nullable WaitLabel label;

  /** The wait queue that it was read from, or -1. */
  final int queue;

  /** Set once it is decided that the message is to be moved. */
  volatile @Nullable WaitCause leaving;

  /** When it was first seen in memory by a {@link MemoryScan}. */
  @Nullable Long seenAt;

  /** For a message from the feed's own queue. */
  public WaitState() {
    this(null, -1);
  }

  WaitState(@Nullable WaitLabel label, int queue) {
    this.label = label;
    this.queue = queue;
  }

  /** The messages of a key go in the order of these numbers, and then in that of their receipt. */
  public long number() {
    return label == null || label.key() == null ? UNNUMBERED : label.number();
  }

  /** For any thread. */
  public boolean isLeaving() {
    return leaving != null;
  }

  public boolean isCopy() {
    return queue >= 0;
  }

  /** The order key under which it waited. It keeps that, whatever an edit has made of the keys. */
  public @Nullable String key() {
    return label == null ? null : label.key();
  }
}
