package dev.triage.status;

import dev.triage.delivery.Feed;
import dev.triage.delivery.FeedPlan;
import dev.triage.ledger.DeliveryLedger;
import dev.triage.ledger.LedgerException;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.QueueProbe;
import dev.triage.messaging.QueueProbe.Unsent;
import dev.triage.messaging.Subscription;
import dev.triage.util.Clock;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** While a feed has room and receives nothing, asks the broker whether it has messages for it. */
final class BacklogCheck {
  private static final Logger LOG = LoggerFactory.getLogger(BacklogCheck.class);
  private static final long LONGEST_GAP = Duration.ofMinutes(15).toNanos();

  /** A subscription, and how many messages it has received. */
  private record Position(Subscription subscription, long received) {}

  /**
   * A message that did not come.
   *
   * @param fullBeat changes while another instance is full. The broker may have set the message
   *     aside for that one.
   */
  private record Finding(Position at, Unsent message, long fullBeat) {}

  private final Feed feed;
  final QueueProbe probe;
  private final DeliveryLedger ledger;
  private final Clock clock;
  private @Nullable Position quiet;
  private long quietSince;
  private long lastProbe;
  private volatile @Nullable Finding finding;

  BacklogCheck(Feed feed, QueueProbe probe, DeliveryLedger ledger, Clock clock) {
    this.feed = feed;
    this.probe = probe;
    this.ledger = ledger;
    this.clock = clock;
  }

  /** Null if no message is known to be overdue. Otherwise it changes only if there is progress. */
  @Nullable Long overdue() {
    Finding found = finding;
    if (found == null || !found.at().equals(awaiting())) {
      return null;
    }
    return (long) Objects.hash(found.message().id(), found.fullBeat());
  }

  /** Where the feed stands; null unless it has a subscription and room for more messages. */
  private @Nullable Position awaiting() {
    Subscription current = feed.receiver().subscription();
    return current != null && feed.overflow().mayReceive() && feed.dispatcher().expectsMessages()
        ? new Position(current, current.received())
        : null;
  }

  /** Once a second, on a thread that may wait for the broker and the ledger. */
  void tick(boolean stalled) {
    try {
      check(stalled);
    } catch (BrokerException | LedgerException e) {
      finding = null;
      LOG.debug("Cannot tell whether the queue of {} has messages.", feed.name(), e);
    }
  }

  private void check(boolean stalled) throws BrokerException {
    FeedPlan plan = feed.plan();
    boolean shared = !plan.isOrdered() && ledger.isShared();
    String fullKey = plan.queue() + " full"; // No queue's name has a space.
    if (shared && feed.receiver().subscription() != null && feed.dispatcher().isFull()) {
      ledger.ownerBeats().raise(fullKey);
    }
    long now = clock.nanos();
    Position at = awaiting();
    if (at == null || !at.equals(quiet)) {
      quiet = at;
      quietSince = now;
      lastProbe = now;
      finding = null;
    } else if (now - lastProbe >= gap(plan, now - quietSince, stalled)) {
      lastProbe = now;
      Unsent message = search(plan, shared ? null : at.subscription().latestReceivedAt());
      finding =
          message == null
              ? null
              : new Finding(at, message, shared ? ledger.ownerBeats().of(fullKey) : 0);
    }
  }

  /**
   * Each browse has the broker read another page of its queue into memory. So where messages may
   * lie there for long, because of a stall or a selector, the gaps grow.
   */
  private long gap(FeedPlan plan, long quietFor, boolean stalled) {
    long usual = plan.settings().stallAfter().toNanos() / 3;
    boolean mayBeDeep = finding == null ? plan.selector() != null : stalled;
    return mayBeDeep ? Math.max(usual, Math.min(quietFor / 4, LONGEST_GAP)) : usual;
  }

  private @Nullable Unsent search(FeedPlan plan, @Nullable Long cameAfter) throws BrokerException {
    Finding last = finding;
    Unsent again =
        last == null ? null : probe.findAgain(plan.queue(), plan.selector(), last.message());
    long cameBefore = clock.millis() - plan.settings().stallAfter().toMillis() / 10;
    return again != null ? again : probe.find(plan.queue(), plan.selector(), cameBefore, cameAfter);
  }
}
