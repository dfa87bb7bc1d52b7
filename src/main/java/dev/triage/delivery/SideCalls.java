package dev.triage.delivery;

import dev.triage.delivery.threads.FeedWorkers;
import dev.triage.messaging.MemoryBudget;
import dev.triage.util.Clock;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A feed's side calls that have begun and not ended. Their messages may be settled already, so the
 * limits on messages do not count them. They have a limit of their own, at which the feed stops
 * receiving.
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

  /** Far fewer than the unacknowledged messages, since a kill loses them. */
  private static final int MOST = 1_000;

  private final Clock clock;
  private final FeedWorkers workers;
  private final MemoryBudget budget;
  private final Set<Entry> open = new LinkedHashSet<>();
  private long bytes;
  private volatile boolean tooMany;
  private volatile long lastEnded;

  SideCalls(Clock clock, FeedWorkers workers, MemoryBudget budget) {
    this.clock = clock;
    this.workers = workers;
    this.budget = budget;
    this.lastEnded = clock.nanos();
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
      lastEnded = clock.nanos();
    }
  }

  private void count(long more) {
    bytes += more;
    budget.add(more);
    tooMany = open.size() >= MOST || bytes >= MemoryBudget.FEED_BYTES;
  }

  public boolean areTooMany() {
    return tooMany;
  }

  public long lastEndedNanos() {
    return lastEnded;
  }

  /** The open calls of some versions of the route. */
  synchronized List<Entry> of(Predicate<FeedPlan> versions) {
    return open.stream().filter(call -> versions.test(call.plan())).toList();
  }
}
