package dev.triage.delivery;

import dev.triage.deadletter.DeadLetterWriter;
import dev.triage.messaging.BrokerException;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.MessageLifecycle.Event;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.policy.Reason;
import dev.triage.util.Text;
import java.util.Objects;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The effects after a message's route: it records the outcome, and then acknowledges. */
record MessageSettler(
    DeadLetterWriter deadLetters,
    KeyJournal keyJournal,
    LedgerCleanup cleanup,
    OutageQueue ledgerOutage,
    OutageQueue deadLetterOutage,
    CrashMarks crashMarks) {
  private static final Logger LOG = LoggerFactory.getLogger(MessageSettler.class);

  /** A run before a crash would have ended in the same way. */
  private static final Set<Reason> NEVER_DELIVERED =
      Set.of(Reason.REJECTED, Reason.UNREADABLE, Reason.SUPERSEDED);

  void complete(RouteRun run) {
    if (run.plan().settings().reply()) {
      try {
        run.answer.run();
      } catch (UnprocessableMessageException e) {
        run.failed(e);
        return;
      }
    }
    PendingMessage message = run.message;
    OutageQueue.Task record = () -> deadLetters.delivered(message.origin, message.keys.orderKey());
    Runnable recorded =
        () -> {
          run.listener().delivered();
          run.report(Event.RECORDED);
        };
    // It seldom needs the ledger, so it is tried even while the ledger is known to be unavailable.
    if (ledgerOutage.tryOnce(record)) {
      recorded.run();
    } else {
      ledgerOutage.await(run, record, recorded, run::interrupted);
    }
  }

  /** A dead letter that an earlier run decided on stays as it is, and is not answered twice. */
  void deadLetter(RouteRun run) {
    PendingMessage message = run.message;
    if (message.deadLetter == null) {
      message.deadLetter = DeadLetterFactory.of(run.plan(), message, run.failures);
      if (run.plan().settings().reply()) {
        run.runner.answerFailure(message, message.deadLetter);
      }
    }
    DeadLetterDetails details = message.deadLetter;
    writeIfStillOurs(run, () -> write(message, details), () -> written(run, details));
  }

  /** No other end is left for the message, so any failure here is retried and alerted. */
  private void write(PendingMessage message, DeadLetterDetails details) throws BrokerException {
    try {
      keyJournal.save(message);
      if (message.origin.message().redelivered() && !NEVER_DELIVERED.contains(details.reason())) {
        deadLetters.mayHaveDelivered(message.origin, message.keys.orderKey(), message.subscribedAt);
      }
      deadLetters.deadLetter(message.origin, details, message.keys.line());
    } catch (RuntimeException e) {
      throw new BrokerException(BrokerException.describe(e), e);
    }
  }

  private void written(RouteRun run, DeadLetterDetails details) {
    run.listener().deadLettered(details);
    run.log(LOG.atWarn())
        .addKeyValue("attempt", details.attempts())
        .log(
            "Dead letter {} is on {}, {}: {}",
            run.message.origin.id(),
            details.deadLetterQueue(),
            details.reason(),
            Text.shorten(details.error(), 200));
    run.report(Event.RECORDED);
  }

  void putBack(RouteRun run) {
    String earlier = Objects.requireNonNull(run.blockedBy);
    run.message.historyLoaded = false; // If this is interrupted, the next run must finish it.
    writeIfStillOurs(
        run,
        () -> deadLetters.putBack(run.message.origin, run.plan().deadLetterQueue(), earlier),
        () -> run.report(Event.RECORDED));
  }

  private void writeIfStillOurs(RouteRun run, OutageQueue.Task write, Runnable then) {
    if (run.message.subscription.isAlive()) {
      run.workers.awaitDisk(() -> deadLetterOutage.runOrWait(run, write, then, run::interrupted));
    } else {
      run.interrupted(); // Another instance may have the message by now.
    }
  }

  void acknowledge(RouteRun run) {
    PendingMessage message = run.message;
    if (message.subscription.acknowledge(message.origin.message())) {
      keyJournal.settled(message);
      crashMarks.forget(message.origin.id());
      run.report(Event.ACKNOWLEDGED);
    } else {
      run.interrupted();
    }
  }

  /** Under the feed's lock, so that it cannot come after {@link LedgerCleanup#keepLatest}. */
  void settled(PendingMessage message) {
    cleanup.add(message);
  }
}
