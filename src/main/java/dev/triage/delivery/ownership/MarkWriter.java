package dev.triage.delivery.ownership;

import dev.triage.ledger.DeliveryLedger;
import dev.triage.ledger.LedgerException;
import dev.triage.messaging.Broker;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.Subscription;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the ledger's progress to the mark of each queue that this instance consumes. */
public final class MarkWriter {
  private static final Logger LOG = LoggerFactory.getLogger(MarkWriter.class);

  private final Broker broker;
  private final DeliveryLedger ledger;
  private final List<Entry> entries = new CopyOnWriteArrayList<>();
  private volatile boolean ledgerFailing;

  public MarkWriter(Broker broker, DeliveryLedger ledger) {
    this.broker = broker;
    this.ledger = ledger;
  }

  /** Keeps a mark up to date while the subscription is alive. The ledger must not be behind it. */
  Entry follow(String queue, OwnerMark mark, Subscription subscription) {
    Entry entry = new Entry(queue, mark, subscription);
    entries.add(entry);
    return entry;
  }

  /** Writes nothing unless the ledger has moved. */
  public void writeAll() {
    catchUp();
    entries.forEach(Entry::write);
  }

  private void catchUp() {
    try {
      ledger.catchUp();
      ledgerFailing = false;
    } catch (LedgerException e) {
      ledgerFailing = true; // What was committed before is still worth writing.
    }
  }

  /** One queue's mark. */
  final class Entry {
    private final String queue;
    private final OwnerMark mark;
    private final Subscription subscription;
    private @Nullable String written;
    private boolean failing;
    private boolean finished;
    private volatile boolean replaced;

    private Entry(String queue, OwnerMark mark, Subscription subscription) {
      this.queue = queue;
      this.mark = mark;
      this.subscription = subscription;
      this.written = mark.progress();
    }

    /** Whether another instance has found the queue's past to be other than this one thinks. */
    boolean isReplaced() {
      return replaced;
    }

    /** Writes for the last time. Call it before the subscription is closed. */
    void finish() {
      entries.remove(this);
      if (!ledgerFailing) {
        catchUp();
      }
      synchronized (this) {
        write();
        finished = true; // A late write from another thread would remove a clean stop's record.
      }
    }

    private synchronized void write() {
      String progress = ledger.progress();
      if (finished || progress.equals(written) || replaced || !subscription.isAlive()) {
        return;
      }
      try {
        replaced = !broker.advanceMark(queue, mark, progress, subscription::isAlive);
        written = progress;
        failing = false;
      } catch (BrokerException e) {
        if (!failing && subscription.isAlive()) {
          LOG.warn(
              "Cannot write the ledger's progress to triage.owner.{}, which is tried each second."
                  + " Until then, a restore of the ledger might go unnoticed: {}",
              queue,
              BrokerException.describe(e));
        }
        failing = true;
      }
    }
  }
}
