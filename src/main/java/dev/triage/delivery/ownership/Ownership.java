package dev.triage.delivery.ownership;

import dev.triage.deadletter.DeadLetterWriter;
import dev.triage.ledger.DeliveryLedger;
import dev.triage.ledger.LedgerSession;
import dev.triage.messaging.Broker;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.OwnerMark.CleanStop;
import dev.triage.messaging.Subscription;
import dev.triage.messaging.Subscription.MarkForbiddenException;
import dev.triage.util.Clock;
import dev.triage.util.IdFilter;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether this instance may consume a queue, and how far its ledger knows the queue's past. One
 * instance has the lease. Others may join it on an unordered feed while they see its heartbeat in
 * their own ledger, which proves that they share it.
 */
public final class Ownership {
  private static final Logger LOG = LoggerFactory.getLogger(Ownership.class);

  /** Outlasts the lease of a frozen owner, so that those who joined it need not stop meanwhile. */
  private static final long BEAT_LASTS = TimeUnit.SECONDS.toNanos(12);

  /** By then, all who had joined the last owner have left. */
  private static final long JOINERS_GONE = BEAT_LASTS + TimeUnit.SECONDS.toNanos(3);

  private final String queue;
  private final Broker broker;
  private final DeliveryLedger ledger;
  private final DeadLetterWriter deadLetters;
  private final MarkWriter marks;
  private final Clock clock;
  private final CleanStops stops;
  private long lastBeat = -1;
  private volatile @Nullable Long beatSeenAt;

  // Of the current subscription, and for the receiver only.
  private @Nullable Subscription subscription;
  private @Nullable LedgerSession session;
  private @Nullable OwnerMark mark;
  private @Nullable Long replaceMarkAt;
  private MarkWriter.@Nullable Entry marking;
  private IdFilter inherited = IdFilter.EMPTY;

  public Ownership(
      String queue,
      Broker broker,
      DeliveryLedger ledger,
      DeadLetterWriter deadLetters,
      MarkWriter marks,
      Clock clock) {
    this.queue = queue;
    this.broker = broker;
    this.ledger = ledger;
    this.deadLetters = deadLetters;
    this.marks = marks;
    this.clock = clock;
    this.stops = new CleanStops(queue, broker, ledger);
  }

  /** False if this instance is to stand by. However it ends, {@link #release} must follow. */
  public boolean acquire(boolean ordered, String deadLetterQueue) throws BrokerException {
    subscription = broker.lease(queue);
    if (subscription == null && !ordered && seesOwner()) {
      subscription = broker.join(queue);
    }
    if (subscription == null) {
      return false;
    }
    session = ledger.openSession();
    if (!subscription.isLeased() && !stops.join()) {
      return false;
    }
    try {
      mark = subscription.readMark();
    } catch (MarkForbiddenException e) {
      goWithoutMark(e);
      return true;
    }
    boolean sameLedger = mark != null && mark.ledger().equals(session.ledgerId());
    if (mark != null && sameLedger && !isBehind(mark)) {
      return mark.stop() == null || subscription.isLeased(); // Only it may remove the record.
    }
    if (!subscription.isLeased()) {
      return false; // Only the holder of the lease may replace the mark.
    }
    if (mark != null) {
      takeOver(sameLedger, mark.stop(), deadLetterQueue);
    }
    replaceMarkAt = clock.nanos() + (mark != null && mark.sharedLedger() ? JOINERS_GONE : 0);
    return true;
  }

  private boolean isBehind(OwnerMark found) {
    return found.progress() != null && !ledger.hasReached(found.progress());
  }

  private void takeOver(boolean sameLedger, @Nullable CleanStop stop, String deadLetterQueue) {
    LOG.warn(
        "The queue {} was last served with {}. Attempts may start again, and {} becomes"
            + " outcome-unknown at a non-idempotent call that this ledger does not have.",
        queue,
        sameLedger
            ? "a later state of this ledger, which has since been restored or has lost writes"
            : "another ledger",
        stop == null
            ? "a redelivered message"
            : "a message that had begun a call before its clean stop");
    if (stop != null) {
      ledger.calls().inherit(queue, stop.begun());
    }
    deadLetters.ownedElsewhere(queue);
    ledger.doubtIndexOf(deadLetterQueue);
  }

  /**
   * What was acquired, ready to be subscribed. Null while others may still be consuming. By then
   * the record of a clean stop is gone from the broker, since the first call would make it false.
   */
  public @Nullable Subscription confirm() throws BrokerException {
    Subscription acquired = Objects.requireNonNull(subscription);
    if (replaceMarkAt != null && replaceMarkAt - clock.nanos() > 0) {
      return null;
    }
    CleanStop stop = mark == null ? null : mark.stop();
    if (replaceMarkAt != null) {
      replaceMark(acquired, stop);
    } else if (mark != null && stop != null) {
      mark = mark.withStop(null);
      if (!broker.advanceMark(queue, mark, ledger.progress(), acquired::isAlive)) {
        throw new BrokerException("the lease was lost");
      }
    }
    if (mark != null && mark.inheritedUntil() != null) {
      inherited = IdFilter.of(ids -> ledger.calls().forEachInherited(queue, ids));
    }
    return acquired;
  }

