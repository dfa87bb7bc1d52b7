package dev.triage.call;

import dev.triage.camel.StepPath;
import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.Engine;
import dev.triage.delivery.FeedPlan;
import dev.triage.delivery.PendingMessage;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * A feed's side calls that have begun and not ended. Their messages may be settled already, so the
 * held limits do not count them. They have a limit of their own, at which the feed stops receiving.
 */
public final class SideCalls {
  /** Far fewer than the held messages, since a kill loses them. */
  private static final int MOST = 1_000;

  private final Engine engine;
  private final Set<SideCall> open = new HashSet<>();
  private long bytes;
  private volatile boolean tooMany;
  private volatile long lastEnded = System.nanoTime();

  public SideCalls(Engine engine) {
    this.engine = engine;
  }

  public StepPath.Caller callerFor(PendingMessage held) {
    return (leg, callback) -> new SideCall(engine, this, held, leg, callback).begin();
  }

  synchronized void began(SideCall call) {
    open.add(call);
    count(call.bytes);
    engine.workers().countCalls(call.holdsWorker ? 1 : 0);
  }

  synchronized void ended(SideCall call) {
    if (open.remove(call)) {
      count(-call.bytes);
      engine.workers().countCalls(call.holdsWorker ? -1 : 0);
      lastEnded = System.nanoTime();
      notifyAll();
    }
  }

  private void count(long more) {
    bytes += more;
    engine.heldBytes().addAndGet(more);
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
    Predicate<SideCall> chosen = call -> versions.test(call.plan());
    List<SideCall> left;
    synchronized (this) {
      while (open.stream().anyMatch(chosen) && deadlineNanos - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
      }
      left = open.stream().filter(chosen).toList();
    }
    left.forEach(SideCall::withdraw);
  }
}
