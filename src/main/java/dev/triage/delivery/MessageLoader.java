package dev.triage.delivery;

import dev.triage.config.Order;
import dev.triage.deadletter.DeadLetterWriter;
import dev.triage.ledger.DeliveryLedger;
import dev.triage.messaging.BrokerException;
import dev.triage.model.MessageKeys;
import dev.triage.model.MessageLifecycle.Event;
import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.policy.Reason;
import dev.triage.util.IdFilter;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The effects before a message's route: it reads the message's history, and says what follows. */
record MessageLoader(
    DeadLetterWriter deadLetters,
    DeliveryLedger ledger,
    KeyJournal keyJournal,
    OutageQueue ledgerOutage,
    OutageQueue deadLetterOutage,
    CrashGuard crashGuard,
    Workers workers) {
  private static final Logger LOG = LoggerFactory.getLogger(MessageLoader.class);
  private static final long ISOLATION_POLL_MILLIS = 100;

  /** False while the feed may have holds that the ledger does not know, and must not subscribe. */
  boolean knowsHolds(FeedPlan plan) throws BrokerException {
    return !plan.holdsAfterDeadLetter()
        || deadLetters.rebuildHolds(plan.queue(), plan.deadLetterQueue());
  }

  /**
   * Before the feed subscribes. Returns the JMSMessageIDs that have a history, because a broker
   * that restarts forgets which messages it has delivered before.
   */
  IdFilter prepare(FeedPlan plan) {
    deadLetters.watch(plan.queue(), plan.deadLetterQueue(), plan.keyScheme());
    return IdFilter.of(
        tried -> {
          ledger.attempts().forEachMessageOn(plan.queue(), tried);
          deadLetters.recent(plan.queue()).forEach(tried);
          ledger.keyUses(plan.queue()).forEachUnsettledMessage(tried);
        });
  }

  MessageKeys keysOf(PendingMessage message, RouteRunner runner) {
    MessageKeys keys =
        crashGuard.keysOf(message, () -> runner.keysOf(message.origin.message(), message.origin));
    // A message whose key cannot be read still has its place in a strict feed, and may hold it.
    return keys.line() == null && runner.plan().settings().order() == Order.STRICT
        ? new MessageKeys(MessageKeys.WHOLE_QUEUE, null, keys.unreadable())
        : keys;
  }

  void begin(RouteRun run) {
    run.begin();
    load(run);
  }

  private void load(RouteRun run) {
    FeedPlan plan = run.plan();
    if (!deadLetters.isKeyedBy(plan.queue(), plan.keyScheme())) {
      OutageQueue.Task keyBy = () -> deadLetters.keyBy(plan.queue(), plan.keyScheme());
      ledgerOutage.runOrWait(run, keyBy, () -> load(run), run::interrupted);
    } else if (run.message.hasDeferredWrites()) {
      ledgerOutage.runOrWait(run, run.message::writeDeferred, () -> load(run), run::interrupted);
    } else if (run.message.historyLoaded) {
      admit(run);
    } else {
      deadLetterOutage.runOrWait(run, () -> loadHistory(run), () -> admit(run), run::interrupted);
    }
  }

  private void loadHistory(RouteRun run) throws BrokerException {
    PendingMessage message = run.message;
    run.alreadyDeadLettered = deadLetters.finishEarlier(message.origin);
    message.calls.restore(ledger.attempts().of(message.origin.queue(), message.origin.messageId()));
    keyJournal.load(message);
    message.historyLoaded = !run.alreadyDeadLettered;
  }

  private void admit(RouteRun run) {
    PendingMessage message = run.message;
    if (run.alreadyDeadLettered) {
      run.report(Event.ALREADY_DEAD_LETTERED);
    } else if (message.deadLetter != null) {
      run.report(Event.FAILED);
    } else if (message.origin.isReplay() && message.verdict == null) {
      ledgerOutage.runOrWait(run, () -> checkOrder(run), () -> schedule(run), run::interrupted);
    } else {
      schedule(run);
    }
  }

  /** The message has its key's turn from here to its end, so no newer one can slip in between. */
  private void checkOrder(RouteRun run) {
    PendingMessage message = run.message;
    if (deadLetters.holdsOf(message.origin.queue()).isHeldBy(message.keys.line(), message.origin)) {
      return;
    }
    String why = deadLetters.supersededBecause(message.origin, message.keys.orderKey());
    if (why != null) {
      message.verdict = StepFailure.of(StepLocation.NONE, Reason.SUPERSEDED, why);
    } else {
      run.blockedBy = deadLetters.blockedBy(message.origin, message.keys.orderKey());
    }
  }

  /** A rerun would repeat the route's earlier calls only to wait at the one that failed. */
  private void schedule(RouteRun run) {
    if (run.blockedBy != null) {
      run.report(Event.REPLAY_BLOCKED);
    } else if (run.message.verdict == null && run.message.calls.nextDue(workers.millis()) > 0) {
      run.report(Event.RETRY_NOT_DUE);
    } else {
      due(run);
    }
  }

  void awaitRetry(RouteRun run) {
    long now = workers.millis();
    RetryState step = run.message.calls.dueNext(now);
    run.sleepUntil(Math.max(now, step.dueAt()), step.next(), () -> due(run), run::interrupted);
  }

  void awaitIsolation(RouteRun run) {
    long soon = workers.millis() + ISOLATION_POLL_MILLIS;
    run.sleepUntil(
        soon,
        "its turn among the messages that may have caused a crash",
        () -> due(run),
        run::interrupted);
  }

  private void due(RouteRun run) {
    PendingMessage message = run.message;
    StepFailure verdict = message.verdict == null ? crashGuard.verdictOn(message) : message.verdict;
    if (verdict != null) {
      run.failed(List.of(verdict));
    } else if (message.hasExpired(workers.millis())) {
      run.failed(List.of(DeadLetterFactory.expired(StepLocation.NONE)));
    } else if (run.mustStop()) {
      run.interrupted();
    } else {
      run.report(crashGuard.mayStart(run) ? Event.DUE : Event.CRASH_SUSPECTED);
    }
  }

  void startRoute(RouteRun run) {
    String unreadable = run.message.keys.unreadable();
    if (unreadable != null) {
      run.failed(new UnprocessableMessageException(Reason.UNREADABLE, unreadable));
    } else {
      run.message.routeStarts.incrementAndGet();
      run.startRoute();
    }
  }

  /** After an OutOfMemoryError the message runs again. After anything else it is dead-lettered. */
  void recover(RouteRun run) {
    PendingMessage message = run.message;
    Throwable thrown = Objects.requireNonNull(run.crash);
    try {
      if (thrown instanceof OutOfMemoryError) {
        crashGuard.countCrash(message);
      } else {
        message.historyLoaded = true; // Reading its history may be what failed.
        String why = "The route broke off with " + thrown.getClass().getName() + "; see the log.";
        message.verdict = StepFailure.of(StepLocation.NONE, Reason.REJECTED, why);
      }
      run.log(LOG.atError()).setCause(thrown).log("A route broke off.");
    } finally {
      workers.afterNanos(TimeUnit.SECONDS.toNanos(1), () -> run.report(Event.RECOVERED));
    }
  }
}
