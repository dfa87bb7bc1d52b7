package dev.triage.delivery.threads;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * One feed's share of the threads, so that its steps can hold up no other feed. At most {@link
 * #STEPS} of its tasks run route code, and the others queue. A thread that is in a call does not
 * count, since the gates bound those.
 *
 * <p>Waking a thread costs as much as most steps do. So a task is left to a thread that is in a
 * step, and gets its own only if it is still there a moment later.
 */
public final class FeedWorkers implements Executor {
  public static final int STEPS = 24;

  /** Beyond so many, calls count as steps. No gate bounds the threads that onCompletions hold. */
  static final int MOST_CALLS = 2_000;

  static final int MOST_AWAITING_DISK = 3 * STEPS;

  private static final ThreadLocal<FeedWorkers> OF_THREAD = new ThreadLocal<>();

  private final Executor threads;
  private final Executor soon;
  private final Queue<Runnable> admitted = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> first = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> queued = new ConcurrentLinkedQueue<>();
  private final AtomicInteger running = new AtomicInteger();
  private final AtomicInteger calls = new AtomicInteger();
  private final AtomicInteger awaitingDisk = new AtomicInteger();
  private final AtomicBoolean startsSoon = new AtomicBoolean();
  private final LongAdder done = new LongAdder();

  /** {@code threads} must never make a task wait, and {@code soon} only for a moment. */
  public FeedWorkers(Executor threads, Executor soon) {
    this.threads = threads;
    this.soon = soon;
  }

  @Override
  public void execute(Runnable task) {
    queued.add(task);
    findThread();
  }

  /** Ahead of the queue, for a message that has made a call and should not have to repeat it. */
  public void executeFirst(Runnable task) {
    first.add(task);
    findThread();
  }

  /**
   * Even over the limit, for work that others wait for. A call that has its permit would otherwise
   * keep that from the partner's other feeds. What follows it must ask {@link #isOverLimit}.
   */
  public void executeAdmitted(Runnable task) {
    admitted.add(task);
    if (equals(OF_THREAD.get())) {
      startSoon(); // This thread may still count as in the call that has just returned its permit.
    } else {
      findThread();
    }
  }

  public boolean isOverLimit() {
    return running.get() > limit();
  }

  /** Threads have begun to wait for a partner or, if negative, have ended that. */
  public void countCalls(int more) {
    calls.addAndGet(more);
    if (more > 0) {
      findThread();
    }
  }

  /**
   * Runs writes that wait for a disk. Up to a limit they count as calls, because the more of them
   * wait at once, the more share each sync.
   */
  public void awaitDisk(Runnable writes) {
    int counted = awaitingDisk.incrementAndGet() <= MOST_AWAITING_DISK ? 1 : 0;
    try {
      countCalls(counted);
      writes.run();
    } finally {
      countCalls(-counted);
      awaitingDisk.decrementAndGet();
    }
  }

  public long tasksDone() {
    return done.sum();
  }

  private int limit() {
    return STEPS + Math.min(calls.get(), MOST_CALLS);
  }

  private void findThread() {
    if (running.get() <= calls.get()) {
      startNext();
    } else if (!admitted.isEmpty() || !first.isEmpty() || !queued.isEmpty()) {
      startSoon();
    }
  }

  private void startSoon() {
    if (!startsSoon.get() && !startsSoon.getAndSet(true)) {
      soon.execute(this::startAll);
    }
  }

  private void startAll() {
    startsSoon.set(false);
    for (Runnable task = claimNext(); task != null; task = claimNext()) {
      start(task);
    }
  }

  private void startNext() {
    Runnable task = claimNext();
    if (task != null) {
      start(task);
    }
  }

  private void start(Runnable claimed) {
    threads.execute(() -> work(claimed));
  }

  /** The next task, counted as running. Null if there is none, or no room for it. */
  private @Nullable Runnable claimNext() {
    Runnable call = admitted.poll();
    if (call != null) {
      running.incrementAndGet();
      return call;
    }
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
    OF_THREAD.set(this);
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
      OF_THREAD.remove();
      startNext(); // An exception ends this thread, and another must take its place.
    }
  }
}
