package dev.triage.deadletter.recovery;

import dev.triage.deadletter.StoredJson;
import dev.triage.deadletter.recovery.Job.Progress;
import dev.triage.ledger.LedgerException;
import dev.triage.ledger.sql.DeadLetterJobs.Saved;
import dev.triage.ledger.sql.Ledger;
import dev.triage.util.Clock;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps jobs in the ledger, for other instances and the next process. No job fails for lack of its
 * record.
 */
record JobRecords(Ledger ledger, Clock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(JobRecords.class);
  private static final long SAVE_MILLIS = 500;

  /** Another instance's job that has not been saved for this long has lost its process. */
  private static final long SILENT_MILLIS = 15_000;

  void begin(Job job) {
    tryTo(() -> ledger.deadLetterJobs().add(job.id(), StoredJson.write(job.progress())));
  }

  /** Saves the job's progress until it ends, and passes on a cancel from another instance. */
  void follow(Job job) {
    try {
      while (job.await(SAVE_MILLIS).state() == Job.State.RUNNING) {
        save(job.progress());
        tryTo(
            () -> {
              if (ledger.deadLetterJobs().isCancelled(job.id())) {
                job.cancel();
              }
            });
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  void save(Progress job) {
    boolean ended = job.state() != Job.State.RUNNING;
    tryTo(() -> ledger.deadLetterJobs().save(job.id(), StoredJson.write(job), ended));
  }

  void cancel(String id) {
    ledger.deadLetterJobs().cancel(id);
  }

  /** True only of jobs that this process does not run. Empty while the ledger is unavailable. */
  List<Progress> all() {
    try {
      return ledger.deadLetterJobs().all().stream().map(this::progressOf).toList();
    } catch (LedgerException e) {
      return List.of();
    }
  }

  private Progress progressOf(Saved saved) {
    Progress job = StoredJson.read(saved.progress(), Progress.class);
    boolean runs = ledger.isShared() && clock.millis() - saved.savedAt() < SILENT_MILLIS;
    return saved.ended() || runs ? job : job.endedAs(interrupted(job));
  }

  static Job.Result interrupted(Progress job) {
    return new Job.Result(
        Job.State.INTERRUPTED, JobReport.ofInterrupted(job.action(), job.counts()));
  }

  private static void tryTo(Runnable useLedger) {
    try {
      useLedger.run();
    } catch (LedgerException e) {
      LOG.debug("The ledger is unavailable, so a job's record is out of date", e);
    }
  }
}
