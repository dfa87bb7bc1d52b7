package dev.triage.messaging.activemq.embedded;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.TreeSet;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.region.MessageReference;
import org.apache.activemq.broker.region.Queue;
import org.apache.activemq.command.Message;
import org.jspecify.annotations.Nullable;

/**
 * A queue's cursor that can hand out a stored message ahead of its turn, and then passes over it.
 * Nothing is written, so after a restart the message is in its place again.
 *
 * <p>One that is acknowledged before ActiveMQ's cursor has read it stays in that cursor's size.
 * That does no harm, because the queue counts its messages apart.
 */
final class LookUpCursor extends ReadAheadCursor {
  private final Queue queue;
  private final Deque<MessageReference> front = new ArrayDeque<>();

  /** Those that went ahead of their turn, which has not come yet. */
  private final TreeSet<Long> early = new TreeSet<>();

  /** The queue has been given every message up to this one. */
  private long reached = -1;

  LookUpCursor(Broker broker, Queue queue) {
    super(broker, queue);
    this.queue = queue;
  }

  /** A message's place in its queue's store; -1 if it is not stored. */
  static long placeOf(MessageReference message) {
    return message.getMessageId().getFutureOrSequenceLong() instanceof Long place ? place : -1;
  }

  /** False if the queue has been given it already. A second copy would be dropped as poison. */
  synchronized boolean bringForward(Message stored) {
    if (placeOf(stored) <= reached || !early.add(placeOf(stored))) {
      return false;
    }
    stored.setRegionDestination(queue);
    stored.incrementReferenceCount();
    front.add(stored);
    return true;
  }

  @Override
  public synchronized boolean hasNext() {
    while (front.isEmpty() && super.hasNext()) {
      MessageReference message = Objects.requireNonNull(super.next());
      super.remove();
      reached = Math.max(reached, placeOf(message));
      if (!early.isEmpty() && early.remove(placeOf(message))) {
        message.decrementReferenceCount();
      } else {
        front.add(message);
      }
    }
    while (!early.isEmpty() && early.first() < reached) {
      early.pollFirst();
    }
    return !front.isEmpty();
  }

  @Override
  public synchronized @Nullable MessageReference next() {
    return front.poll();
  }

  /** The queue calls this after each {@link #next}, which has removed the message. */
  @Override
  public synchronized void remove() {}

  @Override
  public synchronized int size() {
    return super.size() + front.size();
  }

  @Override
  public synchronized boolean isEmpty() {
    return super.isEmpty() && front.isEmpty();
  }
}
