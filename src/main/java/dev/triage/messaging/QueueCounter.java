package dev.triage.messaging;

import org.jspecify.annotations.Nullable;

/**
 * Counts the messages that the broker has for a feed, on a connection of its own. For one thread.
 */
public interface QueueCounter extends AutoCloseable {
  /**
   * Messages on the broker, unacknowledged ones included.
   *
   * @param complete false if there may be more
   * @param oldestAt when the oldest that could be seen came; 0 if none could
   */
  record Depth(long messages, boolean complete, long oldestAt) {
    public static final Depth EMPTY = new Depth(0, true, 0);

    public Depth plus(Depth other) {
      boolean older = oldestAt == 0 || (other.oldestAt != 0 && other.oldestAt < oldestAt);
      return new Depth(
          messages + other.messages, complete && other.complete, older ? other.oldestAt : oldestAt);
    }

    public Depth completeIf(boolean condition) {
      return new Depth(messages, complete && condition, oldestAt);
    }
  }

  /** A count by browsing. It holds for as long as no message leaves the queue. */
  interface Browsed {
    /**
     * Adds what has come since the last call. Nobody may acknowledge a message meanwhile: with
     * persistJMSRedelivered, Classic stores a message again when it is browsed.
     */
    Depth update() throws BrokerException;
  }

  /**
   * The broker's own count of a feed's queue and wait queues, or null if it gives none. A message
   * that is being moved between them may be missed.
   */
  @Nullable Depth count(String queue) throws BrokerException;

  /** Null if browsing does not show the messages that a consumer has. */
  @Nullable Browsed browse(String queue, @Nullable String selector);

  @Override
  void close();
}
