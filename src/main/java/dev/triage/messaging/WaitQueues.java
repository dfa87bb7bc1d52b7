package dev.triage.messaging;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A feed's wait queues and their index, on the connection of its {@link Subscription}. The broker
 * therefore sees moves and acknowledgements in the order in which they were made.
 *
 * <p>Only {@link #readIndex} waits for the broker. What is written is committed later, all or
 * nothing and in order. If a commit fails, the subscription fails. For the receiver's thread.
 */
public interface WaitQueues {
  /** What the names of all wait queues begin with. */
  String PREFIX = "triage.wait.";

  /** How many wait queues a feed has. They are numbered from 0. */
  int COUNT = 16;

  /** The most records that {@link #readIndex} can return. */
  int MOST_RECORDS = 400;

  /** The broker's user may not use the wait queues. */
  final class ForbiddenException extends BrokerException {
    private static final long serialVersionUID = 1L;

    public ForbiddenException(Throwable cause) {
      super(cause);
    }
  }

  /** A part of the index. Numbers grow in the order of writing. */
  @SuppressWarnings("ArrayRecordComponent")
  record IndexRecord(long number, byte[] bytes) {}

  /**
   * Puts a copy of an unacknowledged message on a wait queue, and acknowledges the message. Without
   * a message, it puts only the label there, as a marker.
   */
  record Move(@Nullable InboundMessage message, int queue, String label) {}

  /**
   * The answer to one {@link #request}.
   *
   * @param message as it was before it was first moved, to be acknowledged on the subscription. It
   *     counts as redelivered if it or any copy of it was. Null for a marker.
   * @param label null if Triage did not put the message there. If the message is null too, the
   *     broker had nothing to send.
   * @param redelivered whether the broker has sent this very copy before
   * @param storedAt when the broker took this copy, by its clock
   */
  record Arrival(
      int queue,
      @Nullable InboundMessage message,
      @Nullable String label,
      boolean redelivered,
      long storedAt) {}

  /** The name of a feed's wait queue. */
  static String nameOf(String feedQueue, int queue) {
    return prefixOf(feedQueue) + queue;
  }

  /** The name of the queue that has a feed's index. It is empty if no message waits. */
  static String indexOf(String feedQueue) {
    return prefixOf(feedQueue) + "index";
  }

  /** All of a feed's wait queues, as the broker's policies and permissions name them. */
  static String patternOf(String feedQueue) {
    return prefixOf(feedQueue) + "*";
  }

  private static String prefixOf(String feedQueue) {
    return PREFIX + feedQueue + ".";
  }

  /** Oldest first. Call it once, before the subscription receives anything. */
  List<IndexRecord> readIndex() throws BrokerException;

  void write(List<Move> moves, List<IndexRecord> records) throws BrokerException;

  /** Removes these records, but only after all that has been written so far is committed. */
  void removeRecords(Collection<Long> numbers);

  /** How many of the moves that were written are not known to be committed. */
  int uncommitted();

  /** Asks for the next messages of a wait queue. Each request is answered, if only with nothing. */
  void request(int queue, int count) throws BrokerException;

  /** Carries commits and removals forward, and returns the answers that have come. */
  List<Arrival> poll() throws BrokerException;
}
