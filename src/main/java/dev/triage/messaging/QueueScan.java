package dev.triage.messaging;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a queue from its head. A message stays on the queue until its move or removal is committed,
 * which may be in any order. For one thread. After a failure, only close it.
 */
public interface QueueScan extends AutoCloseable {
  /**
   * A message that the scan has read.
   *
   * @param number counts the messages read, from 1
   * @param sentAs what {@link #move} returned if this scan sent the message, and otherwise 0
   * @param size the bytes of memory that it takes
   */
  record Item(long number, long sentAs, int size, InboundMessage message) {}

  /**
   * Reads only the messages whose {@code triageId} is one of these, however deep they stand. It may
   * miss some. False, and nothing changes, if the broker cannot. Call before {@link #next}.
   */
  default boolean lookUp(Set<String> ids) throws BrokerException {
    return false;
  }

  /** Null if nothing comes in this time, which does not prove that the queue is empty. */
  @Nullable Item next(long waitMillis) throws BrokerException;

  /**
   * Removes the item, and sends a message in its place to any queue, the scanned one included.
   * Returns a number that grows with each move.
   */
  long move(Item item, String queue, InboundMessage message) throws BrokerException;

  void remove(Item item);

  /** Makes every move and removal so far, or none. If this throws, it may still have made them. */
  void commit() throws BrokerException;

  /** The broker's word for it, counting the messages that any consumer has not acknowledged. */
  boolean isEmpty() throws BrokerException;

  /**
   * Whether the queue may have a message that stood ahead of this scan's first move back to it, and
   * that the scan has not received: another consumer has or had it. Ask after a commit.
   */
  boolean mayHavePassedOver() throws BrokerException;

  /** What is not committed stays where it was. */
  @Override
  void close();
}
