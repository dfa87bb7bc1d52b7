package dev.triage.delivery;

import dev.triage.deadletter.DeadLetterWriter;
import dev.triage.delivery.Dispatcher.Stop;
import dev.triage.delivery.ownership.MarkWriter;
import dev.triage.delivery.ownership.Ownership;
import dev.triage.delivery.threads.FeedWorkers;
import dev.triage.delivery.waiting.Overflow;
import dev.triage.delivery.waiting.WaitSetup;
import dev.triage.gate.Pauses;
import dev.triage.ledger.DeliveryLedger;
import dev.triage.messaging.Broker;
import dev.triage.messaging.MemoryBudget;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.policy.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All the feeds of a running instance. Begin one edit or stop at a time. */
public final class Feeds {
  private static final Logger LOG = LoggerFactory.getLogger(Feeds.class);

  /** How long the side calls of a route that is replaced or removed may still take. */
  private static final Duration GRACE_AT_EDIT = Duration.ofSeconds(10);

  /** Less, since a container is often killed 10 s after it is told to stop. */
  private static final Duration GRACE_AT_STOP = Duration.ofSeconds(5);

  private static final Duration TO_CONNECT = Duration.ofSeconds(5);

  private final Broker broker;
  private final DeliveryLedger ledger;
  private final DeadLetterWriter deadLetters;
  private final Pauses pauses;
  private final Workers workers;
  private final CrashMarks crashMarks;
  private final DeliveryListener listener;
  private final WaitSetup waiting;
  private final RandomGenerator random;
  private final CrashGuard crashGuard;
  private final MarkWriter marks;
  private final OutageQueue ledgerOutage;

  private final MemoryBudget budget = new MemoryBudget();
  private final ReplyMemory replyMemory = new ReplyMemory(budget);
  private volatile Map<String, Feed> byQueue = Map.of();

  public Feeds(
      Broker broker,
      DeliveryLedger ledger,
      DeadLetterWriter deadLetters,
      Pauses pauses,
      Workers workers,
      CrashMarks crashMarks,
      DeliveryListener listener,
      WaitSetup waiting,
      RandomGenerator random) {
    this.waiting = waiting;
    this.broker = broker;
    this.ledger = ledger;
    this.deadLetters = deadLetters;
    this.pauses = pauses;
    this.workers = workers;
    this.crashMarks = crashMarks;
    this.listener = listener;
    this.random = random;
    this.crashGuard = new CrashGuard(crashMarks, workers);
    this.marks = new MarkWriter(broker, ledger);
    this.ledgerOutage = new OutageQueue("the ledger", workers);
    pauses.onChange(this::applyPauses);
  }

  private Feed create(RouteRunner first) {
    String queue = first.plan().queue();
    var deadLetterOutage = new OutageQueue("the dead-letter queue of " + queue, workers);
    var keyJournal = new KeyJournal(ledger.keyUses(queue), ledgerOutage, random);
    var cleanup = new LedgerCleanup(ledger, queue);
    var feedWorkers = new FeedWorkers(workers::executeNow, workers::executeSoon);
    var sideCalls = new SideCalls(workers, feedWorkers, budget);
    var services =
        new RouteRun.Services(keyJournal, sideCalls, workers, feedWorkers, crashMarks, listener);
    var loader =
        new MessageLoader(
            deadLetters, ledger, keyJournal, ledgerOutage, deadLetterOutage, crashGuard, workers);
    var settler =
        new MessageSettler(
            deadLetters, keyJournal, cleanup, ledgerOutage, deadLetterOutage, crashMarks);
    var dispatcher =
        new Dispatcher(first, services, loader, settler, replyMemory, budget, waiting.limits());
    var ownership = new Ownership(queue, broker, ledger, deadLetters, marks, workers);
    var overflow = new Overflow(dispatcher, ownership, waiting);
    var receiver =
        new Receiver(dispatcher, ownership, overflow, loader, keyJournal, cleanup, workers);
    return new Feed(receiver, dispatcher, overflow, sideCalls, deadLetterOutage, feedWorkers);
  }

