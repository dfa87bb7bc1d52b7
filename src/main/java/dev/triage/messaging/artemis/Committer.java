package dev.triage.messaging.artemis;

import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.activemq.artemis.api.core.ActiveMQException;

/**
 * Does a subscription's acknowledgements and moves on a thread of its own, in order. Those that
 * come during a commit share the next. Core acknowledges a message only in the session that has
 * received it, so every acknowledgement is in a transaction.
 */
final class Committer {
  interface Work {
    void run() throws ActiveMQException;
  }

  /** Bytes of messages that have left the feed's memory, and that still take room here. */
  private static final long MOST_BYTES = 16 << 20;

  private record Step(Work work, int sends, long bytes) {}

  private final CoreSession session;
  private final Consumer<Throwable> onFailure;
  private final List<Step> steps = new ArrayList<>();
  private int sends;
  private long bytes;
  private boolean ended;

  Committer(CoreSession session, String queue, Consumer<Throwable> onFailure) {
    this.session = session;
    this.onFailure = onFailure;
    Threads.daemon("triage-commit-" + queue).newThread(this::run).start();
  }

  /** No commit divides the work. */
  synchronized void add(Work work, int moreSends, long moreBytes) {
    steps.add(new Step(work, moreSends, moreBytes));
    sends += moreSends;
    bytes += moreBytes;
    notifyAll();
  }

  private void run() {
    try {
      for (List<Step> batch = take(); !batch.isEmpty(); batch = take()) {
        for (Step step : batch) {
          step.work().run();
        }
        session.commit();
        committed(batch);
      }
    } catch (ActiveMQException | InterruptedException | RuntimeException | Error e) {
      onFailure.accept(e);
    } finally {
      end();
    }
  }

  private synchronized List<Step> take() throws InterruptedException {
    while (steps.isEmpty() && !ended) {
      wait();
    }
    return ended ? List.of() : List.copyOf(steps);
  }

  private synchronized void committed(List<Step> batch) {
    steps.subList(0, batch.size()).clear();
    for (Step step : batch) {
      sends -= step.sends();
      bytes -= step.bytes();
    }
    notifyAll();
  }

  synchronized int uncommittedSends() {
    return sends;
  }

  synchronized boolean isBehind() {
    return bytes > MOST_BYTES;
  }

  synchronized boolean isIdle() {
    return steps.isEmpty();
  }

  /** Returns whether all has been committed in this time. */
  synchronized boolean awaitIdle(long millis, Clock clock) throws InterruptedException {
    long deadline = clock.nanos() + TimeUnit.MILLISECONDS.toNanos(millis);
    while (!steps.isEmpty() && !ended && deadline - clock.nanos() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - clock.nanos());
    }
    return steps.isEmpty();
  }

  synchronized void end() {
    ended = true;
    notifyAll();
  }
}
