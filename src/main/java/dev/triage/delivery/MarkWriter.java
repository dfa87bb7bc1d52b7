package dev.triage.delivery;

import dev.triage.ledger.DeliveryLedger;
import dev.triage.ledger.LedgerException;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.ActiveMqSubscription;
import dev.triage.messaging.activemq.BrokerMonitor;
import dev.triage.messaging.activemq.OwnerMark;
import dev.triage.messaging.activemq.OwnerMark.Mark;
import jakarta.jms.JMSException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.ActiveMQConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the ledger's progress to the mark of each queue that this instance consumes, each second
 * in which it has moved. It has a connection of its own, because a feed's connection reads nothing,
 * answers included, while the feed is full.
 */
final class MarkWriter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MarkWriter.class);

  private final ActiveMqBroker broker;
  private final DeliveryLedger ledger;
  private final Set<Entry> entries = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService clock =
      Executors.newSingleThreadScheduledExecutor(Workers.daemons("triage-marks-"));
  private volatile @Nullable ActiveMQConnection connection;
  private volatile boolean ledgerFailing;

  @SuppressWarnings("FutureReturnValueIgnored") // A round catches its own failures.
  MarkWriter(ActiveMqBroker broker, DeliveryLedger ledger) {
    this.broker = broker;
    this.ledger = ledger;
    clock.scheduleWithFixedDelay(this::round, 1, 1, TimeUnit.SECONDS);
  }

  /** Keeps a mark up to date while the link is sound. The ledger must not be behind the mark. */
  Entry follow(String queue, Mark mark, ActiveMqSubscription link) {
    Entry entry = new Entry(queue, mark, link);
    entries.add(entry);
    return entry;
  }

  private void round() {
    try {
      catchUp();
      entries.forEach(Entry::write);
    } catch (RuntimeException | Error e) {
      LOG.error("Could not write the ledger's progress. The next try is in a second.", e);
    }
  }

  private void catchUp() {
    try {
      ledger.catchUp();
      ledgerFailing = false;
    } catch (LedgerException e) {
      ledgerFailing = true; // What was committed before is still worth writing.
    }
  }

  private synchronized ActiveMQConnection connection() throws JMSException {
    ActiveMQConnection open = connection;
    if (open == null || open.isTransportFailed()) {
      ActiveMqBroker.close(open);
      open = broker.connect();
      connection = open;
    }
    return open;
  }

  /** One queue's mark. */
  final class Entry {
    private final String queue;
    private final Mark mark;
    private final ActiveMqSubscription link;
    private @Nullable String written;
    private boolean failing;
    private volatile boolean replaced;

    private Entry(String queue, Mark mark, ActiveMqSubscription link) {
      this.queue = queue;
      this.mark = mark;
      this.link = link;
      this.written = mark.progress();
    }

    /** Whether another instance has found the queue's past to be other than this one thinks. */
    boolean isReplaced() {
      return replaced;
    }

    /** Writes for the last time. Call it before the link is closed. */
    void finish() {
      if (!ledgerFailing) {
        catchUp();
      }
      write();
      entries.remove(this);
    }

    private synchronized void write() {
      String progress = ledger.progress();
      if (progress.equals(written) || replaced || !link.isSound()) {
        return;
      }
      try {
        replaced = !new OwnerMark(connection(), queue).advance(mark, progress, link::isSound);
        written = progress;
        failing = false;
      } catch (JMSException e) {
        if (!failing && link.isSound()) {
          LOG.warn(
              "Cannot write the ledger's progress to triage.owner.{}, which is tried each second."
                  + " Until then, a restore of the ledger might go unnoticed: {}",
              queue,
              BrokerMonitor.describe(e));
        }
        failing = true;
      }
    }
  }

  @Override
  public void close() {
    clock.shutdown();
    ActiveMqBroker.close(connection);
  }
}
