package dev.triage.deadletter.recovery;

import dev.triage.deadletter.IndexEntry;
import dev.triage.ledger.DeadLetterIndex.Row;
import dev.triage.ledger.LedgerException;
import dev.triage.ledger.sql.DeadLetterQueues;
import dev.triage.ledger.sql.SqlDeadLetterIndex;
import dev.triage.messaging.BrokerException;
import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * In the background, syncs any queue that is in doubt, deletes the rows of old, closed dead
 * letters, and removes the markers of holds that have ended.
 */
final class IndexMaintenance implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(IndexMaintenance.class);
  private static final Duration KEPT = Duration.ofDays(30);
  private static final long PRUNE_MILLIS = 3_600_000;
  private static final long FIRST_SYNC_MILLIS = 3_000;
  private static final long LONGEST_DELAY_MILLIS = 30_000;

  private record Delay(long millis, long until) {}

  private final SqlDeadLetterIndex index;
  private final DeadLetterQueues queues;
  private final DeadLetterScans scans;
  private final HoldMarkers markers;
  private final Clock clock;
  private final Thread thread = Threads.daemon("dead-letter-maintenance").newThread(this::run);
  private final Semaphore wakeUps = new Semaphore(0);
  private final Map<String, CountDownLatch> firstSyncs = new ConcurrentHashMap<>();
  private final CountDownLatch upgraded = new CountDownLatch(1);
  private final Map<String, Delay> delays = new HashMap<>();
  private volatile Job current;
  private volatile boolean closed;
  private volatile long stopWaitingAt;
  private long prunedAt;

  IndexMaintenance(
      SqlDeadLetterIndex index,
      DeadLetterQueues queues,
      DeadLetterScans scans,
      HoldMarkers markers,
      Clock clock) {
    this.index = index;
    this.queues = queues;
    this.scans = scans;
    this.markers = markers;
    this.clock = clock;
    this.current = Job.unlisted(clock);
  }

  void watch(String queue) {
    if (!queues.all().contains(queue)) {
      queues.add(queue, scans.isKnownEmpty(queue));
    }
    start(queue);
  }

  /** The markers come last: one whose dead letter is still on its queue is of no replay. */
  boolean rebuildHolds(String source, String queue) throws BrokerException {
    watch(queue);
    return !queues.isUnread(queue) && markers.reconcile(source, queue);
  }

  void holdsEnded(String source) {
    markers.outdated(source);
  }

  private synchronized void start(String queue) {
    if (!firstSyncs.containsKey(queue)) {
      firstSyncs.put(queue, new CountDownLatch(queues.doubts(queue).isEmpty() ? 0 : 1));
      stopWaitingAt = clock.millis() + FIRST_SYNC_MILLIS;
    }
    if (thread.getState() == Thread.State.NEW && !closed) {
      thread.start();
    }
    wake();
  }

  void wake() {
    wakeUps.release();
  }

  /**
   * Gives the sync at start-up a moment, so that a list asked for at once is whole. False if that
   * sync has still not succeeded.
   */
  boolean awaitFirstSyncs() {
    List<CountDownLatch> pending = new ArrayList<>(firstSyncs.values());
    if (!pending.isEmpty()) {
      pending.add(upgraded);
    }
    try {
      for (CountDownLatch sync : pending) {
        if (!sync.await(stopWaitingAt - clock.millis(), TimeUnit.MILLISECONDS)) {
          return false;
        }
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private void run() {
    try {
      while (!closed) {
        wakeUps.drainPermits();
        try {
          round();
        } catch (LedgerException e) {
          LOG.debug("The ledger is unavailable, so the dead-letter index will be updated later", e);
        } catch (CancellationException e) {
          throw e;
        } catch (RuntimeException | Error e) {
          LOG.error("Could not update the dead-letter index. Triage tries again in a second.", e);
        }
        boolean unused = wakeUps.tryAcquire(1, TimeUnit.SECONDS);
      }
    } catch (InterruptedException | CancellationException stopping) {
      // The doubts are in the ledger, for the next start.
    }
  }

  private void round() {
    for (Map.Entry<String, CountDownLatch> watched : firstSyncs.entrySet()) {
      if (watched.getValue().getCount() > 0 && queues.doubts(watched.getKey()).isEmpty()) {
        watched.getValue().countDown();
      }
    }
    for (String queue : queues.inDoubt()) {
      Delay delay = delays.get(queue);
      if (delay == null || delay.until() <= clock.millis()) {
        sync(queue, delay == null ? 0 : delay.millis());
      }
    }
    if (clock.millis() - prunedAt > PRUNE_MILLIS
        && !index.prune(clock.millis() - KEPT.toMillis())) {
      prunedAt = clock.millis();
    }
    if (upgraded.getCount() > 0) {
      upgradeSome();
    }
    markers.sweep();
  }

  /** Gives the rows of an earlier release their terms, and the groups that they would get today. */
  private void upgradeSome() {
    List<Row> rows =
        index.outdated().stream()
            .map(old -> IndexEntry.in(old).row(old.queue(), "", old.standing(), clock))
            .toList();
    if (rows.isEmpty()) {
      upgraded.countDown();
    } else {
      index.upgrade(rows);
      wake();
    }
  }

  private void sync(String queue, long lastDelay) {
    Job job = Job.unlisted(clock);
    current = job;
    if (closed) {
      return;
    }
    long delay = Math.min(LONGEST_DELAY_MILLIS, Math.max(1_000, lastDelay * 2));
    try {
      if (!scans.sync(queue, job, Duration.ZERO)) {
        throw new BrokerException(DeadLetterScans.PASSED_OVER);
      }
      delays.remove(queue);
      firstSyncs.getOrDefault(queue, new CountDownLatch(0)).countDown();
      String report = JobReport.of(job.progress().counts());
      if (!report.isEmpty()) {
        LOG.info("Synced {}. {}", queue, report);
      }
      return;
    } catch (DeadLetterScans.Busy e) {
      delay = Math.min(delay, 5_000);
    } catch (CancellationException e) {
      throw e;
    } catch (BrokerException | RuntimeException e) {
      if (lastDelay == 0 && !closed) {
        LOG.warn(
            "Cannot sync {}, so `dlq list` may differ from it. Triage keeps trying: {}",
            queue,
            e.getMessage());
      }
    }
    delays.put(queue, new Delay(delay, clock.millis() + delay));
  }

  @Override
  public void close() {
    closed = true;
    current.cancel();
    wake();
    try {
      thread.join(3_000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
