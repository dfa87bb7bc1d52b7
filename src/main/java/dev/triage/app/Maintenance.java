package dev.triage.app;

import dev.triage.alert.AlertCondition;
import dev.triage.delivery.Feeds;
import dev.triage.gate.Pauses;
import dev.triage.ledger.LedgerException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** What an instance does by the clock, and what it learns from that of its own health. */
final class Maintenance implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Maintenance.class);
  private static final Duration KEPT = Duration.ofDays(90);

  private final Stores stores;
  private final Pauses pauses;
  private final Feeds feeds;
  private final LiveRoutes routes;
  private final ScheduledExecutorService clock;
  private volatile @Nullable String ledgerAway;

  Maintenance(Stores stores, Pauses pauses, Feeds feeds, LiveRoutes routes) {
    this.stores = stores;
    this.pauses = pauses;
    this.feeds = feeds;
    this.routes = routes;
    CustomizableThreadFactory threads = new CustomizableThreadFactory("triage-upkeep-");
    threads.setDaemon(true);
    // A thread for each chore, since any of them may wait for seconds.
    this.clock = Executors.newScheduledThreadPool(4, threads);
    every(Duration.ofMillis(400), routes::look);
    every(Duration.ofMillis(500), stores::checkBroker);
    every(Duration.ofSeconds(1), this::visitLedger);
    every(Duration.ofMinutes(10), this::prune);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The chore's failures are caught within it.
  private void every(Duration gap, Runnable chore) {
    clock.scheduleWithFixedDelay(
        () -> {
          try {
            chore.run();
          } catch (RuntimeException | Error e) {
            if (!clock.isShutdown()) {
              LOG.error("A routine check failed, and will be made again.", e);
            }
          }
        },
        gap.toMillis(),
        gap.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  private void visitLedger() {
    try {
      stores.ledger().checkWritable();
      pauses.refresh();
      feeds.tick();
      ledgerAway = null;
    } catch (LedgerException e) {
      ledgerAway = e.getMessage();
    }
  }

  private void prune() {
    if (ledgerProblem() == null) {
      long now = System.currentTimeMillis();
      stores.ledger().calls().prune(now);
      stores.ledger().attempts().prune(now - KEPT.toMillis());
      stores.ledger().pauses().prune(now - KEPT.toMillis());
    }
  }

  @Nullable String ledgerProblem() {
    String away = ledgerAway;
    return away != null ? away : feeds.ledgerProblem();
  }

  List<AlertCondition> concerns() {
    String store = stores.storeProblem();
    String broker = stores.watch().problem();
    String ledger = ledgerProblem();
    List<AlertCondition> concerns =
        new ArrayList<>(feeds.concerns(broker != null || ledger != null));
    concerns.addAll(feeds.gates().concerns());
    if (store != null) {
      concerns.add(concern(AlertCondition.BROKER_STORE, store + "."));
    } else if (broker != null) {
      concerns.add(
          concern(
              AlertCondition.BROKER_AWAY,
              "The broker at %s is away: %s. Messages stay on their queues, and go on when it is back."
                  .formatted(stores.broker(), broker)));
    }
    if (ledger != null) {
      concerns.add(
          concern(
              AlertCondition.LEDGER_AWAY,
              ledger + ". Messages that need it stay on their queues, and go on when it is back."));
    }
    if (routes.problem() != null) {
      concerns.add(
          concern(
              AlertCondition.BROKEN_ROUTES,
              "The routes folder has a mistake, and a restart would fail on it. "
                  + routes.problem()));
    }
    return concerns;
  }

  private static AlertCondition concern(String reason, String text) {
    return new AlertCondition("", "", reason, 0, 0, text);
  }

  @Override
  public void close() {
    clock.shutdown();
  }
}
