package dev.triage.delivery.ownership;

import dev.triage.ledger.ConsumerStore;
import dev.triage.ledger.ConsumerStore.Role;
import dev.triage.ledger.DeliveryLedger;
import dev.triage.ledger.LedgerException;
import dev.triage.messaging.Broker;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.OwnerMark.CleanStop;
import dev.triage.messaging.Subscription;
import java.util.List;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records a {@link CleanStop} in a queue's mark, for a successor with a new or restored ledger. The
 * list comes from the ledger and not from memory, so it covers what other instances and earlier
 * processes tried, and messages that this one never received.
 *
 * <p>The record is true only while nobody consumes. The lease keeps other owners out. An instance
 * that joins and one that records each write their role to the ledger and then look for the other,
 * so at least one of them gives way.
 */
final class CleanStops {
  private static final Logger LOG = LoggerFactory.getLogger(CleanStops.class);

  /** That makes a mark of 1.3 MB. */
  private static final int MOST_LISTED = 100_000;

  private final String queue;
  private final Broker broker;
  private final DeliveryLedger ledger;
  private final ConsumerStore consumers;
  private volatile boolean entered;

  CleanStops(String queue, Broker broker, DeliveryLedger ledger) {
    this.queue = queue;
    this.broker = broker;
    this.ledger = ledger;
    this.consumers = ledger.consumers(queue);
  }

  /** Before an instance without the lease reads the mark. False while a stop is being recorded. */
  boolean join() {
    return enter(Role.JOINED, Role.STOPPING);
  }

  private boolean enter(Role own, Role rival) {
    entered = true;
    consumers.enter(own);
    return !consumers.hasOther(rival);
  }

  /** Once a second. */
  void renew() {
    if (entered) {
      consumers.renew();
    }
  }

  /** This instance makes no more calls for the queue. */
  void leave() {
    try {
      if (entered) {
        entered = false;
        consumers.leave();
      }
    } catch (LedgerException e) {
      LOG.debug("This instance counts as a consumer of {} for some minutes more.", queue, e);
    }
  }

  /** For a subscription whose calls have all ended. A failure leaves the mark as after a kill. */
  void record(Subscription own, OwnerMark mark, LongSupplier unsavedUsesUntil) {
    leave();
    try (Subscription taken = own.isLeased() ? null : broker.lease(queue)) {
      Subscription lease = own.isLeased() ? own : taken;
      if (lease != null && (!ledger.isShared() || enter(Role.STOPPING, Role.JOINED))) {
        write(lease, mark, unsavedUsesUntil.getAsLong());
      }
    } catch (BrokerException | LedgerException e) {
      warn(BrokerException.describe(e));
    } finally {
      leave();
    }
  }

  private void write(Subscription lease, OwnerMark mark, long unsavedUsesUntil)
      throws BrokerException {
    List<String> begun = ledger.calls().messagesWithCalls(queue, MOST_LISTED + 1);
    if (begun.size() > MOST_LISTED) {
      warn("more than " + MOST_LISTED + " messages have begun calls");
      return;
    }
    ledger.catchUp();
    CleanStop stop = new CleanStop(begun, Math.max(mark.unknownUntil(), unsavedUsesUntil));
    if (!broker.advanceMark(queue, mark.withStop(stop), ledger.progress(), lease::isAlive)) {
      warn("this instance has lost the queue");
    }
  }

  private void warn(String why) {
    LOG.warn(
        "Cannot record the clean stop in triage.owner.{}. That matters only if the ledger is lost"
            + " or restored before the next start: {}",
        queue,
        why);
  }
}
