package dev.triage.deadletter.recovery;

import dev.triage.config.Secrets;
import dev.triage.deadletter.recovery.Job.Result;
import dev.triage.ledger.LedgerException;
import dev.triage.ledger.sql.DeadLetterJobs;
import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.BrokerException;
import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The running and recent jobs of all instances. Each has a thread, so it outlives its caller. */
public final class Jobs implements AutoCloseable {
  interface Work {
    Result run() throws BrokerException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);
  private static final long POLL_MILLIS = 200;

  final JobAudit audit;
  private final JobRecords records;
  private final Secrets secrets;
  private final Clock clock;
  private final List<Job> jobs = new ArrayList<>();
  private volatile boolean closed;

  Jobs(Ledger ledger, Secrets secrets, Clock clock) {
    this.audit = new JobAudit(ledger.audit());
    this.records = new JobRecords(ledger, clock);
    this.secrets = secrets;
    this.clock = clock;
  }

  /** A job that is not listed until it is started. */
  Job create(String action, String subject, String who) {
    return new Job(action, secrets.mask(subject), who, clock);
  }

  synchronized Job start(Job job, Work work) {
    if (closed) {
      job.cancel();
    }
    if (jobs.size() >= DeadLetterJobs.KEPT) {
      jobs.stream().filter(Job::hasEnded).reduce((newer, older) -> older).ifPresent(jobs::remove);
    }
    jobs.add(0, job);
    Threads.daemon("dead-letter-job").newThread(() -> run(job, work)).start();
    return job;
  }

  private void run(Job job, Work work) {
    records.begin(job);
    Threads.daemon("dead-letter-job-record").newThread(() -> records.follow(job)).start();
    Result result;
    try {
      result = work.run();
    } catch (CancellationException e) {
      result =
          closed
              ? JobRecords.interrupted(job.progress())
              : cutShort(job, Job.State.CANCELLED, "Cancelled.");
    } catch (BrokerException | LedgerException | IllegalArgumentException e) {
      result =
          cutShort(
              job, Job.State.FAILED, String.valueOf(e.getMessage()).replaceFirst("\\.?$", "."));
    } catch (RuntimeException | Error e) {
      LOG.error(
          "A dead-letter job failed unexpectedly. Each message is on its dead-letter queue or its source queue.",
          e);
      result = cutShort(job, Job.State.FAILED, e + ".");
    }
    Job.Progress progress = job.progress();
    LOG.info("The {} by {} ended: {}", progress.action(), progress.who(), result.message());
    records.save(progress.endedAs(result));
    audit.end(progress.endedAs(result));
    job.end(result);
  }

  /** Tells the audit trail of the jobs whose process was killed. */
  public void auditInterrupted() {
    all().stream()
        .filter(job -> job.state() == Job.State.INTERRUPTED && audit.trail().isStarted(job.id()))
        .forEach(audit::end);
  }

  private Result cutShort(Job job, Job.State state, String why) {
    String done = JobReport.of(job.progress().counts());
    return new Result(
        state,
        secrets.mask(why) + (done.isEmpty() ? "" : " " + done) + " No dead letter was lost.");
  }

  /** Newest first. */
  public List<Job.Progress> all() {
    Map<String, Job.Progress> all = new LinkedHashMap<>();
    List<Job.Progress> saved = records.all();
    own().forEach(job -> all.put(job.id(), job.progress()));
    saved.forEach(job -> all.putIfAbsent(job.id(), job));
    return all.values().stream()
        .sorted(Comparator.comparingLong(Job.Progress::startedAt).reversed())
        .toList();
  }

  /** Returns when the job has ended, or after this long. */
  public Job.Progress await(String id, long millis) throws InterruptedException {
    Optional<Job> own = own(id);
    if (own.isPresent()) {
      return own.get().await(millis);
    }
    Job.Progress job = saved(id);
    for (long left = millis; left > 0 && job.state() == Job.State.RUNNING; left -= POLL_MILLIS) {
      Thread.sleep(Math.min(left, POLL_MILLIS));
      job = saved(id);
    }
    return job;
  }

  public void cancel(String id) {
    own(id).ifPresentOrElse(Job::cancel, () -> records.cancel(saved(id).id()));
  }

  private synchronized List<Job> own() {
    return List.copyOf(jobs);
  }

  private Optional<Job> own(String id) {
    return own().stream().filter(job -> job.id().equals(id)).findFirst();
  }

  private Job.Progress saved(String id) {
    return records.all().stream()
        .filter(job -> job.id().equals(id))
        .findFirst()
        .orElseThrow(() -> new NoSuchElementException("There is no job " + id + "."));
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    own().forEach(Job::cancel);
    try {
      for (Job job : own()) {
        job.await(3_000);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
