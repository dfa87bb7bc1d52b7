package dev.triage.feed;

import dev.triage.partner.Scheduler;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * The threads that run routes, and one timer for every wait. There is a thread for each call that
 * the gates can let through and some to spare, so that slow partners cannot take them all.
 */
final class Workers implements Executor, Scheduler, AutoCloseable {
  private static final int SPARE = 8;
  private static final int MOST = 2_000;

  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          MOST,
          MOST,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          daemons("triage-worker-"),
          new ThreadPoolExecutor.DiscardPolicy());
  private final ThreadPoolExecutor aside =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.MINUTES,
          new SynchronousQueue<>(),
          daemons("triage-side-call-"),
          new ThreadPoolExecutor.DiscardPolicy());
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(
          1, daemons("triage-timer-"), new ThreadPoolExecutor.DiscardPolicy());

  Workers() {
    allowForCalls(0);
    timer.prestartCoreThread();
    timer.setRemoveOnCancelPolicy(true);
  }

  static ThreadFactory daemons(String prefix) {
    CustomizableThreadFactory threads = new CustomizableThreadFactory(prefix);
    threads.setDaemon(true);
    return threads;
  }

  void allowForCalls(int calls) {
    pool.setCorePoolSize(Math.min(MOST, SPARE + calls));
  }

  @Override
  public void execute(Runnable task) {
    pool.execute(task);
  }

  /**
   * For a side call whose wait is over. Camel runs an onCompletion synchronously, so every worker
   * may be waiting for one.
   */
  void executeAside(Runnable task) {
    aside.execute(task);
  }

  Future<?> afterMillis(long delay, Runnable task) {
    return timer.schedule(() -> execute(task), delay, TimeUnit.MILLISECONDS);
  }

  @Override
  public long nanos() {
    return System.nanoTime();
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
