package dev.triage.delivery;

import dev.triage.messaging.MemoryBudget;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Bounds the heap that partners' replies take in routes, with the same limits as unacknowledged
 * messages. A run counts with its largest reply until it ends. At a limit, a run that has no reply
 * yet waits before its call, or before a large reply is loaded. One that has a reply never waits,
 * so that it can finish.
 */
public final class ReplyMemory {
  /** Smaller replies are bounded well enough by the number of unacknowledged messages. */
  private static final int COUNTED_FROM = 4096;

  private record Waiter(RouteRun run, RouteRun.Wait turn, long bytes, Runnable then) {}

  private final MemoryBudget budget;
  private final Map<RouteRun, Long> byRun = new ConcurrentHashMap<>();
  private final Map<String, Long> byQueue = new HashMap<>();
  private final Set<Waiter> loads = new LinkedHashSet<>();
  private final Set<Waiter> calls = new LinkedHashSet<>();
  private volatile long total;

  ReplyMemory(MemoryBudget budget) {
    this.budget = budget;
  }

  boolean isFull(String queue) {
    if (total == 0) {
      return false;
    }
    synchronized (this) {
      long used = byQueue.getOrDefault(queue, 0L);
      return used >= MemoryBudget.FEED_BYTES
          || (used >= budget.reserve() && total >= MemoryBudget.INSTANCE_BYTES);
    }
  }

  public boolean hasRoom(RouteRun run) {
    return !isFull(run.message.origin.queue()) || byRun.containsKey(run);
  }

  /** Counts a reply that is in memory already. */
  public void count(RouteRun run, long bytes) {
    if (bytes >= COUNTED_FROM) {
      synchronized (this) {
        boolean first = !byRun.containsKey(run);
        take(run, bytes);
        if (first) {
          admitWaiting(); // Its other parts may be waiting, and it cannot end without them.
        }
      }
    }
  }

  private void take(RouteRun run, long bytes) {
    long more = bytes - byRun.getOrDefault(run, 0L);
    if (more > 0) {
      byRun.put(run, bytes);
      add(run, more);
      if (run.hasEnded()) {
        add(run, -byRun.remove(run)); // Its release has passed already.
      }
    }
  }

  private synchronized void add(RouteRun run, long bytes) {
    byQueue.merge(run.message.origin.queue(), bytes, (a, b) -> a + b == 0 ? null : a + b);
    total += bytes;
  }

  /** Goes on when there is room, and counts so many bytes then: 0 for a call that is yet to go. */
  public void await(RouteRun run, long bytes, Runnable then, Runnable onCancel) {
    RouteRun.Wait turn = run.waitFor("memory, which other messages' replies fill", null, onCancel);
    Waiter waiter = new Waiter(run, turn, bytes, then);
    Set<Waiter> line = bytes > 0 ? loads : calls;
    synchronized (this) {
      if (!hasRoom(run)) {
        line.add(waiter);
      } else {
        admit(waiter);
      }
    }
    turn.undoBy(() -> withdraw(line, waiter));
  }

  private synchronized void withdraw(Set<Waiter> line, Waiter waiter) {
    line.remove(waiter);
  }

  private void admit(Waiter waiter) {
    if (waiter.turn().end()) {
      take(waiter.run(), waiter.bytes());
      waiter.run().later(waiter.then());
    }
  }

  /** The run has ended. */
  void release(RouteRun run) {
    if (total == 0) {
      return;
    }
    synchronized (this) {
      Long bytes = byRun.remove(run);
      if (bytes != null) {
        add(run, -bytes);
        admitWaiting();
      }
    }
  }

  private void admitWaiting() {
    admitFrom(loads);
    admitFrom(calls);
  }

  private void admitFrom(Set<Waiter> line) {
    for (Iterator<Waiter> all = line.iterator(); all.hasNext(); ) {
      Waiter waiter = all.next();
      if (hasRoom(waiter.run())) {
        all.remove();
        admit(waiter);
      }
    }
  }
}
