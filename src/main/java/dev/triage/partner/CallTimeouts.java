package dev.triage.partner;

import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hc.core5.concurrent.Cancellable;

/**
 * Cancels calls that run past their time: HttpClient times each read, never the whole. A sweep
 * costs a call less than a timer of its own would.
 */
final class CallTimeouts implements AutoCloseable {
  private static final Duration SWEEP = Duration.ofMillis(25);

  private final Clock clock;
  private final Map<Cancellable, Long> calls = new ConcurrentHashMap<>();
  private final AtomicBoolean sweeping = new AtomicBoolean();
  private final ScheduledExecutorService timer =
      new ScheduledThreadPoolExecutor(1, Threads.daemon("triage-deadlines"), new DiscardPolicy());

  CallTimeouts(Clock clock) {
    this.clock = clock;
  }

  void watch(Cancellable call, Duration limit) {
    calls.put(call, clock.nanos() + limit.toNanos());
    if (!sweeping.getAndSet(true)) {
      Threads.every(timer, SWEEP, this::sweep);
    }
  }

  void forget(Cancellable call) {
    calls.remove(call);
  }

  private void sweep() {
    long now = clock.nanos();
    calls.forEach(
        (call, deadline) -> {
          if (now - deadline > 0 && calls.remove(call, deadline)) {
            call.cancel();
          }
        });
  }

  @Override
  public void close() {
    timer.shutdown();
  }
}
