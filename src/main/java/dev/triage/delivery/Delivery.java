package dev.triage.delivery;

import dev.triage.call.RunContext;
import dev.triage.camel.CamelRun;
import dev.triage.camel.MessageContext;
import dev.triage.camel.MessageReader;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.messaging.activemq.BrokerMonitor;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.policy.Reason;
import dev.triage.util.FailureText;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.Exchange;
import org.apache.camel.RollbackExchangeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a held message through its route, and settles it once: acknowledged, dead-lettered and then
 * acknowledged, or abandoned and still held.
 */
final class Delivery {
  private static final Logger LOG = LoggerFactory.getLogger(Delivery.class);

  /** How a delivery ends. */
  enum End {
    DELIVERED,
    DEAD_LETTERED,
    ABANDONED
  }

  final RouteRun run;
  private final Engine engine;
  private final Dispatcher holding;
  private final FeedPlan plan;
  private final PendingMessage held;
  private final AtomicBoolean routed = new AtomicBoolean();
  private final AtomicBoolean crashed = new AtomicBoolean();
  private final AtomicBoolean over = new AtomicBoolean();
  private volatile boolean buriedBefore;
  private volatile @Nullable String blockedBy;
  private volatile @Nullable MessageContext cargo;
  private volatile @Nullable RunContext context;

  Delivery(Engine engine, Dispatcher holding, FeedPlan plan, PendingMessage held) {
    this.engine = engine;
    this.holding = holding;
    this.plan = plan;
    this.held = held;
    this.run = new RouteRun(engine, held, holding, this::crashed);
  }

  void begin() {
    if (!engine.deadLetters().isKeyedBy(plan.queue(), plan.keyScheme())) {
      OutageQueue.Chore note = () -> engine.deadLetters().keyBy(plan.queue(), plan.keyScheme());
      engine.ledgerOutage().insist(run, note, this::begin, this::abandoned);
    } else if (held.past == PendingMessage.Past.NONE || held.recalled) {
      admit();
    } else {
      holding.burials.insist(run, this::recall, this::admit, this::abandoned);
    }
  }

  /** Learns what became of the message before this receipt. */
  private void recall() throws BrokerException {
    buriedBefore = engine.deadLetters().finishEarlier(held.origin);
    held.calls.restore(engine.attempts().of(held.origin.queue(), held.origin.messageId()));
    holding.keyJournal.recall(held);
    held.recalled = !buriedBefore;
  }

  private void admit() {
    if (buriedBefore) {
      acknowledge(End.DEAD_LETTERED);
    } else if (held.death != null) {
      bury(held.death);
    } else if (held.origin.isReplay() && held.verdict == null) {
      engine.ledgerOutage().insist(run, this::checkOrder, this::putBackIfBlocked, this::abandoned);
    } else {
      awaitDue();
    }
  }

  /** The message has its key's turn from here to its end, so no newer one can slip in between. */
  private void checkOrder() {
    String why = engine.deadLetters().supersededBecause(held.origin, orderKey());
    if (why != null) {
      held.verdict = StepFailure.of(StepLocation.INTAKE, Reason.SUPERSEDED, why);
    } else {
      blockedBy = engine.deadLetters().blockedBy(held.origin, orderKey());
    }
  }

  private @Nullable String orderKey() {
    return held.keys.lane() == null ? null : held.keys.entity();
  }

  private void putBackIfBlocked() {
    String earlier = blockedBy;
    if (earlier == null) {
      awaitDue();
    } else if (!held.link.isSound()) {
      abandoned();
    } else {
      held.recalled = false; // If this is cut short, the next run must finish it.
      holding.burials.insist(
          run,
          () -> engine.deadLetters().putBack(held.origin, plan.deadLetterQueue(), earlier),
          () -> acknowledge(End.DEAD_LETTERED),
          this::abandoned);
    }
  }

  /** A rerun would repeat the route's earlier calls only to wait at the one that failed. */
  private void awaitDue() {
    long due = held.verdict == null ? held.calls.nextDue(System.currentTimeMillis()) : 0;
    if (due == 0) {
      route();
    } else {
      run.sleepUntil(due, "its next attempt", this::route, this::abandoned);
    }
  }

  private void route() {
    StepFailure verdict = held.verdict == null ? engine.crashGuard().endingOf(held) : held.verdict;
    if (verdict != null || held.hasExpired()) {
      die(List.of(verdict != null ? verdict : DeadLetterFactory.expired(StepLocation.INTAKE)));
      return;
    }
    if (run.mustStop()) {
      abandoned();
      return;
    }
    if (!engine.crashGuard().mayStart(run)) {
      long soon = System.currentTimeMillis() + 100;
      run.sleepUntil(
          soon, "another message that may have caused a crash", this::route, this::abandoned);
      return;
    }
    Exchange exchange;
    try {
      exchange = intake();
    } catch (UnprocessableMessageException e) {
      die(List.of(StepFailure.of(StepLocation.INTAKE, e.reason, plan.secrets().mask(e.why()))));
      return;
    }
    plan.route().process(exchange, doneSync -> run.guarded(() -> routed(exchange)));
  }