  /**
   * Swaps in a version of the routes, or the first. When the handover is done, no message is left
   * in the version before. Until then both run, and share the gates: a message whose call is in
   * flight keeps its turn, and starts again in the new version when that call has ended.
   *
   * @param whileStopped runs when neither version can start a call
   * @param start is given the receiver of each new feed, and must drive it from then on
   */
  @SuppressWarnings("ReferenceEquality") // An unchanged plan is still of another version.
  public Handover beginEdit(
      List<RouteRunner> runners, Runnable whileStopped, Consumer<Receiver> start) {
    Map<String, Feed> before = byQueue;
    before.values().forEach(feed -> feed.dispatcher().stop(Stop.RELOADING));
    whileStopped.run();
    Map<String, Feed> after = new LinkedHashMap<>();
    for (RouteRunner runner : runners) {
      Feed feed = before.get(runner.plan().queue());
      if (feed == null) {
        feed = create(runner);
      } else {
        feed.dispatcher().adopt(runner);
      }
      after.put(runner.plan().queue(), feed);
    }
    List<Feed> dropped = new ArrayList<>(before.values());
    dropped.removeAll(after.values());
    dropped.forEach(feed -> feed.receiver().beginClosing());
    byQueue = after;
    budget.shareAmong(after.size());
    applyPauses();
    after.forEach(
        (queue, feed) -> {
          feed.dispatcher().proceed(Stop.RELOADING);
          if (!before.containsKey(queue)) {
            start.accept(feed.receiver());
          }
        });

    Collection<Feed> kept = after.values();
    Handover edit =
        new Handover(workers)
            .await(
                () -> kept.stream().noneMatch(feed -> feed.dispatcher().isOutgoingInUse()),
                drainLimit(kept),
                () -> kept.forEach(feed -> feed.dispatcher().retireOutgoing()));
    awaitClosed(edit, dropped);
    Predicate<FeedPlan> replaced = plan -> runners.stream().noneMatch(it -> it.plan() == plan);
    awaitSideCalls(edit, before.values(), replaced, GRACE_AT_EDIT);
    return edit.await(
        () -> kept.stream().allMatch(feed -> feed.receiver().hasTried()),
        TO_CONNECT,
        () ->
            kept.stream()
                .filter(feed -> !feed.receiver().hasTried())
                .forEach(feed -> LOG.info("Feed {} is still connecting.", feed.name())));
  }

  /** Lets the calls in flight finish, and leaves all other messages on their queues. */
  public Handover beginStop() {
    all().forEach(feed -> feed.receiver().beginClosing());
    Handover stop = new Handover(workers);
    awaitClosed(stop, all());
    awaitSideCalls(stop, all(), plan -> true, GRACE_AT_STOP);
    return stop;
  }

  private static Duration drainLimit(Collection<Feed> feeds) {
    return feeds.stream()
        .map(feed -> feed.dispatcher().drainLimit())
        .max(Duration::compareTo)
        .orElse(Duration.ZERO);
  }

  private static void awaitClosed(Handover handover, Collection<Feed> feeds) {
    handover.await(
        () -> feeds.stream().allMatch(feed -> feed.receiver().isClosed()),
        drainLimit(feeds).plusSeconds(5),
        () -> {});
  }

  private static void awaitSideCalls(
      Handover handover, Collection<Feed> feeds, Predicate<FeedPlan> versions, Duration grace) {
    handover.await(
        () -> feeds.stream().allMatch(feed -> feed.sideCalls().of(versions).isEmpty()),
        grace,
        () ->
            feeds.forEach(
                feed -> feed.sideCalls().of(versions).forEach(SideCalls.Entry::withdraw)));
  }

  private synchronized void applyPauses() {
    for (Feed feed : all()) {
      if (pauses.find(Pauses.ofFeed(feed.name())) == null) {
        feed.dispatcher().proceed(Stop.PAUSED);
      } else {
        feed.dispatcher().stop(Stop.PAUSED);
      }
    }
  }

  /** Has a message dead-lettered. Returns its feed's name, or null if no feed has it. */
  public @Nullable String skip(String id, String why) {
    for (Feed feed : all()) {
      if (feed.dispatcher().skip(id, StepFailure.of(StepLocation.NONE, Reason.SKIPPED, why))) {
        return feed.name();
      }
    }
    return null;
  }

  /** Has the wait queues searched for a message to skip. Returns how many messages they have. */
  public long skipIfWaiting(String id, String why) {
    StepFailure verdict = StepFailure.of(StepLocation.NONE, Reason.SKIPPED, why);
    return all().stream().mapToLong(feed -> feed.overflow().skip(id, verdict)).sum();
  }

  /** Once a second. Throws LedgerException if the ledger is unavailable. */
  public void tick() {
    all().forEach(feed -> feed.receiver().tick());
  }

  /** Once a second, on a thread that may wait for the broker. See {@link MarkWriter}. */
  public void writeMarks() {
    marks.writeAll();
  }

  public Collection<Feed> all() {
    return byQueue.values();
  }

  public List<String> names() {
    return all().stream().map(Feed::name).toList();
  }

  /** Where runs wait while the ledger is unavailable. */
  public OutageQueue ledgerOutage() {
    return ledgerOutage;
  }

  public ReplyMemory replyMemory() {
    return replyMemory;
  }
}
