package dev.triage.partner;

import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.hc.core5.concurrent.Cancellable;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Cancels calls that run past their time: HttpClient times each read, never the whole. A sweep
 * costs a call less than a timer of its own would.
 */
final class CallTimeouts implements AutoCloseable {
  private static final long SWEEP = Duration.ofMillis(25).toNanos();

  private final Clock clock;
  private final Map<Cancellable, Long> calls = new ConcurrentHashMap<>();
  private volatile @Nullable Thread sweeper;
  private volatile boolean closed;

  CallTimeouts(Clock clock) {
    this.clock = clock;
  }

  void watch(Cancellable call, Duration limit) {
    calls.put(call, clock.nanos() + limit.toNanos());
    if (sweeper == null) {
      startSweeper();
    }
  }

  void forget(Cancellable call) {
    calls.remove(call);
  }

  private synchronized void startSweeper() {
    if (sweeper == null) {
      Thread thread = Threads.daemon("triage-deadlines").newThread(this::sweep);
      thread.start();
      sweeper = thread;
    }
  }

  private void sweep() {
    while (!closed) {
      LockSupport.parkNanos(SWEEP);
      long now = clock.nanos();
      calls.forEach(
          (call, deadline) -> {
            if (now - deadline > 0) {
              cancel(call);
            }
          });
    }
  }

  private void cancel(Cancellable call) {
    try {
      call.cancel();
    } catch (RuntimeException | Error e) {
      forget(call);
      LoggerFactory.getLogger(CallTimeouts.class)
          .error("Cannot end a call that is past its timeout.", e);
    }
  }

  @Override
  public void close() {
    closed = true;
  }
}
