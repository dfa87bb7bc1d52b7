package dev.triage.messaging.topics;

import dev.triage.messaging.DurableSubscription;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives a subscription another topic or selector. A broker does that by dropping it and making a
 * new one. So the relay first switches to a second durable subscription, the bridge, and then from
 * that to the new one. The record always names one subscription that has all that is not yet moved,
 * so after a failure the other is removed and that switch begins again.
 *
 * @param onProgress may throw, to give up
 */
record Replacement(SubscriptionSession session, Runnable onProgress) {
  private static final String BRIDGES = "triage.bridge.";

  private static final int BATCH = 16;
  private static final int IDS_KEPT = 10_000;

  private interface Reader {
    void accept(Message message, int count) throws JMSException;
  }

  /** Returns the new subscription's consumer. The old record must have no spare. */
  MessageConsumer run(SubscriptionRecord old, DurableSubscription next) throws JMSException {
    MessageConsumer consumer = session.subscribe(old);
    catchUp(consumer, old); // First without a successor, for which a long wait would pile up.
    session.listen(next).close(); // The broker may refuse the topic or the selector.
    SubscriptionRecord current = old;
    if (!old.isOnBridge()) {
      String bridge = BRIDGES + next.queue().substring(DurableSubscription.PREFIX.length());
      current = new SubscriptionRecord(next, bridge, null);
      consumer = switchOver(consumer, old, current);
    }
    return switchOver(consumer, current, new SubscriptionRecord(next));
  }

  private MessageConsumer switchOver(
      MessageConsumer consumer, SubscriptionRecord from, SubscriptionRecord to)
      throws JMSException {
    session.record(from.withSpare(to.name()));
    MessageConsumer successor = session.subscribe(to);
    Set<String> moved = catchUp(consumer, from);

    // Both may have the latest of those. They leave the successor in the commit that records it.
    List<Message> heard = new ArrayList<>();
    if (!moved.isEmpty()) {
      readUpToNow(successor, to, (message, count) -> heard.add(message));
    }
    int start = heard.size();
    while (start > 0 && !moved.contains(session.idOf(heard.get(start - 1)))) {
      start--;
    }
    forwardOvertaken(heard.subList(0, start), moved, consumer, from);
    for (Message message : heard.subList(start, heard.size())) {
      session.forward(message);
    }
    SubscriptionRecord switched = to.withSpare(from.name());
    session.record(switched);

    consumer.close();
    session.removeSpare(switched);
    return successor;
  }

  /**
   * An early message that was not moved is usually one that only the new selector matches, and it
   * is too late to deliver that in order. But two subscriptions can also get the messages of
   * different publishers in different orders, and then the old one still has it.
   */
  private void forwardOvertaken(
      List<Message> early, Set<String> moved, MessageConsumer consumer, SubscriptionRecord from)
      throws JMSException {
    Set<String> unmoved = new LinkedHashSet<>();
    for (Message message : early) {
      unmoved.add(session.idOf(message));
    }
    unmoved.removeAll(moved);
    if (!unmoved.isEmpty()) {
      readUpToNow(
          consumer,
          from,
          (message, count) -> {
            if (unmoved.contains(session.idOf(message))) {
              session.forward(message);
            }
          });
    }
  }

  /** Moves all that was published before this call, and returns the latest ids. */
  private Set<String> catchUp(MessageConsumer consumer, SubscriptionRecord of) throws JMSException {
    Set<String> moved =
        readUpToNow(
            consumer,
            of,
            (message, count) -> {
              session.forward(message);
              if (count % BATCH == 0) {
                session.commit();
              }
            });
    session.commit();
    return moved;
  }

  /**
   * Reads all that was published before this call, and returns the latest ids. A busy topic is
   * never silent, so a second subscriber says which message is the first to come afterwards.
   */
  private Set<String> readUpToNow(MessageConsumer consumer, SubscriptionRecord of, Reader reader)
      throws JMSException {
    Set<String> read = new LinkedHashSet<>();
    MessageConsumer watcher = session.listen(of.subscription());
    String firstLater = null;
    boolean silent = false;
    int count = 0;
    while (firstLater == null || !read.contains(firstLater)) {
      onProgress.run();
      Message message = session.receive(consumer);
      if (firstLater == null && (firstLater = idOf(watcher.receiveNoWait())) != null) {
        watcher.close();
      }
      if (message != null) {
        reader.accept(message, ++count);
        read.add(session.idOf(message));
      } else if (firstLater == null || silent) {
        break; // The broker may have expired that message.
      }
      silent = message == null;
      if (read.size() > IDS_KEPT) {
        read.remove(read.iterator().next());
      }
    }
    watcher.close();
    return read;
  }

  private @Nullable String idOf(@Nullable Message message) throws JMSException {
    return message == null ? null : session.idOf(message);
  }
}
