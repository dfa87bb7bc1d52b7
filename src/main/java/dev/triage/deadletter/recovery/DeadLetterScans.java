package dev.triage.deadletter.recovery;

import dev.triage.config.Secrets;
import dev.triage.deadletter.recovery.DeadLetterScan.Unfinished;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.QueueClient;
import dev.triage.messaging.QueueScan;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Starts scans, one at a time on a queue across all instances. */
final class DeadLetterScans {
  /** Another scan has the queue. */
  static final class Busy extends BrokerException {
    private static final long serialVersionUID = 1L;

    Busy(String queue) {
      super(
          "Another replay, discard, export or sync is scanning "
              + queue
              + ". Wait for it, or cancel it, and try again.");
    }
  }

  /** What a job does with a queue. It must be able to go on in a later scan. */
  interface Work {
    void in(DeadLetterScan scan) throws BrokerException;

    /** After giving way, returns when there is something to do again. */
    default void awaitTurn() {}
  }

  static final String PASSED_OVER =
      "Another consumer may have some of its messages, which Triage could not read.";

  /** The broker logs a warning for each lease that it refuses. */
  private static final long LEASE_RETRY_MILLIS = 1_000;

  private static final long REQUEST_NANOS = 250_000_000;

  /** For so long, a job that has given way leaves the others to finish. */
  private static final long PATIENCE_NANOS = Duration.ofMinutes(1).toNanos();

  /** A job that has given way does not fail for it. */
  private static final Duration RESUME_TIMEOUT = Duration.ofDays(1);

  /**
   * A lap cannot be resumed. After so many in a row that got nothing done, the next is finished.
   */
  private static final int MOST_LAPS_WASTED = 5;

  private final QueueClient client;
  private final Ledger ledger;
  private final Secrets secrets;
  private final Runnable changed;

  // The broker's lease alone would do, but the broker logs a warning for each refusal.
  private final Set<String> inUseHere = ConcurrentHashMap.newKeySet();

  DeadLetterScans(QueueClient client, Ledger ledger, Secrets secrets, Runnable changed) {
    this.client = client;
    this.ledger = ledger;
    this.secrets = secrets;
    this.changed = changed;
  }

  /**
   * Does the work, in as many scans as that takes.
   *
   * @param wanted the dead letters that the work needs, and takes out of this set as it deals with
   *     them; empty if it needs the whole queue
   * @param timeout how long to wait for the first scan
   */
  void run(String queue, Set<Revision> wanted, Job job, Duration timeout, Work work)
      throws BrokerException {
    boolean lookUp = true;
    long patience = 0;
    int wasted = 0;
    while (true) {
      int before = wanted.size();
      try (DeadLetterScan scan = open(queue, job, timeout, patience)) {
        scan.begin(lookUp ? wanted : Set.of(), wasted < MOST_LAPS_WASTED);
        work.in(scan);
        return;
      } catch (Unfinished e) {
        if (e.gaveWay) {
          wasted = wanted.size() < before ? 0 : wasted + 1;
          job.doing("Letting another scan use " + queue);
          job.sleep(LEASE_RETRY_MILLIS * 3 / 2);
          work.awaitTurn();
          patience = PATIENCE_NANOS;
        } else {
          lookUp = false;
        }
        timeout = RESUME_TIMEOUT;
      }
    }
  }

  /** Once it has waited for {@code patience}, it asks the scan that has the queue to give way. */
  private DeadLetterScan open(String queue, Job job, Duration timeout, long patience)
      throws BrokerException {
    long deadline = job.clock().nanos() + timeout.toNanos();
    long requestAt = job.clock().nanos() + patience;
    while (true) {
      long pause = 50;
      if (inUseHere.add(queue)) {
        DeadLetterScan scan = tryOpen(queue, job);
        if (scan != null) {
          job.doing("Scanning " + queue);
          return scan;
        }
        pause = LEASE_RETRY_MILLIS;
      }
      if (job.clock().nanos() - deadline >= 0) {
        throw new Busy(queue);
      }
      if (job.clock().nanos() - requestAt >= 0) {
        ledger.deadLetterQueues().request(queue);
        requestAt = job.clock().nanos() + REQUEST_NANOS;
      }
      job.doing("Waiting for another scan of " + queue);
      job.sleep(pause);
    }
  }

  /** Says whether anybody has asked for the queue since this call. */
  private BooleanSupplier watchRequests(String queue, Job job) {
    long before = ledger.deadLetterQueues().requests(queue);
    return new BooleanSupplier() {
      private long readAt = job.clock().nanos();
      private boolean requested;

      @Override
      public boolean getAsBoolean() {
        if (!requested && job.clock().nanos() - readAt >= REQUEST_NANOS) {
          readAt = job.clock().nanos();
          requested = ledger.deadLetterQueues().requests(queue) != before;
        }
        return requested;
      }
    };
  }

  private @Nullable DeadLetterScan tryOpen(String queue, Job job) throws BrokerException {
    QueueScan source = null;
    DeadLetterScan scan = null;
    try {
      source = client.scan(queue);
      if (source != null) {
        Reconciler reconciler = new Reconciler(queue, ledger, secrets, job, changed);
        scan =
            new DeadLetterScan(
                source,
                queue,
                reconciler,
                job,
                watchRequests(queue, job),
                () -> inUseHere.remove(queue));
      }
      return scan;
    } finally {
      if (scan == null) {
        if (source != null) {
          source.close();
        }
        inUseHere.remove(queue);
      }
    }
  }

  boolean isKnownEmpty(String queue) {
    return client.isKnownEmpty(queue);
  }

  /**
   * One lap that changes nothing but the index, and drops duplicates. False if it may have missed
   * some.
   */
  boolean sync(String queue, Job job, Duration timeout) throws BrokerException {
    AtomicBoolean whole = new AtomicBoolean();
    run(
        queue,
        Set.of(),
        job,
        timeout,
        scan -> {
          scan.find(revision -> false);
          whole.set(!scan.hasPassedOver());
        });
    return whole.get();
  }
}
