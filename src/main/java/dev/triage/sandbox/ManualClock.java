package dev.triage.sandbox;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.triage.delivery.Workers;
import dev.triage.util.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A clock that stands still until its driver moves it, and runs one task at a time in a fixed
 * order. Tasks have real threads, because a route may block in a call or a bean's own send. A task
 * that does so through {@link #blockUntil} lets the next one run.
 */
final class ManualClock implements Workers, AutoCloseable {
  private static final long LOOK_MILLIS = 50;

  /** A task that waits for so long may be waiting for a later one, which then runs beside it. */
  private static final int LOOKS_UNTIL_NEXT = 20;

  private static final int LOOKS_UNTIL_STUCK = 1_200;
  private static final int MOST_TASKS_AT_ONCE = 200_000;

  private record Task(long due, long number, boolean ofRoute, Runnable work) {}

  private record Blocked(Thread thread, BooleanSupplier over) {}

  private final long start;
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.daemon("sandbox"));
  private final TreeSet<Task> tasks =
      new TreeSet<>(Comparator.comparingLong(Task::due).thenComparingLong(Task::number));
  private final Set<Thread> running = new HashSet<>();
  private final List<Blocked> blocked = new ArrayList<>();
  private volatile Thread driver = Thread.currentThread();
  private volatile BooleanSupplier busyElsewhere = () -> false;
  private volatile Runnable onMove = () -> {};
  private boolean starting;
  private long scheduled;
  private long elapsed;
  private long addedMillis;
  private @Nullable Error failure;

  ManualClock(Instant start) {
    this.start = start.toEpochMilli();
  }

  /**
   * Joins the engine to the clock.
   *
   * @param busyElsewhere whether a route is under way and waits for nothing that the engine knows
   * @param onMove runs as a task whenever the clock has moved
   */
  void watch(BooleanSupplier busyElsewhere, Runnable onMove) {
    this.busyElsewhere = busyElsewhere;
    this.onMove = onMove;
  }

  @Override
  public synchronized long millis() {
    return start + NANOSECONDS.toMillis(elapsed) + addedMillis;
  }

  @Override
  public synchronized long nanos() {
    return elapsed;
  }

  Duration elapsed() {
    return Duration.ofNanos(nanos());
  }

  @Override
  public void executeNow(Runnable task) {
    afterNanos(0, task);
  }

  @Override
  public void afterNanos(long delay, Runnable task) {
    add(delay, false, task);
  }

  /**
   * The engine adds a millisecond to each wait, for a real clock's rounding. Here the date jumps by
   * that millisecond, so that a wait of 500ms is over when the clock has been moved by 500ms.
   */
  @Override
  public Runnable schedule(long delayMillis, Runnable task) {
    long dueAt = millis() + delayMillis;
    Runnable onTime =
        () -> {
          synchronized (this) {
            addedMillis += Math.max(0, dueAt - millis());
          }
          task.run();
        };
    return canceller(add(MILLISECONDS.toNanos(delayMillis - 1), false, onTime));
  }

  /** For a wait that the engine does not know of, such as a {@code delay} step. */
  Runnable scheduleForRoute(long delayNanos, Runnable task) {
    return canceller(add(delayNanos, true, task));
  }

  private synchronized Task add(long delay, boolean ofRoute, Runnable work) {
    long due = elapsed + Math.min(Math.max(0, delay), Long.MAX_VALUE / 2);
    Task task = new Task(due, scheduled++, ofRoute, work);
    tasks.add(task);
    return task;
  }

  private Runnable canceller(Task task) {
    return () -> {
      synchronized (this) {
        tasks.remove(task);
      }
    };
  }

  /** Has the driver's current or next call throw this. */
  synchronized void fail(Error error) {
    if (failure == null) {
      failure = error;
    }
  }

  boolean isDriver() {
    return Thread.currentThread().equals(driver);
  }

  void sleep(Duration time) {
    if (!time.isZero()) {
      AtomicBoolean over = new AtomicBoolean();
      add(time.toNanos(), true, () -> over.set(true));
      blockUntil(over::get);
    }
  }

  /** If the driver itself would block, it moves the clock as far as it has to and can. */
  void blockUntil(BooleanSupplier over) {
    if (isDriver()) {
      do {
        settle();
      } while (!over.getAsBoolean() && moveToNextTask(Long.MAX_VALUE));
      return;
    }
    Thread thread = Thread.currentThread();
    synchronized (this) {
      boolean ours = running.remove(thread);
      if (ours) {
        blocked.add(new Blocked(thread, over));
        notifyAll();
      }
      while (ours ? !running.contains(thread) : !over.getAsBoolean() && !threads.isShutdown()) {
        look();
      }
    }
  }

  /** Moves the clock by so much, and runs each task at its own time. */
  void advance(Duration time) {
    long end = nanos() + time.toNanos();
    do {
      settle();
    } while (moveToNextTask(end));
    moveTo(end);
    settle();
  }

  /** False if no task is due by {@code latest}. */
  synchronized boolean moveToNextTask(long latest) {
    if (tasks.isEmpty() || tasks.first().due() > latest) {
      return false;
    }
    moveTo(tasks.first().due());
    return true;
  }

  private synchronized void moveTo(long time) {
    if (time > elapsed) {
      elapsed = time;
      executeNow(onMove);
    }
  }

  /** Returns when nothing more can happen until the clock moves. */
  void settle() {
    driver = Thread.currentThread();
    int looks = 0;
    // The engine's locks are taken before the clock's, so it is asked from outside the latter.
    while (runDueTasks() && busyElsewhere.getAsBoolean()) {
      synchronized (this) {
        if (!hasDueTask()) {
          look();
        }
      }
      if (++looks > LOOKS_UNTIL_STUCK) {
        throw new AssertionError("A route has worked on a thread of its own for over a minute.");
      }
    }
    runDueTasks(); // What such a route has left behind.
  }

  /** Returns whether the clock knows of no route that waits. */
  private synchronized boolean runDueTasks() {
    for (int count = 0; startNext(); count++) {
      awaitRunning();
      if (count == MOST_TASKS_AT_ONCE) {
        throw new AssertionError("The routes never come to rest. Does a feed send to itself?");
      }
    }
    Error failed = failure;
    if (failed != null) {
      failure = null;
      throw failed;
    }
    return blocked.isEmpty() && tasks.stream().noneMatch(Task::ofRoute);
  }

  private void awaitRunning() {
    for (int looks = 1; starting || !running.isEmpty(); looks++) {
      look();
      if (looks % LOOKS_UNTIL_NEXT == 0 && !starting && allWait() && startNext()) {
        looks = 0;
      } else if (looks > LOOKS_UNTIL_STUCK && !running.isEmpty()) {
        var stuck = new AssertionError("A step has not ended in a minute. It is stuck here.");
        stuck.setStackTrace(running.iterator().next().getStackTrace());
        throw stuck;
      }
    }
  }

  private boolean allWait() {
    return running.stream().map(Thread::getState).allMatch(it -> it.name().endsWith("WAITING"));
  }

  private boolean hasDueTask() {
    return !tasks.isEmpty() && tasks.first().due() <= elapsed;
  }

  private boolean startNext() {
    for (Blocked one : blocked) {
      if (one.over().getAsBoolean()) {
        blocked.remove(one);
        running.add(one.thread());
        notifyAll();
        return true;
      }
    }
    if (failure != null || !hasDueTask()) {
      return false;
    }
    Task task = tasks.first();
    tasks.remove(task);
    starting = true;
    threads.execute(() -> run(task.work()));
    return true;
  }

  private void run(Runnable work) {
    synchronized (this) {
      starting = false;
      running.add(Thread.currentThread());
    }
    try {
      work.run();
    } finally {
      synchronized (this) {
        running.remove(Thread.currentThread());
        notifyAll();
      }
    }
  }

  @SuppressWarnings("WaitNotInLoop") // Its callers loop.
  private void look() {
    try {
      wait(LOOK_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The sandbox was interrupted.");
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
