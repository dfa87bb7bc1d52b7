package dev.triage.app;

import dev.triage.alert.AlertCondition;
import dev.triage.alert.AlertCondition.Problem;
import dev.triage.config.Secrets;
import dev.triage.gate.Pauses;
import dev.triage.ledger.LedgerException;
import dev.triage.status.Backlog;
import dev.triage.status.Search;
import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What an instance does by the clock, and what it learns from that of its own health. */
final class Maintenance implements AutoCloseable {

  private static final Duration KEPT = Duration.ofDays(90);

  private final Stores stores;
  private final Pauses pauses;
  private final RunningFeeds running;
  private final LiveRoutes routes;
  private final Clock clock;
  private final ScheduledExecutorService timer;
  private volatile @Nullable String ledgerError;

  Maintenance(Stores stores, Pauses pauses, RunningFeeds running, LiveRoutes routes, Clock clock) {

    this.stores = stores;
    this.pauses = pauses;
    this.running = running;
    this.routes = routes;
    this.clock = clock;
    // A thread for each task, since any of them may wait for seconds.
    this.timer = Executors.newScheduledThreadPool(7, Threads.daemon("triage-maintenance"));
    Threads.every(timer, Duration.ofMillis(400), routes::look);
    Threads.every(timer, Duration.ofMillis(500), stores::checkBroker);
    Threads.every(timer, Duration.ofMillis(500), running.removed::tick);
    Threads.every(timer, Duration.ofSeconds(1), this::visitLedger);
    Threads.every(timer, Duration.ofMinutes(1), Duration.ofMinutes(10), this::prune);
  }

  /** Repeats a task that needs the ledger, and leaves its outages to be reported from here. */
  void every(Duration gap, Runnable task) {
    Threads.every(
        timer,
        gap,
        () -> {
          try {
            if (ledgerProblem() == null) {
              task.run();
            }
          } catch (LedgerException e) {
            // The next visit finds the outage.
          }
        });
  }

  private void visitLedger() {
    try {
      stores.ledger().checkWritable();
      pauses.refresh();
      running.tick();
      stores.ledger().audit().flush();
      ledgerError = null;
    } catch (LedgerException e) {
      ledgerError = e.getMessage();
    }
  }

  private void prune() {
    if (ledgerProblem() == null) {
      long now = clock.millis();
      stores.ledger().calls().prune(now);
      stores.ledger().attempts().prune(now - KEPT.toMillis());
      stores.ledger().pauses().prune(now - KEPT.toMillis());
      stores.ledger().audit().pruneAutomatic(now - KEPT.toMillis());
    }
  }

  @Nullable String ledgerProblem() {
    String error = ledgerError;
    return error != null ? error : running.feeds.ledgerOutage().problem();
  }

  Status status(Search search, Secrets secrets) {

    String broker = stores.brokerProblem();
    String ledger = ledgerProblem();
    return new Status(
        running.monitor.status(running.gates.all(), search).stream()
            .map(running.topics::withSubscription)
            .toList(),
        running.gates.status(),
        running.gates.tenantsStatus(search.text(), search.limit()),
        broker == null ? null : secrets.mask(broker),
        ledger == null ? null : secrets.mask(ledger),
        routes.problem());
  }

  Function<String, Backlog> backlogs() {
    return stores.watch().problem() == null ? running.backlogs.count() : feed -> Backlog.NO_ANSWER;
  }

  TopicFeeds topics() {
    return running.topics;
  }

  /** Not once the instance is stopping, whose first step is to close this. */
  boolean isReady() {
    return !timer.isShutdown()
        && !running.monitor.anyStalled()
        && running.topics.areReady()
        && stores.brokerProblem() == null
        && ledgerProblem() == null;
  }

  List<AlertCondition> conditions() {
    String store = stores.storeProblem();
    String broker = stores.watch().problem();
    String ledger = ledgerProblem();
    List<AlertCondition> open =
        new ArrayList<>(
            running.monitor.conditions(broker != null || ledger != null, running.gates.all()));
    open.addAll(running.gates.conditions());
    open.addAll(running.removed.conditions());
    if (store == null && broker == null) {
      open.addAll(running.topics.conditions());
    }
    if (store != null) {
      open.add(condition(Problem.BROKER_STORE, store + "."));
    } else if (broker != null) {
      String text =
          "The broker at %s is unavailable: %s. Messages stay on their queues, and delivery resumes when it is back.";
      open.add(condition(Problem.BROKER_AWAY, text.formatted(stores.broker(), broker)));
    }
    if (ledger != null) {
      String text = ledger + ". Messages that need it stay on their queues until it is back.";
      open.add(condition(Problem.LEDGER_AWAY, text));
    }
    if (routes.problem() != null) {
      String text = "The routes folder has a mistake, and a restart would fail on it. ";
      open.add(condition(Problem.BROKEN_ROUTES, text + routes.problem()));
    }
    return open;
  }

  private static AlertCondition condition(Problem reason, String text) {
    return new AlertCondition("", "", reason, 0, 0, text);
  }

  @Override
  public void close() {
    timer.shutdown();
  }
}