  private Exchange intake() {
    MessageReader.Keys keys = held.keys;
    if (keys.unreadable() != null) {
      throw new UnprocessableMessageException(Reason.UNREADABLE, keys.unreadable());
    }
    Exchange exchange = MessageReader.exchange(plan, held.message, held.origin);
    MessageContext loaded = new MessageContext(plan, held.origin, keys.entity(), exchange);
    cargo = loaded;
    context = CamelRun.start(engine.calls(), engine.credentials(), run, loaded, exchange);
    return exchange;
  }

  /** Disowns a run that is stuck in its route. Whatever it does later settles nothing. */
  void giveUp() {
    if (!routed.getAndSet(true)) {
      held.ranBefore = true;
      abandoned();
    }
  }

  private void routed(Exchange exchange) {
    if (routed.getAndSet(true)) {
      return;
    }
    held.ranBefore = true;
    Exception thrown = exchange.getException();
    if (thrown == null && (exchange.isRollbackOnly() || exchange.isRollbackOnlyLast())) {
      thrown = new RollbackExchangeException(exchange);
    }
    if (run.isCut()) {
      abandoned();
      return;
    }
    List<StepFailure> endings = Objects.requireNonNull(context).failures(thrown);
    if (endings.isEmpty()) {
      delivered(exchange);
    } else {
      die(endings);
    }
  }

  private void crashed(Throwable thrown) {
    if (crashed.getAndSet(true)) {
      return;
    }
    run.abandon();
    routed.set(true);
    held.ranBefore = true;
    if (thrown instanceof OutOfMemoryError) {
      engine.crashGuard().marks.countCrash(held.origin.id());
    } else {
      held.recalled = true; // Reading its record may be what failed.
      String why = "The route broke off with " + thrown.getClass().getName() + "; see the log.";
      held.verdict = StepFailure.of(StepLocation.INTAKE, Reason.REJECTED, why);
    }
    FailureText.about(plan.name(), held.origin.correlationId(), LOG.atError())
        .setCause(thrown)
        .log("A route broke off.");
    // The next run takes it from here. The delay keeps a fault that comes again from spinning.
    engine.workers().afterNanos(TimeUnit.SECONDS.toNanos(1), this::abandoned);
  }

  private void delivered(Exchange exchange) {
    if (plan.settings().reply()) {
      try {
        engine.replies().result(held, exchange, Objects.requireNonNull(cargo));
      } catch (UnprocessableMessageException e) {
        die(List.of(StepFailure.of(StepLocation.INTAKE, e.reason, plan.secrets().mask(e.why()))));
        return;
      }
    }
    String key = orderKey();
    OutageQueue.Chore note = () -> engine.deadLetters().delivered(held.origin, key);
    // It seldom needs the ledger, so it is tried even while the ledger is known to be away.
    if (engine.ledgerOutage().tryOnce(note)) {
      acknowledge(End.DELIVERED);
    } else {
      engine.ledgerOutage().await(run, note, () -> acknowledge(End.DELIVERED), this::abandoned);
    }
  }

  private void die(List<StepFailure> endings) {
    routed.set(true);
    DeadLetterDetails death = DeadLetterFactory.of(plan, held, endings);
    held.death = death;
    if (plan.settings().reply()) {
      engine.replies().error(held, death);
    }
    bury(death);
  }

  private void bury(DeadLetterDetails death) {
    if (!held.link.isSound()) {
      abandoned(); // Another instance may have the message by now.
      return;
    }
    holding.burials.insist(run, () -> write(death), () -> buried(death), this::abandoned);
  }

  /** No other end is left for the message, so any failure here is retried and alerted. */
  private void write(DeadLetterDetails death) throws BrokerException {
    try {
      holding.keyJournal.save(held);
      engine.deadLetters().deadLetter(held.origin, death);
    } catch (RuntimeException e) {
      throw new BrokerException(BrokerMonitor.describe(e), e);
    }
  }

  private void buried(DeadLetterDetails death) {
    engine.tally().deadLettered(plan.name(), death.bucket(), death.reason());
    FailureText.about(plan.name(), held.origin.correlationId(), LOG.atWarn())
        .addKeyValue("attempt", death.attempts())
        .log(
            "Dead letter {} is on {}, {}: {}",
            held.origin.id(),
            death.deadLetterQueue(),
            death.reason(),
            FailureText.cut(death.error(), 200));
    acknowledge(End.DEAD_LETTERED);
  }

  private void acknowledge(End end) {
    if (end == End.DELIVERED) {
      engine.tally().delivered(plan.name());
    }
    finish(held.link.acknowledge(ActiveMqMessage.unwrap(held.message)) ? end : End.ABANDONED);
  }

  private void abandoned() {
    finish(End.ABANDONED);
  }

  private void finish(End end) {
    if (!over.getAndSet(true)) {
      run.end();
      if (end != End.ABANDONED) {
        holding.keyJournal.settled(held);
        engine.crashGuard().marks.forget(held.origin.id());
      }
      holding.finished(held, end);
    }
  }
}