  private void replaceMark(Subscription acquired, @Nullable CleanStop stop) throws BrokerException {
    String ledgerId = Objects.requireNonNull(session).ledgerId();
    Long inheritedUntil = stop == null ? null : stop.unknownUntil();
    try {
      acquired.writeMark(
          ledgerId, ledger.isShared(), mark != null, ledger.progress(), inheritedUntil);
      mark = acquired.readMark();
    } catch (MarkForbiddenException e) {
      if (stop != null) {
        throw e; // The record would stay, and be believed after calls that it does not list.
      }
      goWithoutMark(e);
    }
  }

  private void goWithoutMark(MarkForbiddenException e) {
    LOG.warn(
        "The broker user may not use the queue triage.owner.{}, so every redelivered message"
            + " that makes a non-idempotent call becomes outcome-unknown: {}",
        queue,
        e.getMessage());
    mark = null;
  }

  /** It has subscribed, so the ledger's progress goes to the mark from now on. */
  public void beginServing() {
    if (mark != null) {
      marking = marks.follow(queue, mark, Objects.requireNonNull(subscription));
    }
  }

  /** Whether the subscription may go on, as far as the lease, the mark and the ledger say. */
  public boolean mayServe() {
    return (Objects.requireNonNull(subscription).isLeased() || seesOwner())
        && Objects.requireNonNull(session).isCurrent()
        && (marking == null || !marking.isReplaced());
  }

  /** The subscription's last calls have ended, and it is still open. */
  public void endServing() {
    MarkWriter.Entry ending = marking;
    marking = null;
    if (ending != null) {
      ending.finish();
    }
  }

  /**
   * In place of {@link #endServing}, when the feed closes and none of its runs is left.
   *
   * @param unsavedUsesUntil a message that came by this time may have used an idempotency key
   *     without a row in the ledger
   */
  public void stopCleanly(LongSupplier unsavedUsesUntil) {
    endServing();
    Subscription own = Objects.requireNonNull(subscription);
    if (mark != null && own.isAlive() && Objects.requireNonNull(session).isCurrent()) {
      stops.record(own, mark, unsavedUsesUntil);
    }
  }

  /** The same for a feed that has no subscription, if nobody else has the lease. */
  public void stopBetweenSubscriptions(LongSupplier unsavedUsesUntil) throws BrokerException {
    subscription = broker.lease(queue);
    if (subscription != null) {
      session = ledger.openSession();
      mark = subscription.readMark();
      if (mark != null && mark.ledger().equals(session.ledgerId()) && !isBehind(mark)) {
        stopCleanly(unsavedUsesUntil);
      }
    }
  }

  /** Closes the subscription. The feed has none of its messages any more. */
  public void release() {
    if (subscription != null) {
      subscription.close();
      subscription = null;
    }
    endServing();
    mark = null;
    replaceMarkAt = null;
    inherited = IdFilter.EMPTY;
    LedgerSession ending = session;
    session = null;
    if (ending != null) {
      ending.close();
    }
    stops.leave();
  }

  /**
   * Whether the message may have begun a call that this ledger does not have. If no mark came
   * before ours, what is redelivered comes from a consumer that is not Triage.
   *
   * @param triageId its {@code Origin.id()}, by which the ledger knows calls. A JMSMessageID will
   *     not do, since a replay has a new one.
   * @param redelivered whether a consumer may have had it before
   * @param receivedAt when it came to this queue, by the broker's clock
   */
  public boolean mayHaveUnknownPast(String triageId, boolean redelivered, long receivedAt) {
    if (mark == null) {
      return redelivered;
    }
    return (redelivered && receivedAt <= mark.unknownUntil())
        || (receivedAt <= mark.since() && inherited.mayContain(triageId));
  }

  public String ledgerId() {
    return Objects.requireNonNull(session).ledgerId();
  }

  /** Whether the mark says that the queue was served with another ledger before. */
  public boolean hasTakenOver() {
    return mark != null && mark.tookOver();
  }

  private boolean seesOwner() {
    Long seen = beatSeenAt;
    return seen != null && clock.nanos() - seen < BEAT_LASTS;
  }

  /** Once a second, for a feed that may be shared. */
  public void tick(boolean owner) {
    if (!ledger.isShared()) {
      return;
    }
    if (owner) {
      ledger.ownerBeats().raise(queue);
      lastBeat = -1;
      beatSeenAt = null;
      return;
    }
    stops.renew();
    long beat = ledger.ownerBeats().of(queue);
    if (lastBeat >= 0 && beat != lastBeat) {
      beatSeenAt = clock.nanos();
    }
    lastBeat = beat;
  }
}
