package dev.triage.app;

import dev.triage.delivery.Workers;
import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The threads that run routes, and one timer for every wait. There is a thread for each call in
 * flight and some to spare, so that slow partners cannot take them all.
 */
public final class WorkerThreads implements Workers, AutoCloseable {
  private static final int SPARE = 8;
  private static final int MOST = 2_000;

  /** Steps that call no partner may block too, and no gate counts them. */
  private static final int FEWEST = 24;

  private static final Duration TRIM_EVERY = Duration.ofMinutes(1);

  private final Clock clock;
  private final AtomicInteger calls = new AtomicInteger();

  /** The most calls at once since the last trim. */
  private volatile int peak;

  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          FEWEST,
          FEWEST,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          Threads.daemon("triage-worker"),
          new ThreadPoolExecutor.DiscardPolicy());
  private final ThreadPoolExecutor aside =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.MINUTES,
          new SynchronousQueue<>(),
          Threads.daemon("triage-side-call"),
          new ThreadPoolExecutor.DiscardPolicy());
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(
          1, Threads.daemon("triage-timer"), new ThreadPoolExecutor.DiscardPolicy());

  public WorkerThreads(Clock clock) {
    this.clock = clock;
    timer.setRemoveOnCancelPolicy(true);
    Threads.every(timer, TRIM_EVERY, this::trim);
  }

  /** Only a new peak takes a lock. */
  @Override
  public void countCalls(int more) {
    if (calls.addAndGet(more) > peak) {
      grow();
    }
  }

  private synchronized void grow() {
    peak = Math.max(peak, calls.get());
    int size = sizeForPeak();
    if (size > pool.getCorePoolSize()) {
      pool.setMaximumPoolSize(size);
      pool.setCorePoolSize(size);
    }
  }

  /**
   * Ends the threads that were not needed since the last trim. An idle timeout would not: they take
   * tasks in turn, so a trickle keeps them all alive.
   */
  public synchronized void trim() {
    int size = sizeForPeak();
    pool.setCorePoolSize(size);
    pool.setMaximumPoolSize(size);
    peak = 0;
    grow();
  }

  private int sizeForPeak() {
    return Math.max(FEWEST, Math.min(MOST, SPARE + peak));
  }

  @Override
  public void execute(Runnable task) {
    pool.execute(task);
  }

  @Override
  public long tasksDone() {
    return pool.getCompletedTaskCount();
  }

  @Override
  public void executeAdmitted(Runnable task) {
    (SPARE + calls.get() > MOST ? aside : pool).execute(task);
  }

  @Override
  public void executeAside(Runnable task) {
    aside.execute(task);
  }

  @Override
  public Runnable afterMillis(long delay, Runnable task) {
    Future<?> timed = timer.schedule(() -> execute(task), delay, TimeUnit.MILLISECONDS);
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
    aside.shutdownNow();
  }
}
