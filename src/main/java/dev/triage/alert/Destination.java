package dev.triage.alert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.config.AlertsConfig.Target;
import dev.triage.config.Secret;
import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One place that alerts go to, in order, on a thread of its own that ends when idle. A rate limit
 * is the whole destination's, so a 429 holds back its other alerts too.
 */
final class Destination {
  /**
   * What became of a send.
   *
   * @param failure null if the alert arrived
   * @param heldUntil when the destination may be tried again, if it has asked for a wait; else 0
   */
  record Result(@Nullable Throwable failure, long heldUntil) {
    /** It was outdated when its turn came, and was not sent. */
    static final Result WITHDRAWN = new Result(null, -1);
  }

  private static final long MAX_RETRY_WAIT = 60_000;
  private static final long MAX_NAMED_WAIT = 600_000;

  private final Target target;
  private final Alerts.Sender sender;
  private final Clock clock;
  private final Executor thread =
      new ThreadPoolExecutor(
          0, 1, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads.daemon("alert-send"));

  private Result latest = new Result(null, 0);
  private int holdsInARow;

  Destination(Target target, Alerts.Sender sender, Clock clock) {
    this.target = target;
    this.sender = sender;
    this.clock = clock;
  }

  /** In milliseconds. */
  static long backoff(int failures) {
    return Math.min(1_000L << Math.min(failures, 16), MAX_RETRY_WAIT);
  }

  /** Its name in the ledger, from which the address cannot be had. */
  String id() {
    String name = target.uri();
    if (target.routingKey() instanceof Secret.InFile key) {
      name += "\n" + key.file().toAbsolutePath().normalize() + "\n" + target.source();
    } else if (target.routingKey() instanceof Secret.Inline key) {
      name += "\n" + key.value() + "\n" + target.source();
    }
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
  }

  String label() {
    return target.toString();
  }

  CompletableFuture<Result> send(Alert alert, BooleanSupplier outdated) {
    return CompletableFuture.supplyAsync(
            () -> outdated.getAsBoolean() ? Result.WITHDRAWN : sendUnlessHeld(alert), thread)
        .exceptionally(error -> new Result(error, 0));
  }

  private synchronized Result sendUnlessHeld(Alert alert) {
    if (clock.millis() < latest.heldUntil()) {
      return latest;
    }
    try {
      sender.send(target, alert);
      latest = new Result(null, 0);
    } catch (Exception e) {
      latest = new Result(e, e instanceof AlertRefused refused ? heldUntil(refused) : 0);
    }
    holdsInARow = latest.heldUntil() == 0 ? 0 : holdsInARow + 1;
    return latest;
  }

  private long heldUntil(AlertRefused refused) {
    Duration named = refused.namedWait();
    if (named == null && refused.status() != 429) {
      return 0;
    }
    long asked = named == null ? 0 : Math.min(named.toMillis(), MAX_NAMED_WAIT);
    return clock.millis() + Math.max(asked, backoff(holdsInARow));
  }
}
