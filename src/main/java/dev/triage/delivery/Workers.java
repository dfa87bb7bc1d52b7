package dev.triage.delivery;

import dev.triage.util.Scheduler;

/** The clock, the timer and the threads that all feeds share. No method runs its task at once. */
public interface Workers extends Scheduler {
  /** Returns what cancels it. The timer runs the task, which must only hand work over. */
  Runnable schedule(long delayMillis, Runnable task);

  /**
   * Gives the task a thread without waiting for one, so the caller must bound how many it starts.
   * Route code goes through its {@code FeedWorkers}.
   */
  void executeNow(Runnable task);

  /** Runs a task that only hands work over, within about a millisecond. */
  default void executeSoon(Runnable task) {
    executeNow(task);
  }
}
