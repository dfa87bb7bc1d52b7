package dev.triage.delivery;

import dev.triage.util.Scheduler;
import java.util.concurrent.Executor;

/** The clock, the timer and the threads that run routes. No method runs its task at once. */
public interface Workers extends Scheduler, Executor {
  /** Runs the task on a worker later. Returns what cancels that. */
  Runnable afterMillis(long delay, Runnable task);

  /** For a call that has its permit. A full pool may be waiting for that very permit. */
  void executeAdmitted(Runnable task);

  /**
   * For a side call whose wait is over. Camel runs an onCompletion synchronously, so every worker
   * may be waiting for one.
   */
  void executeAside(Runnable task);

  /** Calls have begun or, if negative, ended. Each needs a thread. */
  void countCalls(int more);

  long tasksDone();
}
