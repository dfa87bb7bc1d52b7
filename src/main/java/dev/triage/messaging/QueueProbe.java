package dev.triage.messaging;

import org.jspecify.annotations.Nullable;

/** Finds a message that the broker has and does not send. For one thread. */
public interface QueueProbe extends AutoCloseable {
  /** A message that was found, with the times at which the broker took it and last sent it. */
  record Unsent(String id, long inTime, long outTime) {}

  /**
   * A message that came before {@code cameBefore} and has never been sent. With {@code cameAfter},
   * also one that came after that time, whoever has been sent it.
   */
  @Nullable Unsent find(
      String queue, @Nullable String selector, long cameBefore, @Nullable Long cameAfter)
      throws BrokerException;

  /** The same message, if it is still there and nobody has been sent it since. */
  @Nullable Unsent findAgain(String queue, @Nullable String selector, Unsent last)
      throws BrokerException;

  /** What an operator should check, given how many messages the feed has unacknowledged. */
  String advice(int unacknowledged);

  /** Not while a search is under way. */
  @Override
  default void close() {}
}
