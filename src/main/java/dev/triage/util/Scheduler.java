package dev.triage.util;

/** A clock that can also run a task later. */
public interface Scheduler extends Clock {
  /** Runs the task later, on another thread. */
  void afterNanos(long delay, Runnable task);
}
