package dev.triage.util;

import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** Named threads that do not keep the process alive, and tasks that repeat on them. */
public final class Threads {
  private Threads() {}

  public static ThreadFactory daemon(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  /** A task that throws is logged and runs again, where the timer alone would drop it. */
  public static void every(ScheduledExecutorService timer, Duration gap, Runnable task) {
    every(timer, gap, gap, task);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task's failures are caught within it.
  public static void every(
      ScheduledExecutorService timer, Duration first, Duration gap, Runnable task) {
    timer.scheduleWithFixedDelay(
        () -> {
          try {
            task.run();
          } catch (RuntimeException | Error e) {
            if (!timer.isShutdown()) {
              LoggerFactory.getLogger(Threads.class)
                  .error("A periodic task failed. It will run again.", e);
            }
          }
        },
        first.toMillis(),
        gap.toMillis(),
        TimeUnit.MILLISECONDS);
  }
}
