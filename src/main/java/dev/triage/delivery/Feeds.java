package dev.triage.delivery;

import dev.triage.alert.AlertCondition;
import dev.triage.call.CallRecorder;
import dev.triage.call.CallServices;
import dev.triage.camel.Replies;
import dev.triage.deadletter.DeadLetterWriter;
import dev.triage.gate.Gates;
import dev.triage.gate.PartnerStatus;
import dev.triage.gate.Pauses;
import dev.triage.ledger.DeliveryLedger;
import dev.triage.ledger.LedgerException;
import dev.triage.ledger.PauseStore.Pause;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.partner.CredentialWatch;
import dev.triage.partner.Partners;
import dev.triage.policy.Reason;
import dev.triage.status.FeedReport;
import dev.triage.status.FeedStatus;
import dev.triage.status.StallMonitor;
import jakarta.jms.ConnectionFactory;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All the feeds of a running instance. A feed belongs to its queue, and outlasts route edits. */
public final class Feeds implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Feeds.class);

  /** How long the side calls of a route that is replaced or removed may yet take. */
  private static final long GRACE_AT_EDIT = TimeUnit.SECONDS.toNanos(10);

  /** Less, since a container is often killed 10 s after it is told to stop. */
  private static final long GRACE_AT_STOP = TimeUnit.SECONDS.toNanos(5);

  private final Engine engine;
  private final StallMonitor stalls;
  private volatile Map<String, Feed> byQueue = Map.of();

  /** {@code sender} is what replies are sent with. */
  public Feeds(
      ActiveMqBroker broker,
      ConnectionFactory sender,
      DeliveryLedger ledger,
      Pauses pauses,
      DeadLetterWriter deadLetters,
      CrashMarks crashMarks,
      DeliveryMetrics tally) {
    Workers workers = new Workers();
    Gates gates = new Gates(pauses, workers, workers::countCalls);
    OutageQueue ledgerOutage = new OutageQueue("the ledger", workers);
    ReplyMemory replyMemory = new ReplyMemory();
    this.engine =
        new Engine(
            broker,
            ledger,
            new MarkWriter(broker, ledger),
            ledger.attempts(),
            new CallServices(
                gates,
                pauses,
                new CallRecorder(ledger.calls()),
                ledger.attempts(),
                ledgerOutage,
                replyMemory,
                workers,
                tally,
                () -> ThreadLocalRandom.current().nextLong()),
            ledgerOutage,
            deadLetters,
            pauses,
            gates,
            new CredentialWatch(gates, pauses, ledger.audit()),
            new Replies(sender),
            replyMemory,
            new CrashGuard(crashMarks),
            workers,
            tally,
            new AtomicLong());
    this.stalls = new StallMonitor(broker, () -> byQueue.values());
    pauses.onChange(this::applyPauses);
  }

  public Gates gates() {
    return engine.gates();
  }

  /**
   * Swaps in a version of the routes. When it returns, no message is left in the one before. Until
   * then both run, and share the gates: a message whose call is in flight keeps its turn, and
   * starts again in the new version when that call has ended.
   */
  public void adopt(List<FeedPlan> plans, Partners partners) throws InterruptedException {
    Map<String, Feed> before = byQueue;
    before.values().forEach(feed -> feed.holding.stop(Dispatcher.Stop.RELOADING));
    engine.credentials().adopt(partners);
    watchCredentials();
    Map<String, Feed> after = new LinkedHashMap<>();
    for (FeedPlan plan : plans) {
      Feed feed = before.get(plan.queue());
      if (feed == null) {
        feed = new Feed(engine, plan);
      } else {
        feed.holding.adopt(plan);
      }
      after.put(plan.queue(), feed);
    }
    List<Feed> dropped = new ArrayList<>(before.values());
    dropped.removeAll(after.values());
    dropped.forEach(Feed::beginClosing);
    byQueue = after;
    applyPauses();
    after.forEach(
        (queue, feed) -> {
          feed.holding.proceed(Dispatcher.Stop.RELOADING);
          if (!before.containsKey(queue)) {
            feed.start();
          }
        });

    long began = System.nanoTime();
    for (Feed feed : after.values()) {
      feed.holding.retire(began + feed.patience().toNanos());
    }
    close(dropped);
    windUpSideCalls(before.values(), plan -> !plan.partners().equals(partners), GRACE_AT_EDIT);
    engine.credentials().keepOnly(partners);
    for (Feed feed : after.values()) {
      feed.awaitFirstTry(began + TimeUnit.SECONDS.toNanos(5));
    }
  }

  private static void windUpSideCalls(
      Collection<Feed> feeds, Predicate<FeedPlan> versions, long graceNanos)
      throws InterruptedException {
    long deadline = System.nanoTime() + graceNanos;
    for (Feed feed : feeds) {
      feed.holding.sideCalls.windUp(versions, deadline);
    }
  }

  private void watchCredentials() {
    try {
      engine.credentials().look();
    } catch (LedgerException e) {
      LOG.debug("A pause that a new credential ends lasts until the ledger is back.", e);
    }
  }

  private synchronized void applyPauses() {
    for (Feed feed : byQueue.values()) {
      if (pauseOf(feed) == null) {
        feed.holding.proceed(Dispatcher.Stop.PAUSED);
      } else {
        feed.holding.stop(Dispatcher.Stop.PAUSED);
      }
    }
  }

  private @Nullable Pause pauseOf(Feed feed) {
    return engine.pauses().find(Pauses.ofFeed(feed.name()));
  }

  public List<String> names() {
    return byQueue.values().stream().map(Feed::name).toList();
  }

  /** Has a held message dead-lettered. Returns its feed's name, or null if none holds it. */
  public @Nullable String skip(String id, String why) {
    for (Feed feed : byQueue.values()) {
      if (feed.holding.end(id, StepFailure.of(StepLocation.INTAKE, Reason.SKIPPED, why))) {
        return feed.name();
      }
    }
    return null;
  }

  /** Once a second. Throws LedgerException if the ledger is away. */
  public void tick() {
    engine.credentials().look();
    byQueue.values().forEach(Feed::tick);
  }

  /** Why messages are waiting for the ledger, if they are. */
  public @Nullable String ledgerProblem() {
    return engine.ledgerOutage().problem();
  }

  /** Whether any feed has work and makes no progress, for no known reason. */
  public boolean anyStalled() {
    return byQueue.values().stream().anyMatch(feed -> feed.stalls.stall() != null);
  }

  public List<FeedStatus> status(@Nullable String search, int limit) {
    List<PartnerStatus> partners = engine.gates().status();
    return reports().map(report -> report.status(partners, search, limit)).toList();
  }

  /** While the broker or the ledger is away, that explains the rest and is the one concern. */
  public List<AlertCondition> concerns(boolean explained) {
    return reports().flatMap(report -> report.concerns(explained).stream()).toList();
  }

  private Stream<FeedReport> reports() {
    return byQueue.values().stream().map(feed -> new FeedReport(feed, pauseOf(feed)));
  }

  private static void close(List<Feed> feeds) throws InterruptedException {
    feeds.forEach(Feed::beginClosing);
    for (Feed feed : feeds) {
      try {
        feed.awaitClosed();
      } catch (LedgerException e) {
        LOG.debug("Old attempts stay in the ledger until it is pruned.", e);
      }
    }
  }

  /** Lets the calls in flight finish, and leaves all other messages on their queues. */
  @Override
  public void close() {
    stalls.close();
    try {
      close(List.copyOf(byQueue.values()));
      windUpSideCalls(byQueue.values(), plan -> true, GRACE_AT_STOP);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    engine.marks().close();
    engine.workers().close();
  }
}
