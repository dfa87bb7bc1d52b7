package dev.triage.deadletter.recovery;

import dev.triage.config.Secrets;
import dev.triage.deadletter.recovery.Job.Result;
import dev.triage.ledger.LedgerException;
import dev.triage.messaging.BrokerException;
import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This instance's running and recent jobs. Each has a thread, so it outlives its caller. */
public final class Jobs implements AutoCloseable {
  interface Work {
    Result run() throws BrokerException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);
  private static final int KEPT = 50;

  private final Secrets secrets;
  private final Clock clock;
  private final List<Job> jobs = new ArrayList<>();
  private boolean closed;

  Jobs(Secrets secrets, Clock clock) {
    this.secrets = secrets;
    this.clock = clock;
  }

  /** A job that is not listed until it is started. */
  Job create(String action, String who) {
    return new Job(action, who, clock);
  }

  synchronized Job start(Job job, Work work) {
    if (closed) {
      job.cancel();
    }
    if (jobs.size() >= KEPT) {
      jobs.stream().filter(Job::hasEnded).reduce((newer, older) -> older).ifPresent(jobs::remove);
    }
    jobs.add(0, job);
    Threads.daemon("dead-letter-job").newThread(() -> run(job, work)).start();
    return job;
  }

  private void run(Job job, Work work) {
    Result result;
    try {
      result = work.run();
    } catch (CancellationException e) {
      result = cutShort(job, Job.State.CANCELLED, "Cancelled.");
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
    job.end(result);
  }

  private Result cutShort(Job job, Job.State state, String why) {
    String done = JobReport.of(job.progress().counts());
    return new Result(
        state,
        secrets.mask(why) + (done.isEmpty() ? "" : " " + done) + " No dead letter was lost.");
  }

  /** Newest first. */
  public synchronized List<Job> all() {
    return List.copyOf(jobs);
  }

  public Job get(String id) {
    return all().stream()
        .filter(job -> job.id().equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                new NoSuchElementException(
                    "This instance knows no job " + id + ". Jobs do not survive a restart."));
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    all().forEach(Job::cancel);
    try {
      for (Job job : all()) {
        job.await(3_000);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
