package dev.triage.status;

import dev.triage.delivery.Engine;
import dev.triage.delivery.Feed;
import dev.triage.delivery.FeedPlan;
import dev.triage.ledger.LedgerException;
import dev.triage.ledger.OwnerBeats;
import dev.triage.messaging.activemq.ActiveMqSubscription;
import dev.triage.messaging.activemq.QueueProbe;
import dev.triage.messaging.activemq.QueueProbe.Unsent;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** While a feed has room and receives nothing, asks the broker whether it has messages for it. */
final class BacklogCheck {
  private static final Logger LOG = LoggerFactory.getLogger(BacklogCheck.class);
  private static final long LONGEST_GAP = Duration.ofMinutes(15).toNanos();

  /**
   * A message that did not come.
   *
   * @param received how many the link had received by then
   * @param fullBeat changes while another instance is full. The broker may have set the message
   *     aside for that one.
   */
  private record Finding(ActiveMqSubscription link, long received, Unsent message, long fullBeat) {}

  private final Engine engine;
  private final Feed feed;
  private final OwnerBeats beats;
  private @Nullable ActiveMqSubscription quietLink;
  private long quietAt;
  private long quietSince;
  private long lastProbe;
  private volatile @Nullable Finding finding;

  BacklogCheck(Engine engine, Feed feed) {
    this.engine = engine;
    this.feed = feed;
    this.beats = engine.ledger().ownerBeats();
  }

  /** Null if no message is known to be overdue. Otherwise it changes only if there is progress. */
  @Nullable Long overdue() {
    Finding found = finding;
    if (found == null
        || !found.link().equals(feed.link())
        || found.link().received() != found.received()
        || !feed.holding.expectsMessages()) {
      return null;
    }
    return (long) Objects.hash(found.message().id(), found.fullBeat());
  }

  /** Once a second, on a thread that may wait for the broker and the ledger. */
  void tick(QueueProbe probe, boolean stalled) {
    try {
      check(probe, stalled);
    } catch (JMSException | LedgerException e) {
      finding = null;
      LOG.debug("Cannot tell whether the queue of {} has messages.", feed.name(), e);
    }
  }

  private void check(QueueProbe probe, boolean stalled) throws JMSException {
    FeedPlan plan = feed.holding.plan();
    boolean shared = !plan.isOrdered() && engine.ledger().isShared();
    String fullKey = plan.queue() + " full"; // No queue's name has a space.
    ActiveMqSubscription link = feed.link();
    if (shared && link != null && feed.holding.isFull()) {
      beats.raise(fullKey);
    }
    long now = System.nanoTime();
    long received = link == null ? 0 : link.received();
    if (link == null
        || !link.equals(quietLink)
        || received != quietAt
        || !feed.holding.expectsMessages()) {
      quietLink = link;
      quietAt = received;
      quietSince = now;
      lastProbe = now;
      finding = null;
    } else if (now - lastProbe >= gap(plan, now - quietSince, stalled)) {
      lastProbe = now;
      Unsent message = search(probe, plan, shared ? null : link.latestInTime());
      finding =
          message == null
              ? null
              : new Finding(link, received, message, shared ? beats.of(fullKey) : 0);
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

  private @Nullable Unsent search(QueueProbe probe, FeedPlan plan, @Nullable Long cameAfter)
      throws JMSException {
    Finding last = finding;
    Unsent again =
        last == null ? null : probe.findAgain(plan.queue(), plan.selector(), last.message());
    long cameBefore = System.currentTimeMillis() - plan.settings().stallAfter().toMillis() / 10;
    return again != null ? again : probe.find(plan.queue(), plan.selector(), cameBefore, cameAfter);
  }
}
