package dev.triage.delivery;

import dev.triage.ledger.DeliveryLedger;
import dev.triage.ledger.LedgerSession;
import dev.triage.ledger.OwnerBeats;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.activemq.ActiveMqSubscription;
import dev.triage.messaging.activemq.OwnerMark;
import dev.triage.messaging.activemq.OwnerMark.Mark;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether this instance may consume a queue, and how far its ledger knows the queue's past. One
 * instance has the lease. Others may join it on an unordered feed while they see its beat in their
 * own ledger, which proves that they share it.
 */
final class Ownership {
  private static final Logger LOG = LoggerFactory.getLogger(Ownership.class);

  /** Outlasts the lease of a frozen owner, so that those who joined it need not stop meanwhile. */
  private static final long BEAT_LASTS = TimeUnit.SECONDS.toNanos(12);

  /** By then, all who had joined the last owner have left. */
  private static final long JOINERS_GONE = BEAT_LASTS + TimeUnit.SECONDS.toNanos(3);

  private final Engine engine;
  private final DeliveryLedger ledger;
  private final OwnerBeats beats;
  private final String queue;
  private long lastBeat = -1;
  private volatile @Nullable Long beatSeenAt;

  // Of the current link, and for the feed's thread only.
  private long strangersUntil;
  private @Nullable LedgerSession session;
  private @Nullable Mark mark;
  private MarkWriter.@Nullable Entry marking;

  Ownership(Engine engine, String queue) {
    this.engine = engine;
    this.ledger = engine.ledger();
    this.beats = ledger.ownerBeats();
    this.queue = queue;
  }

  /**
   * A link that may be subscribed, or null if this instance is to stand by. However it ends, {@link
   * #release} must follow.
   */
  @Nullable ActiveMqSubscription acquire(FeedPlan plan) throws JMSException, InterruptedException {
    ActiveMqSubscription link = ActiveMqSubscription.lease(engine.broker(), queue);
    if (link == null && !plan.isOrdered() && seesOwner()) {
      link = ActiveMqSubscription.join(engine.broker(), queue);
    }
    if (link == null) {
      return null;
    }
    boolean usable = false;
    try {
      session = ledger.openSession();
      usable = learnPast(link, session.ledgerId(), plan.deadLetterQueue());
      return usable ? link : null;
    } finally {
      if (!usable) {
        link.close();
      }
    }
  }

  /** False if the mark needs replacing, and that is for the holder of the lease to do. */
  private boolean learnPast(ActiveMqSubscription link, String ledgerId, String deadLetterQueue)
      throws JMSException, InterruptedException {
    OwnerMark marks = link.ownerMark();
    try {
      Mark found = marks.read();
      if (found == null || !found.ledger().equals(ledgerId) || isBehind(found)) {
        if (!link.isLeased()) {
          return false;
        }
        if (found != null) {
          takeOver(found, ledgerId, deadLetterQueue);
        }
        marks.write(ledgerId, ledger.isShared(), found != null, ledger.progress());
        found = marks.read();
      }
      mark = found;
      // With no mark before ours, what is redelivered now comes from a consumer that is not Triage.
      strangersUntil =
          found == null ? Long.MAX_VALUE : found.tookOver() ? found.since() : Long.MIN_VALUE;
    } catch (JMSSecurityException e) {
      LOG.warn(
          "The broker user may not use the queue triage.owner.{}, so every redelivered message"
              + " that makes an unsafe call becomes outcome-unknown: {}",
          queue,
          e.getMessage());
      strangersUntil = Long.MAX_VALUE;
    }
    return true;
  }

  private boolean isBehind(Mark found) {
    return found.progress() != null && !ledger.hasReached(found.progress());
  }

  private void takeOver(Mark found, String ledgerId, String deadLetterQueue)
      throws InterruptedException {
    LOG.warn(
        "The queue {} was last served with {}. Attempts may start again, and a redelivered message"
            + " becomes outcome-unknown at a non-idempotent call that this ledger does not have.",
        queue,
        found.ledger().equals(ledgerId)
            ? "a later state of this ledger, which has since been restored or has lost writes"
            : "another ledger");
    engine.deadLetters().ownedElsewhere(queue);
    ledger.doubtIndexOf(deadLetterQueue);
    if (found.sharedLedger()) {
      TimeUnit.NANOSECONDS.sleep(JOINERS_GONE);
    }
  }

  /** The link has been subscribed, so the ledger's progress goes to the mark from now on. */
  void beginServing(ActiveMqSubscription link) {
    if (mark != null) {
      marking = engine.marks().follow(queue, mark, link);
    }
  }

  /** Whether the link may go on, as far as the lease, the mark and the ledger say. */
  boolean mayServe(ActiveMqSubscription link) {
    return (link.isLeased() || seesOwner())
        && Objects.requireNonNull(session).isCurrent()
        && (marking == null || !marking.isReplaced());
  }

  /** The link's last calls have ended, and it is still open. */
  void endServing() {
    if (marking != null) {
      marking.finish();
      marking = null;
    }
  }

  /** No message of the last link is held any more. */
  void release() {
    endServing();
    mark = null;
    if (session != null) {
      session.close();
      session = null;
    }
  }

  /** Whether a consumer may have had the message without this ledger knowing of it now. */
  boolean mayKnowStrangers(InboundMessage message) {
    return message.redelivered() && message.receivedAt() <= strangersUntil;
  }

  private boolean seesOwner() {
    Long seen = beatSeenAt;
    return seen != null && System.nanoTime() - seen < BEAT_LASTS;
  }

  /** Once a second, for a feed that may be shared. */
  void tick(boolean owner) {
    if (!ledger.isShared()) {
      return;
    }
    if (owner) {
      beats.raise(queue);
      lastBeat = -1;
      beatSeenAt = null;
      return;
    }
    long beat = beats.of(queue);
    if (lastBeat >= 0 && beat != lastBeat) {
      beatSeenAt = System.nanoTime();
    }
    lastBeat = beat;
  }
}
