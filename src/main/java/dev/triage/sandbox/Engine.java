package dev.triage.sandbox;

import dev.triage.app.Closer;
import dev.triage.app.Controls;
import dev.triage.app.SkipWatch;
import dev.triage.call.CallRecorder;
import dev.triage.call.CallServices;
import dev.triage.camel.CamelRouteRunner;
import dev.triage.camel.Replies;
import dev.triage.config.Secrets;
import dev.triage.deadletter.DeadLetterWriter;
import dev.triage.deadletter.recovery.DeadLetterAdmin;
import dev.triage.delivery.CrashMarks;
import dev.triage.delivery.Feed;
import dev.triage.delivery.Feeds;
import dev.triage.delivery.Handover;
import dev.triage.delivery.Receiver;
import dev.triage.delivery.RouteRunner;
import dev.triage.delivery.waiting.WaitLimits;
import dev.triage.delivery.waiting.WaitSetup;
import dev.triage.gate.Gates;
import dev.triage.gate.Pauses;
import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.activemq.memory.MemoryBroker;
import dev.triage.partner.CredentialWatch;
import dev.triage.routes.Routes;
import dev.triage.status.FeedMonitor;
import dev.triage.status.FeedStatus;
import dev.triage.status.Search;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The parts that deliver messages in production, on a manual clock, a broker in memory and a SQLite
 * ledger in memory. Nothing polls, so that a day passes as fast as a second.
 */
final class Engine {
  /** An idle receiver asks for a step after this long. A shorter wait has a reason. */
  private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  final MemoryBroker broker;
  final Controls controls;
  final DeadLetterAdmin deadLetters;
  private final ManualClock clock;
  private final Feeds feeds;
  private final Gates gates;
  private final CallServices calls;
  private final CredentialWatch credentials;
  private final FeedMonitor monitor;
  private final List<Runnable> wakers = new CopyOnWriteArrayList<>();
  private long nextTick;

  Engine(ManualClock clock, History history, Secrets secrets, boolean selects, Closer opened) {
    this.clock = clock;
    this.broker = new MemoryBroker(clock, selects, this::wakeReceivers);
    String url = "jdbc:sqlite:file:/" + UUID.randomUUID() + "?vfs=memdb";
    Ledger ledger = opened.add(Ledger.open(url, clock));
    this.deadLetters = opened.add(DeadLetterAdmin.of(broker, ledger, secrets, clock));
    var writer = new DeadLetterWriter(ledger.deadLetters(), broker, secrets, clock, deadLetters);
    var pauses = new Pauses(ledger.pauses(), clock);
    var marks = new CrashMarks(ByteBuffer.allocate(0));
    this.gates = new Gates(pauses, clock);
    this.credentials = new CredentialWatch(gates, pauses, ledger.audit());
    var waiting = new WaitSetup(WaitLimits.DEFAULT, gates::isClosed, clock);
    this.feeds =
        new Feeds(broker, ledger, writer, pauses, clock, marks, history, waiting, new Random(0));
    this.calls =
        new CallServices(
            gates,
            pauses,
            new CallRecorder(ledger.calls()),
            history.watching(ledger.attempts()),
            feeds.ledgerOutage(),
            feeds.replyMemory(),
            clock,
            new Random(1));
    this.monitor = new FeedMonitor(feeds, pauses, ledger, broker, clock);
    var skips = new SkipWatch(feeds, ledger, clock);
    this.controls =
        new Controls(feeds, gates, pauses, ledger.audit(), deadLetters.recovery(), skips);
    clock.watch(this::isRouteUnderWay, this::tickIfDue);
  }

  void start(Routes routes, Replies replies) {
    List<RouteRunner> runners =
        routes.feeds().stream()
            .<RouteRunner>map(it -> new CamelRouteRunner(it.route(), calls, credentials, replies))
            .toList();
    await(feeds.beginEdit(runners, () -> credentials.adopt(routes.partners()), this::drive));
    for (Feed feed : feeds.all()) {
      String problem = feed.receiver().problem();
      if (problem != null) {
        throw new IllegalArgumentException("The feed " + feed.name() + " cannot start: " + problem);
      }
    }
  }

  /** Ends every wait, and lets the calls in flight finish. */
  void stop() {
    await(feeds.beginStop());
  }

  private void await(Handover handover) {
    clock.settle();
    while (!handover.poll()) {
      clock.advance(Duration.ofSeconds(1));
    }
  }

  private void drive(Receiver receiver) {
    Runnable wake =
        new Runnable() {
          private final AtomicBoolean queued = new AtomicBoolean();

          @Override
          public void run() {
            if (!queued.getAndSet(true)) {
              clock.executeNow(this::step);
            }
          }

          private synchronized void step() {
            queued.set(false);
            long wait = receiver.step();
            if (wait != Receiver.DONE && wait < IDLE_NANOS) {
              clock.afterNanos(wait, this);
            }
          }
        };
    wakers.add(wake);
    receiver.onWake(wake);
    wake.run();
  }

  private void wakeReceivers() {
    wakers.forEach(Runnable::run);
  }

  private void tickIfDue() {
    if (clock.nanos() >= nextTick) {
      nextTick = clock.nanos() + TimeUnit.SECONDS.toNanos(1);
      tick();
    }
  }

  /** What production does once a second. */
  void tick() {
    calls.pauses().refresh();
    credentials.look();
    feeds.tick();
    wakeReceivers();
  }

  private boolean isRouteUnderWay() {
    return feeds.all().stream()
        .flatMap(feed -> feed.dispatcher().snapshot().stream())
        .anyMatch(seen -> seen.run() != null && seen.run().firstWait() == null);
  }

  List<FeedStatus> status() {
    return monitor.status(gates.all(), new Search(null, 0, Integer.MAX_VALUE));
  }
}
