package dev.triage.messaging.client;

import dev.triage.util.Clock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Why a subscription has failed, which it has also if its process has stood still. Thread-safe. */
public final class Liveness {
  private static final long BEAT = TimeUnit.MILLISECONDS.toNanos(500);

  /** The broker gives a lease away after 4 s of silence, at the soonest. */
  private static final long LONGEST_SILENCE = TimeUnit.MILLISECONDS.toNanos(3_500);

  private final Clock clock;
  private final AtomicReference<@Nullable String> failure = new AtomicReference<>();
  private volatile long lastBeat;

  public Liveness(Clock clock) {
    this.clock = clock;
    this.lastBeat = clock.nanos();
  }

  /** The broker has just answered, so the silence counts from now. */
  public void answered() {
    lastBeat = clock.nanos();
  }

  /** Returns whether it is time to show the broker a sign of life. */
  public boolean beat() {
    long now = clock.nanos();
    boolean due = failure() == null && now - lastBeat > BEAT;
    if (due) {
      lastBeat = now;
    }
    return due;
  }

  public void fail(Throwable cause) {
    failure.compareAndSet(null, String.valueOf(cause.getMessage()));
  }

  /** Null while the subscription is alive. */
  public @Nullable String failure() {
    if (clock.nanos() - lastBeat > LONGEST_SILENCE) {
      failure.compareAndSet(
          null, "this process stood still for so long that the broker may have dropped it");
    }
    return failure.get();
  }
}
