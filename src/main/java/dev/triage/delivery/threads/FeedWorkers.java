package dev.triage.delivery.threads;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * One feed's share of the threads, so that its steps can hold up no other feed. At most {@link
 * #STEPS} of its tasks run route code, and the others queue. A thread that is in a call does not
 * count, since the gates bound those.
 */
public final class FeedWorkers implements Executor {
  public static final int STEPS = 24;

  /** Beyond so many, calls count as steps. No gate bounds the threads that onCompletions hold. */
  static final int MOST_CALLS = 2_000;

  private final Executor threads;
  private final Queue<Runnable> first = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> queued = new ConcurrentLinkedQueue<>();
  private final AtomicInteger running = new AtomicInteger();
  private final AtomicInteger calls = new AtomicInteger();
  private final LongAdder done = new LongAdder();

  /** {@code threads} must never make a task wait. */
  public FeedWorkers(Executor threads) {
    this.threads = threads;
  }

  @Override
  public void execute(Runnable task) {
    queued.add(task);
    startNext();
  }

  /** Ahead of the queue, for a message that has made a call and should not have to repeat it. */
  public void executeFirst(Runnable task) {
    first.add(task);
    startNext();
  }

  /**
   * Even over the limit, for work that others wait for. A call that has its permit would otherwise
   * keep that from the partner's other feeds. What follows it must ask {@link #isOverLimit}.
   */
  public void executeAdmitted(Runnable task) {
    running.incrementAndGet();
    threads.execute(() -> work(task));
  }

  public boolean isOverLimit() {
    return running.get() > limit();
  }

  /** Threads have begun to wait for a partner or, if negative, have ended that. */
  public void countCalls(int more) {
    calls.addAndGet(more);
    if (more > 0) {
      startNext();
    }
  }

  public long tasksDone() {
    return done.sum();
  }

  private int limit() {
    return STEPS + Math.min(calls.get(), MOST_CALLS);
  }

  private void startNext() {
    Runnable task = claimNext();
    if (task != null) {
      threads.execute(() -> work(task));
    }
  }

  /** The next task, counted as running. Null if there is none, or no room for it. */
  private @Nullable Runnable claimNext() {
    while (!first.isEmpty() || !queued.isEmpty()) {
      int before = running.get();
      if (before >= limit()) {
        return null; // Whoever makes room looks at the queues after that.
      } else if (running.compareAndSet(before, before + 1)) {
        Runnable task = first.poll();
        task = task == null ? queued.poll() : task;
        if (task != null) {
          return task;
        }
        running.decrementAndGet();
      }
    }
    return null;
  }

  private void work(Runnable claimed) {
    try {
      for (Runnable task = claimed; task != null; task = claimNext()) {
        try {
          task.run();
        } finally {
          running.decrementAndGet();
          done.increment();
        }
      }
    } finally {
      startNext(); // An exception ends this thread, and another must take its place.
    }
  }
}
