package dev.triage.delivery;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * A feed's side calls that have begun and not ended. Their messages may be settled already, so the
 * held limits do not count them. They have a limit of their own, at which the feed stops receiving.
 */
public final class SideCalls {
  /** One side call. */
  public interface Entry {
    FeedPlan plan();

    /** Its message's size, which stands for its own. */
    long bytes();

    boolean holdsWorker();

    /** Drops it, unless it is in flight. */
    void withdraw();
  }

  /** Far fewer than the held messages, since a kill loses them. */
  private static final int MOST = 1_000;

  private final Workers workers;
  private final AtomicLong heldBytes;
  private final Set<Entry> open = new LinkedHashSet<>();
  private long bytes;
  private volatile boolean tooMany;
  private volatile long lastEnded;

  SideCalls(Workers workers, AtomicLong heldBytes) {
    this.workers = workers;
    this.heldBytes = heldBytes;
    this.lastEnded = workers.nanos();
  }

  public synchronized void began(Entry call) {
    open.add(call);
    count(call.bytes());
    workers.countCalls(call.holdsWorker() ? 1 : 0);
  }

  public synchronized void ended(Entry call) {
    if (open.remove(call)) {
      count(-call.bytes());
      workers.countCalls(call.holdsWorker() ? -1 : 0);
      lastEnded = workers.nanos();
      notifyAll();
    }
  }

  private void count(long more) {
    bytes += more;
    heldBytes.addAndGet(more);
    tooMany = open.size() >= MOST || bytes >= Dispatcher.MOST_BYTES;
  }

  public boolean areTooMany() {
    return tooMany;
  }

  public long lastEndedNanos() {
    return lastEnded;
  }

  /** Lets the calls of some versions of the route go on until the deadline, and drops the rest. */
  public void windUp(Predicate<FeedPlan> versions, long deadlineNanos) throws InterruptedException {
    Predicate<Entry> chosen = call -> versions.test(call.plan());
    List<Entry> left;
    synchronized (this) {
      while (open.stream().anyMatch(chosen) && deadlineNanos - workers.nanos() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - workers.nanos());
      }
      left = open.stream().filter(chosen).toList();
    }
    left.forEach(Entry::withdraw);
  }
}
