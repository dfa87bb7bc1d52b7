package dev.triage.simulation;

import dev.triage.util.Clock;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;

/**
 * The simulation's clock and its only thread. Every task is late by a random amount, so the seed
 * decides the order of tasks that are runnable together.
 */
final class EventLoop implements Clock {
  static final long MILLI = 1_000_000;
  static final long SECOND = 1_000_000_000;

  /** 2030-01-01, in milliseconds since 1970. */
  private static final long EPOCH = 1_893_456_000_000L;

  private static final int MOST_BLOCKED = 4;

  /** Far more than any history needs. Tasks that keep each other busy for ever end here. */
  private static final int MOST_TASKS = 1_000_000;

  static final class Task implements Comparable<Task> {
    private final long due;
    private final long number;
    private Runnable work;

    private Task(long due, long number, Runnable work) {
      this.due = due;
      this.number = number;
      this.work = work;
    }

    void cancel() {
      work = () -> {};
    }

    @Override
    public int compareTo(Task other) {
      return due != other.due ? Long.compare(due, other.due) : Long.compare(number, other.number);
    }
  }

  private final RandomGenerator random;
  private final PriorityQueue<Task> tasks = new PriorityQueue<>();
  private long now;
  private long scheduled;
  private int blocked;

  /** Kept, because the code under test may catch what passes through {@link #block}. */
  private Throwable failure;

  EventLoop(RandomGenerator random) {
    this.random = random;
  }

  Task after(long nanos, Runnable work) {
    long late = random.nextLong(random.nextInt(16) == 0 ? 10 * MILLI : MILLI / 5);
    Task task = new Task(now + Math.max(0, nanos) + late, scheduled++, work);
    tasks.add(task);
    return task;
  }

  /**
   * Blocks the current task, as I/O blocks a thread, and runs other tasks meanwhile. Java's locks
   * are re-entrant, so the caller must hold none.
   */
  void block(long nanos) {
    if (blocked < MOST_BLOCKED) {
      blocked++;
      runUntil(now + nanos);
      blocked--;
    }
  }

  /** Lets this much time pass, and throws if a task did. */
  void run(long nanos) {
    runUntil(now + nanos);
    if (failure != null) {
      throw new AssertionError("A task failed: " + failure, failure);
    }
  }

  private void runUntil(long end) {
    while (failure == null && !tasks.isEmpty() && tasks.peek().due <= end) {
      Task next = tasks.poll();
      now = Math.max(now, next.due);
      try {
        next.work.run();
      } catch (RuntimeException | Error e) {
        fail(e);
      }
      if (scheduled > MOST_TASKS) {
        fail(new AssertionError("The history has over " + MOST_TASKS + " tasks."));
      }
    }
    now = Math.max(now, end);
  }

  /** Ends the history. */
  void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  /** Milliseconds since the start, which is the time of a History. */
  int elapsed() {
    return (int) TimeUnit.NANOSECONDS.toMillis(now);
  }

  @Override
  public long millis() {
    return EPOCH + TimeUnit.NANOSECONDS.toMillis(now);
  }

  @Override
  public long nanos() {
    return now;
  }
}
