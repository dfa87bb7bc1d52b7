package dev.triage.deadletter.recovery;

import dev.triage.ledger.LedgerException;
import dev.triage.ledger.LetterQueues;
import dev.triage.ledger.Letters;
import dev.triage.messaging.activemq.CommitTimeout;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** In the background, syncs any queue that is in doubt and forgets letters long closed. */
public final class IndexMaintenance implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(IndexMaintenance.class);
  private static final Duration KEPT = Duration.ofDays(30);
  private static final long PRUNE_MILLIS = 3_600_000;
  private static final long FIRST_LOOK_MILLIS = 3_000;
  private static final long LONGEST_REST_MILLIS = 30_000;

  private record Rest(long millis, long until) {}

  private final Letters letters;
  private final LetterQueues queues;
  private final QueueScans passes;
  private final Thread thread = CommitTimeout.daemon("dead-letter-caretaker", this::run);
  private final Semaphore nudges = new Semaphore(0);
  private final Map<String, CountDownLatch> firstLooks = new ConcurrentHashMap<>();
  private final Map<String, Rest> resting = new HashMap<>();
  private volatile Job current = new Job("sync", "");
  private volatile boolean closed;
  private volatile long stopWaitingAt;
  private long prunedAt;

  public IndexMaintenance(Letters letters, LetterQueues queues, QueueScans passes) {
    this.letters = letters;
    this.queues = queues;
    this.passes = passes;
  }

  /** The ledger must know the queue already. */
  public synchronized void watch(String queue) {
    if (!firstLooks.containsKey(queue)) {
      firstLooks.put(queue, new CountDownLatch(queues.doubts(queue).isEmpty() ? 0 : 1));
      stopWaitingAt = System.currentTimeMillis() + FIRST_LOOK_MILLIS;
    }
    if (thread.getState() == Thread.State.NEW && !closed) {
      thread.start();
    }
    nudge();
  }

  public void nudge() {
    nudges.release();
  }

  /**
   * Gives the sync at start-up a moment, so that a list asked for at once is whole. False if that
   * sync has still not succeeded.
   */
  boolean awaitFirstLooks() {
    try {
      for (CountDownLatch look : firstLooks.values()) {
        if (!look.await(stopWaitingAt - System.currentTimeMillis(), TimeUnit.MILLISECONDS)) {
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
        nudges.drainPermits();
        try {
          round();
        } catch (LedgerException e) {
          LOG.debug("The ledger is away, so dead letters will be tidied later", e);
        } catch (CancellationException e) {
          throw e;
        } catch (RuntimeException | Error e) {
          LOG.error("Could not tidy the dead letters. The next try is in a second.", e);
        }
        boolean unused = nudges.tryAcquire(1, TimeUnit.SECONDS);
      }
    } catch (InterruptedException | CancellationException stopping) {
      // The doubts are in the ledger, for the next start.
    }
  }

  private void round() {
    for (Map.Entry<String, CountDownLatch> watched : firstLooks.entrySet()) {
      if (watched.getValue().getCount() > 0 && queues.doubts(watched.getKey()).isEmpty()) {
        watched.getValue().countDown();
      }
    }
    for (String queue : queues.inDoubt()) {
      Rest rest = resting.get(queue);
      if (rest == null || rest.until() <= System.currentTimeMillis()) {
        sync(queue, rest == null ? 0 : rest.millis());
      }
    }
    if (System.currentTimeMillis() - prunedAt > PRUNE_MILLIS
        && !letters.prune(System.currentTimeMillis() - KEPT.toMillis())) {
      prunedAt = System.currentTimeMillis();
    }
  }

  private void sync(String queue, long lastRest) {
    Job job = new Job("sync", "");
    current = job;
    if (closed) {
      return;
    }
    long rest = Math.min(LONGEST_REST_MILLIS, Math.max(1_000, lastRest * 2));
    try {
      passes.sync(queue, job, Duration.ZERO);
      resting.remove(queue);
      firstLooks.getOrDefault(queue, new CountDownLatch(0)).countDown();
      String report = JobReport.of(job.progress().counts());
      if (!report.isEmpty()) {
        LOG.info("Synced {}. {}", queue, report);
      }
      return;
    } catch (QueueScans.Busy e) {
      rest = Math.min(rest, 5_000);
    } catch (CancellationException e) {
      throw e;
    } catch (JMSException | RuntimeException e) {
      if (lastRest == 0 && !closed) {
        LOG.warn(
            "Cannot sync {}, so `dlq list` may differ from it. Triage keeps trying: {}",
            queue,
            e.getMessage());
      }
    }
    resting.put(queue, new Rest(rest, System.currentTimeMillis() + rest));
  }

  @Override
  public void close() {
    closed = true;
    current.cancel();
    nudge();
    try {
      thread.join(3_000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
