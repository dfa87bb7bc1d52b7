package dev.triage.app;

import dev.triage.call.CallRecorder;
import dev.triage.call.CallServices;
import dev.triage.camel.CamelRouteRunner;
import dev.triage.camel.Replies;
import dev.triage.deadletter.DeadLetterWriter;
import dev.triage.delivery.CrashMarks;
import dev.triage.delivery.DeliveryListener;
import dev.triage.delivery.Feeds;
import dev.triage.delivery.Handover;
import dev.triage.delivery.Receiver;
import dev.triage.delivery.RouteRunner;
import dev.triage.delivery.waiting.WaitLimits;
import dev.triage.delivery.waiting.WaitSetup;
import dev.triage.gate.Gates;
import dev.triage.gate.Pauses;
import dev.triage.ledger.DeliveryLedger;
import dev.triage.ledger.LedgerException;
import dev.triage.ledger.sql.ServedQueues;
import dev.triage.messaging.Consumers;
import dev.triage.messaging.QueueCounter;
import dev.triage.messaging.QueueProbe;
import dev.triage.messaging.topics.TopicRelays;
import dev.triage.partner.CredentialWatch;
import dev.triage.routes.Routes;
import dev.triage.status.BacklogCounter;
import dev.triage.status.Backlogs;
import dev.triage.status.FeedMonitor;
import dev.triage.status.GateBacklogs;
import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins the feeds to the broker, Camel and real threads, and does the waiting that they do not. */
final class RunningFeeds implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RunningFeeds.class);
  private static final long POLL_MILLIS = 2;

  final Feeds feeds;
  final Gates gates;
  final FeedMonitor monitor;
  final Backlogs backlogs;
  final RemovedFeeds removed;
  final TopicFeeds topics;
  private final TopicRelays relays;
  private final WorkerThreads workers;
  private final Consumers consumers;
  private final CredentialWatch credentials;
  private final CallServices calls;
  private final Replies replies;
  private final ScheduledThreadPoolExecutor timer;

  /** The queues of the feeds. During an edit, those of both versions. */
  private volatile Set<String> queues = Set.of();

  RunningFeeds(
      Stores stores,
      Replies replies,
      Pauses pauses,
      DeadLetterWriter deadLetters,
      CrashMarks crashMarks,
      DeliveryListener listener,
      Clock clock) {
    DeliveryLedger ledger = stores.ledger();
    RandomGenerator random = () -> ThreadLocalRandom.current().nextLong();
    this.replies = replies;
    this.workers = new WorkerThreads(clock, Duration.ofMinutes(1));
    this.consumers = stores.broker().consumers(clock);
    this.gates = new Gates(pauses, workers);
    this.credentials = new CredentialWatch(gates, pauses, ledger.audit());
    WaitLimits limits = WaitLimits.DEFAULT.upTo(stores.broker().mostUnacknowledgedBytes());
    var waiting = new WaitSetup(limits, gates::isClosed, clock);
    this.feeds =
        new Feeds(
            consumers, ledger, deadLetters, pauses, workers, crashMarks, listener, waiting, random);
    this.calls =
        new CallServices(
            gates,
            pauses,
            new CallRecorder(ledger.calls()),
            ledger.attempts(),
            feeds.ledgerOutage(),
            feeds.replyMemory(),
            workers,
            random);
    gates.countBehindWith(() -> GateBacklogs.of(feeds.all()));
    this.relays = new TopicRelays(stores.broker().topics(), clock);
    this.removed =
        new RemovedFeeds(
            new ServedQueues(stores.ledger()),
            () -> queues,
            consumers::backlogOf,
            queue -> relays.find(queue) != null,
            clock);
    this.topics = new TopicFeeds(feeds, relays, removed, ledger.audit());
    QueueProbe probe = stores.broker().probe();
    this.monitor = new FeedMonitor(feeds, pauses, ledger, probe, workers);
    QueueCounter counter = stores.broker().counter();
    // A thread for each task and one for counting, since three of them may wait for the broker.
    this.timer =
        new ScheduledThreadPoolExecutor(5, Threads.daemon("triage-monitor")) {
          @Override
          protected void terminated() {
            probe.close();
            counter.close();
          }
        };
    this.backlogs =
        new Backlogs(
            feeds,
            new BacklogCounter(
                counter, ledger.isShared(), monitor::isOverdue, relays::isBehind, clock),
            timer,
            clock);
    for (Runnable task :
        List.<Runnable>of(
            monitor::look, monitor::checkBacklogs, feeds::writeMarks, credentials::releaseIdle)) {
      Threads.every(timer, Duration.ofSeconds(1), task);
    }
  }

  /** Swaps in a version of the routes. When it returns, no message is left in the one before. */
  void adopt(Routes routes) throws InterruptedException {
    List<RouteRunner> runners =
        routes.feeds().stream()
            .<RouteRunner>map(
                feed -> new CamelRouteRunner(feed.route(), calls, credentials, replies))
            .toList();
    Set<String> after = runners.stream().map(it -> it.plan().queue()).collect(Collectors.toSet());
    queues = Stream.concat(queues.stream(), after.stream()).collect(Collectors.toSet());
    runners.stream().map(it -> it.plan().topic()).filter(Objects::nonNull).forEach(relays::start);
    await(feeds.beginEdit(runners, () -> adoptPartners(routes), RunningFeeds::drive));
    relays.keepOnly(after);
    queues = after;
    credentials.keepOnly(routes.partners());
  }

  private void adoptPartners(Routes routes) {
    credentials.adopt(routes.partners());
    try {
      credentials.look();
    } catch (LedgerException e) {
      LOG.debug("A pause that a new credential ends lasts until the ledger is back.", e);
    }
  }

  private static void drive(Receiver receiver) {
    Runnable loop =
        () -> {
          for (long wait = 0; wait != Receiver.DONE; wait = step(receiver)) {
            LockSupport.parkNanos(wait);
          }
        };
    Thread thread = Threads.daemon("triage-feed-" + receiver.name()).newThread(loop);
    receiver.onWake(() -> LockSupport.unpark(thread));
    thread.start();
  }

  private static long step(Receiver receiver) {
    try {
      return receiver.step();
    } catch (RuntimeException | Error e) {
      LOG.error("Feed {} could not recover from a failure. It tries again.", receiver.name(), e);
      return TimeUnit.SECONDS.toNanos(1);
    }
  }

  private static void await(Handover handover) throws InterruptedException {
    while (!handover.poll()) {
      TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
    }
  }

  /** Once a second. Throws LedgerException if the ledger is unavailable. */
  void tick() {
    credentials.look();
    feeds.tick();
  }

  /** Lets the calls in flight finish, and leaves all other messages on their queues. */
  @Override
  public void close() {
    try {
      Handover stop = feeds.beginStop();
      relays.keepOnly(Set.of());
      await(stop);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    timer.shutdown();
    consumers.close();
    workers.close();
  }
}
