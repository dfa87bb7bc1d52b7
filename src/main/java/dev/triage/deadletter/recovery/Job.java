package dev.triage.deadletter.recovery;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.triage.util.Clock;
import dev.triage.util.Text;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A replay, discard or sync, which others can watch and cancel. Thread-safe. */
public final class Job {
  public enum State {
    RUNNING,
    /** All that was asked for happened. */
    DONE,
    INCOMPLETE,
    /** It stopped by itself. */
    STOPPED,
    CANCELLED,
    /** Its instance was stopped or killed. */
    INTERRUPTED,
    FAILED;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** How a job stands. The message says what it is doing, or at the end what came of it. */
  public record Progress(
      String id,
      String action,
      String subject,
      String who,
      long startedAt,
      State state,
      String message,
      JobCounts counts) {
    Progress endedAs(Result result) {
      return new Progress(
          id, action, subject, who, startedAt, result.state(), result.message(), counts);
    }
  }

  /** How a job that was neither cancelled nor broken came out. */
  record Result(State state, String message) {}

  private final String id = Text.name(8, UUID.randomUUID().toString());
  private final Clock clock;
  private final long startedAt;
  private final String action;
  private final String subject;
  private final String who;
  private final JobCounts counts = new JobCounts();
  private final CountDownLatch cancelled = new CountDownLatch(1);
  private final CountDownLatch ended = new CountDownLatch(1);
  private State state = State.RUNNING;
  private String message = "Starting";

  Job(String action, String subject, String who, Clock clock) {
    this.subject = subject;
    this.clock = clock;
    this.startedAt = clock.millis();
    this.action = action;
    this.who = who;
  }

  /** For work that nobody watches. */
  static Job unlisted(Clock clock) {
    return new Job("", "", "", clock);
  }

  public String id() {
    return id;
  }

  public synchronized Progress progress() {
    return new Progress(id, action, subject, who, startedAt, state, message, counts.copy());
  }

  /** Returns when the job has ended, or after this long. */
  public Progress await(long millis) throws InterruptedException {
    boolean unused = ended.await(millis, TimeUnit.MILLISECONDS);
    return progress();
  }

  /** What has been moved stays moved. The rest stays on its dead-letter queue. */
  public void cancel() {
    cancelled.countDown();
  }

  /** The clock by which its work waits and keeps pace. */
  Clock clock() {
    return clock;
  }

  boolean hasEnded() {
    return ended.getCount() == 0;
  }

  synchronized void update(Consumer<JobCounts> change) {
    change.accept(counts);
  }

  synchronized void doing(String what) {
    message = what;
  }

  synchronized void end(Result result) {
    state = result.state();
    message = result.message();
    ended.countDown();
  }

  void checkCancelled() {
    if (cancelled.getCount() == 0) {
      throw new CancellationException();
    }
  }

  /** Throws CancellationException as soon as the job is cancelled. */
  void sleep(long millis) {
    try {
      if (cancelled.await(millis, TimeUnit.MILLISECONDS)) {
        throw new CancellationException();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }
}
