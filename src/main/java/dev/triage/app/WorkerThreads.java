package dev.triage.app;

import dev.triage.delivery.Workers;
import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import java.util.concurrent.TimeUnit;

/** The threads that run routes, as many as the feeds ask for, and one timer for every wait. */
public final class WorkerThreads implements Workers, AutoCloseable {
  private final Clock clock;
  private final ThreadPoolExecutor pool;
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, Threads.daemon("triage-timer"), new DiscardPolicy());

  /** A thread ends once it has been {@code idle} for so long. */
  public WorkerThreads(Clock clock, Duration idle) {
    this.clock = clock;
    // This queue picks the thread that worked last, so a trickle does not keep them all alive.
    this.pool =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            idle.toMillis(),
            TimeUnit.MILLISECONDS,
            new SynchronousQueue<>(),
            Threads.daemon("triage-worker"),
            new DiscardPolicy());
    timer.setRemoveOnCancelPolicy(true);
  }

  @Override
  public void executeNow(Runnable task) {
    pool.execute(task);
  }

  @Override
  public void executeSoon(Runnable task) {
    afterNanos(TimeUnit.MILLISECONDS.toNanos(1), task);
  }

  @Override
  public Runnable schedule(long delayMillis, Runnable task) {
    Future<?> timed = timer.schedule(task, delayMillis, TimeUnit.MILLISECONDS);
    return () -> timed.cancel(false);
  }

  @Override
  public long millis() {
    return clock.millis();
  }

  @Override
  public long nanos() {
    return clock.nanos();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A gate's alarm is never cancelled.
  public void afterNanos(long delay, Runnable task) {
    timer.schedule(task, delay, TimeUnit.NANOSECONDS);
  }

  @Override
  public void close() {
    timer.shutdownNow();
    pool.shutdownNow();
  }
}
