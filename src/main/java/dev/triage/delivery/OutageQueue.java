package dev.triage.delivery;

import dev.triage.ledger.LedgerException;
import dev.triage.messaging.BrokerException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps messages waiting while something that they cannot go on without is failing: the ledger, or
 * a dead-letter queue. They wait in line with no thread, one tries each second, and all follow when
 * it gets through.
 */
public final class OutageQueue {
  /** Work that may be done again after a BrokerException or a LedgerException. */
  public interface Task {
    void run() throws BrokerException;
  }

  private record Parked(
      RouteRun.Wait turn, RouteRun run, Task task, Runnable then, Runnable onCancel) {}

  private static final Logger LOG = LoggerFactory.getLogger(OutageQueue.class);
  private static final long SLOW = TimeUnit.MILLISECONDS.toNanos(500);

  private final String what;
  private final Workers workers;
  private final Deque<Parked> line = new ArrayDeque<>();
  private volatile boolean failsSlowly;
  private @Nullable String problem;
  private boolean probing;

  /** {@code what} completes "waits for". */
  OutageQueue(String what, Workers workers) {
    this.what = what;
    this.workers = workers;
  }

  /** Does the task now or later and goes on with {@code then}, unless the run is cancelled. */
  public void runOrWait(RouteRun run, Task task, Runnable then, Runnable onCancel) {
    if (tryNow(task)) {
      then.run();
    } else {
      await(run, task, then, onCancel);
    }
  }

  /** The first half of {@link #runOrWait}. After a failure, {@link #await} must follow. */
  public boolean tryNow(Task task) {
    // If each message waited out a timeout of its own, there would be no worker left.
    return !failsSlowly && tryOnce(task);
  }

  public void await(RouteRun run, Task task, Runnable then, Runnable onCancel) {
    park(new Parked(run.waitFor(what, null, onCancel), run, task, then, onCancel));
  }

  /** As {@link #tryNow}, even if that may hold up the thread. */
  boolean tryOnce(Task task) {
    long began = workers.nanos();
    try (CrashMarks.Scope unused = CrashMarks.waiting()) {
      task.run();
      return true;
    } catch (BrokerException | LedgerException e) {
      failed(String.valueOf(e.getMessage()), workers.nanos() - began > SLOW);
      return false;
    }
  }

  /** Whether it is failing slowly, so that a try of one's own would only hold up a thread. */
  public boolean isStalling() {
    return failsSlowly;
  }

  public synchronized void failed(String why, boolean slowly) {
    if (problem == null) {
      LOG.error(
          "Messages stay on their queue and wait for {}, which is tried each second: {}",
          what,
          why);
    }
    problem = why;
    failsSlowly = slowly;
  }

  private synchronized void park(Parked parked) {
    line.add(parked);
    if (!probing) {
      probing = true;
      probeLater();
    }
  }

  private void probeLater() {
    workers.afterNanos(TimeUnit.SECONDS.toNanos(1), () -> workers.executeNow(this::probe));
  }

  private void probe() {
    Parked first = nextInLine();
    if (first == null) {
      return;
    }
    boolean done;
    try {
      done = tryOnce(first.task());
    } catch (RuntimeException | Error e) {
      // That is its message's own fault, and says nothing of the outage.
      probeLater();
      first.run().crashed(e);
      return;
    }
    if (done) {
      for (Parked next : over()) {
        if (next.turn().end()) {
          next.run().later(() -> runOrWait(next.run(), next.task(), next.then(), next.onCancel()));
        }
      }
      first.run().later(first.then());
    } else {
      await(first.run(), first.task(), first.then(), first.onCancel());
      probeLater();
    }
  }

  private synchronized @Nullable Parked nextInLine() {
    for (Parked next = line.poll(); next != null; next = line.poll()) {
      if (next.turn().end()) {
        return next;
      }
    }
    over();
    return null;
  }

  private synchronized List<Parked> over() {
    List<Parked> rest = List.copyOf(line);
    line.clear();
    problem = null;
    failsSlowly = false;
    probing = false;
    return rest;
  }

  public synchronized @Nullable String problem() {
    return problem;
  }

  public synchronized int waiting() {
    return line.size();
  }
}
