package dev.triage.app;

import dev.triage.alert.AlertCondition;
import dev.triage.alert.AlertCondition.Problem;
import dev.triage.ledger.LedgerException;
import dev.triage.ledger.sql.ServedQueues;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.Consumers.Backlog;
import dev.triage.messaging.WaitQueues;
import dev.triage.util.Clock;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds what a removed feed has left: messages on its wait queues, or a subscription. Looking at a
 * queue creates it, so this looks only at the indexes that feeds have made, and only until it finds
 * them empty.
 */
final class RemovedFeeds {
  /** Asks the broker about a queue that no feed of this instance reads. */
  interface Lookup {
    Backlog backlogOf(String queue) throws BrokerException;
  }

  /** Asks the broker whether a durable subscription fills this queue. */
  interface Subscriptions {
    boolean existFor(String queue) throws BrokerException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(RemovedFeeds.class);

  /** The gaps start short, since another instance may be about to remove the feed too. */
  private static final long FIRST_GAP = TimeUnit.SECONDS.toNanos(1);

  private static final long LONGEST_GAP = TimeUnit.MINUTES.toNanos(1);

  private final ServedQueues served;
  private final Supplier<Set<String>> present;
  private final Lookup broker;
  private final Subscriptions subscriptions;
  private final Clock clock;
  private final Set<String> unread = ConcurrentHashMap.newKeySet();
  private final Set<String> subscribed = ConcurrentHashMap.newKeySet();
  private volatile boolean due;
  private Set<String> presentAtLastLook = Set.of();
  private long gap = FIRST_GAP;
  private long nextLook;

  RemovedFeeds(
      ServedQueues served,
      Supplier<Set<String>> present,
      Lookup broker,
      Subscriptions subscriptions,
      Clock clock) {
    this.subscriptions = subscriptions;
    this.served = served;
    this.present = present;
    this.broker = broker;
    this.clock = clock;
    this.nextLook = clock.nanos();
  }

  /** Often, on a thread that may wait for the broker and the ledger. */
  void tick() {
    Set<String> queues = present.get();
    if (due || !queues.equals(presentAtLastLook)) {
      due = false;
      presentAtLastLook = queues;
      gap = FIRST_GAP;
    } else if (nextLook - clock.nanos() > 0) {
      return;
    }
    nextLook = clock.nanos() + gap;
    gap = Math.min(2 * gap, LONGEST_GAP);
    try {
      List<String> known = served.all();
      queues.stream().filter(queue -> !known.contains(queue)).forEach(served::add);
      unread.removeIf(queue -> queues.contains(queue) || !known.contains(queue));
      subscribed.removeIf(queue -> queues.contains(queue) || !known.contains(queue));
      known.stream().filter(queue -> !queues.contains(queue)).forEach(this::look);
    } catch (LedgerException e) {
      LOG.debug("Cannot tell which queues have had a feed.", e);
    }
  }

  /** For any thread. The next tick looks. */
  void lookAgain() {
    due = true;
  }

  private void look(String queue) {
    try {
      Backlog backlog = broker.backlogOf(queue);
      if (backlog == Backlog.UNREAD) {
        unread.add(queue);
      } else {
        unread.remove(queue);
      }
      if (backlog != Backlog.LEASED && subscriptions.existFor(queue)) {
        subscribed.add(queue);
        return;
      }
      subscribed.remove(queue);
      if (backlog == Backlog.NONE) {
        served.remove(queue);
      }
    } catch (BrokerException e) {
      LOG.debug("Cannot tell whether the wait queues of {} have messages.", queue, e);
    }
  }

  /** For any thread. */
  List<AlertCondition> conditions() {
    return Stream.concat(
            unread.stream().map(RemovedFeeds::condition),
            subscribed.stream().map(RemovedFeeds::abandoned))
        .toList();
  }

  private static AlertCondition abandoned(String queue) {
    String text =
        ("Its feed was removed or renamed, or has another topic. The broker keeps every new message"
                + " for it, and will fill up. Put the route back to deliver them, or run `triage"
                + " unsubscribe %s`.")
            .formatted(queue);
    return new AlertCondition(queue, "", Problem.ABANDONED_SUBSCRIPTION, 0, 0, text);
  }

  private static AlertCondition condition(String queue) {
    String text =
        ("Its feed was removed while messages were on %s. They stay there, and go on in order when"
                + " a feed reads %s again. To drop them, delete all those queues on the broker.")
            .formatted(WaitQueues.patternOf(queue), queue);
    return new AlertCondition(queue, "", Problem.NO_FEED, 0, 0, text);
  }
}
