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
 * new one. So the old one is emptied first, and a subscriber that is not durable gets what is
 * published between the two.
 *
 * @param onProgress may throw, to give up while the old subscription is still whole
 */
record Replacement(SubscriptionSession session, Runnable onProgress) {
  /** A subscriber that gets nothing for so long has had all that there is. */
  private static final long SILENCE_MILLIS = 1_000;

  private static final int BATCH = 16;
  private static final int IDS_KEPT = 10_000;

  /** Returns the new subscription's consumer. */
  MessageConsumer run(DurableSubscription old, DurableSubscription next) throws JMSException {
    MessageConsumer emptied = session.subscribe(old);
    catchUp(emptied, old); // First without the listener, for which a long wait would pile up.
    MessageConsumer listener = session.listen(next);
    Set<String> moved = catchUp(emptied, old);
    emptied.close();
    if (!old.name().equals(next.name())) {
      session.unsubscribe(old);
    }
    session.record(next);
    MessageConsumer replacement = session.subscribe(next);
    moveBetween(moved, listener, replacement);
    listener.close();
    return replacement;
  }

  /**
   * Moves all that was published before this call, and returns the latest ids. A busy topic is
   * never silent, so a second subscriber says which message is the first to come afterwards.
   */
  private Set<String> catchUp(MessageConsumer from, DurableSubscription subscription)
      throws JMSException {
    Set<String> moved = new LinkedHashSet<>();
    MessageConsumer watcher = session.listen(subscription);
    String firstLater = null;
    boolean silent = false;
    for (int count = 1; firstLater == null || !moved.contains(firstLater); count++) {
      onProgress.run();
      Message message = from.receive(SILENCE_MILLIS);
      if (firstLater == null && (firstLater = idOf(watcher.receiveNoWait())) != null) {
        watcher.close();
      }
      if (message != null) {
        session.forward(message);
        moved.add(session.idOf(message));
      } else if (firstLater == null || silent) {
        break; // The broker may have expired that message.
      }
      silent = message == null;
      if (moved.size() > IDS_KEPT) {
        moved.remove(moved.iterator().next());
      }
      if (count % BATCH == 0) {
        session.commit();
      }
    }
    watcher.close();
    session.commit();
    return moved;
  }

  /**
   * Moves what the listener got after the old subscription's last and before the new one's first.
   */
  private void moveBetween(Set<String> moved, MessageConsumer listener, MessageConsumer replacement)
      throws JMSException {
    List<Message> heard = new ArrayList<>();
    List<String> ids = new ArrayList<>();
    Message first = null;
    Message latest;
    do {
      latest = listener.receive(SILENCE_MILLIS);
      if (latest != null) {
        heard.add(latest);
        ids.add(session.idOf(latest));
      }
      first = first == null ? replacement.receiveNoWait() : first;
    } while (latest != null && !ids.contains(idOf(first)));

    int end = ids.contains(idOf(first)) ? ids.indexOf(idOf(first)) : ids.size();
    int start = end;
    while (start > 0 && !moved.contains(ids.get(start - 1))) {
      start--;
    }
    for (Message message : heard.subList(start, end)) {
      session.forward(message);
    }
    if (first != null) {
      session.forward(first);
    }
    session.commit();
  }

  private @Nullable String idOf(@Nullable Message message) throws JMSException {
    return message == null ? null : session.idOf(message);
  }
}
