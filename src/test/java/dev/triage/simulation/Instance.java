package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.MILLI;
import static dev.triage.simulation.EventLoop.SECOND;

import dev.triage.alert.AlertCondition;
import dev.triage.alert.AlertCondition.Problem;
import dev.triage.call.CallRecorder;
import dev.triage.call.CallServices;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Secrets;
import dev.triage.crash.Fault;
import dev.triage.crash.Feed;
import dev.triage.crash.History;
import dev.triage.crash.Step;
import dev.triage.deadletter.DeadLetterWriter;
import dev.triage.delivery.CrashMarks;
import dev.triage.delivery.DeliveryListener;
import dev.triage.delivery.Feeds;
import dev.triage.delivery.Handover;
import dev.triage.delivery.Receiver;
import dev.triage.delivery.RouteRunner;
import dev.triage.delivery.waiting.WaitSetup;
import dev.triage.gate.Gate;
import dev.triage.gate.Gates;
import dev.triage.gate.Pauses;
import dev.triage.ledger.LedgerException;
import dev.triage.ledger.PauseStore.Pause;
import dev.triage.messaging.QueueProbe;
import dev.triage.messaging.QueueProbe.Unsent;
import dev.triage.status.Backlog;
import dev.triage.status.BacklogCounter;
import dev.triage.status.Backlogs;
import dev.triage.status.FeedMonitor;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One process of Triage, from its start to its exit: the real core, wired as the app wires it.
 *
 * <p>A kill can come in the middle of a task. The task runs on, but the ledger, the broker and the
 * partners no longer hear it, and none of the process's other tasks runs again.
 */
final class Instance implements LedgerConnection {
  static final Secrets SECRETS = new Secrets();

  static {
    for (int i = 0; i <= Faults.MOST; i++) {
      SECRETS.add(FakePartners.token(i));
    }
  }

  final int number;
  final String name;
  final MemoryDeadLetterIndex deadLetterIndex;

  /** Lets a scripted history act before a write returns. */
  Consumer<String> afterCommit = what -> {};

  private final World world;
  private final MemoryLedger ledger;
  private final FakeWorkers workers;
  private final Map<String, ReceiverThread> receivers = new HashMap<>();
  private final Map<Step, String> tokens = new EnumMap<>(Step.class);
  private Pauses pauses;
  private Gates gates;
  private Feeds feeds;
  private CallServices services;
  private FeedMonitor monitor;
  private boolean alive = true;

  /** Whether it is starting, applying an edit or stopping. */
  private boolean busy = true;

  private long ledgerFailedAt = Long.MIN_VALUE / 2;
  private Hazard killPoint;
  private int passesBeforeKill;

  private Instance(World world, int number) {
    this.world = world;
    this.number = number;
    this.name = "triage" + (number + 1);
    this.ledger = new MemoryLedger(world.tables, world.loop, this);
    this.deadLetterIndex = new MemoryDeadLetterIndex(ledger);
    this.workers = new FakeWorkers(world.loop, this);
  }

  static void start(World world, int number, long delay) {
    Instance instance = new Instance(world, number);
    world.instances[number] = instance;
    instance.after(delay, instance::open);
  }

  private void open() {
    try {
      pauses = new Pauses(ledger.pauses(), workers);
    } catch (LedgerException e) {
      after(SECOND, this::open); // The process would exit, and its supervisor start it again.
      return;
    }
    world.trace.note(name, "starts");
    tokens.putAll(world.tokens);
    BrokerClient broker = new BrokerClient(world, this);
    Unobserved nobody = new Unobserved();
    var deadLetters = new DeadLetterWriter(deadLetterIndex, broker, SECRETS, workers, nobody);
    // The marks end with the process, since no message of a history is to blame for a kill.
    CrashMarks marks = new CrashMarks(ByteBuffer.allocate(0));
    gates = new Gates(pauses, workers);
    var waiting = new WaitSetup(world.limits, gates::isClosed, workers);
    feeds =
        new Feeds(
            broker,
            ledger,
            deadLetters,
            pauses,
            workers,
            marks,
            DeliveryListener.NONE,
            waiting,
            world.random);
    services =
        new CallServices(
            gates,
            pauses,
            new CallRecorder(ledger.calls()),
            ledger.attempts(),
            feeds.ledgerOutage(),
            feeds.replyMemory(),
            workers,
            world.random);
    monitor = new FeedMonitor(feeds, pauses, ledger, nobody, workers);
    applySettings();
    everySecond(this::visitLedger);
    everySecond(feeds::writeMarks);
    everySecond(this::lookForStalls);
  }

  private void everySecond(Runnable task) {
    after(
        SECOND,
        () -> {
          task.run();
          everySecond(task);
        });
  }

  private void visitLedger() {
    try {
      pauses.refresh();
      adoptNewTokens();
      feeds.tick();
    } catch (LedgerException e) {
      // It is tried again in a second, and the trace has the failure.
    }
  }

  private void lookForStalls() {
    monitor.look();
    // The feed says that the broker refuses its moves, and tries again only after a pause.
    if (feeds.all().stream().anyMatch(feed -> feed.overflow().problem(feed.plan()) != null)) {
      world.record(Fault.BROKER_FULL, world.loop.elapsed() - 1_000, number, null);
    }
    if (monitor.anyStalled()) {
      for (AlertCondition found :
          monitor.conditions(world.broker.down || world.ledgerOutage != null, gates.all())) {
        if (found.reason().equals(Problem.STALLED.toString())) {
          world.trace.note(name, "alerts that " + found.feed() + " is stalled: " + found.text());
          world.alerts.add(
              new History.Alert(
                  world.loop.elapsed(), found.feed(), "", found.reason(), 0, found.count()));
        }
      }
    }
  }

  boolean hasOutdatedToken(Step step) {
    return tokens.containsKey(step) && !tokens.get(step).equals(world.tokens.get(step));
  }

  /** Swaps in routes with the world's settings. */
  void applySettings() {
    List<RouteRunner> routes =
        Stream.of(Feed.values())
            .<RouteRunner>map(feed -> new FakeRoute(world, this, services, feed))
            .toList();
    Runnable configureGates = () -> world.settings.config().partners().forEach(gates::configure);
    await(feeds.beginEdit(routes, configureGates, ReceiverThread::new), () -> busy = false);
  }

  void restart() {
    world.trace.note(name, "is told to stop");
    await(
        feeds.beginStop(),
        () -> {
          world.count(Hazard.CLEAN_RESTART);
          exit("stops", false);
        });
  }

  private void await(Handover handover, Runnable then) {
    busy = true;
    if (handover.poll()) {
      then.run();
    } else {
      after(20 * MILLI, () -> await(handover, then));
    }
  }

  /** Has the process killed when it comes to this point, after so many passes. */
  void killAt(Hazard point, int passes) {
    killPoint = point;
    passesBeforeKill = passes;
  }

  void reach(Hazard point) {
    if (point == killPoint && passesBeforeKill-- == 0) {
      kill(point);
    }
  }

  void kill(Hazard how) {
    if (alive) {
      world.count(how);
      world.record(Fault.KILL, world.loop.elapsed(), number, null);
      exit("*** " + how, true);
    }
  }

  private void exit(String how, boolean killed) {
    world.trace.note(name, how);
    alive = false;
    world.broker.subscriptions().stream()
        .filter(it -> it.instance == this)
        .forEach(it -> it.cut(0));
    // A pause that could not be saved is tried again a second later.
    world.onExit.accept(killed || world.loop.nanos() - ledgerFailedAt < 2 * SECOND);
    if (world.restartsProcesses) {
      startAgain();
    }
  }

  void startAgain() {
    start(world, number, world.random.nextLong(100 * MILLI, 2 * SECOND));
  }

  /**
   * An attempt that the ledger could not take is only in memory, and goes with its message. To the
   * checkers that is a kill: it may add one call. See docs/guarantees.md.
   */
  void releasedMessages() {
    if (ledgerFailedAt == world.loop.nanos()) {
      world.trace.note(name, "may forget what the ledger could not take");
      world.record(Fault.KILL, world.loop.elapsed(), number, null);
    }
  }

  boolean isAlive() {
    return alive;
  }

  /** Whether it takes an edit, a stop or an operator's command now. */
  boolean isReady() {
    return alive && !busy;
  }

  /** As it is shown when the broker gives no count. */
  Backlog backlog(Feed feed) {
    var counter = new BacklogCounter(new NoCounts(), false, it -> false, it -> false, workers);
    return new Backlogs(feeds, counter, Runnable::run, workers).count().apply(feed.queue());
  }

  Pauses pauses() {
    return pauses;
  }

  /** Runs a task of this process, unless the process has ended by then. */
  EventLoop.Task after(long nanos, Runnable task) {
    return world.loop.after(nanos, () -> run(task));
  }

  void run(Runnable task) {
    if (!alive) {
      return;
    }
    Instance outer = world.trace.running;
    world.trace.running = this;
    try {
      task.run();
    } catch (LedgerException e) {
      if (alive) {
        throw e;
      }
    } finally {
      world.trace.running = outer;
    }
  }

  /** Waits for the network or a disk, while other tasks run. */
  void block() {
    if (alive) {
      world.loop.block(world.random.nextLong(world.random.nextInt(8) == 0 ? 30 * MILLI : MILLI));
    }
  }

  @Override
  public <T> T read(String what, boolean mayBlock, Supplier<T> query) {
    connect("read " + what, mayBlock);
    T result = query.get();
    if (mayBlock) {
      block();
    }
    return result;
  }

  @Override
  public <T> T write(String what, boolean mayBlock, Supplier<T> change) {
    reach(Hazard.KILL_BEFORE_COMMIT);
    connect(what, mayBlock);
    if (world.ledgerOutage == Hazard.LEDGER_FULL) {
      world.count(Hazard.LEDGER_FULL);
      if (world.random.nextInt(4) > 0) {
        throw failure(what);
      }
      world.count(Hazard.FAILED_WRITE_COMMITTED);
      var unused = change.get();
      throw failure(what + ", which was committed all the same");
    }
    T result = change.get();
    world.trace.note(name, "ledger: " + what);
    reach(Hazard.KILL_AFTER_COMMIT);
    afterCommit.accept(what);
    if (mayBlock) {
      block();
    }
    return result;
  }

  private void connect(String what, boolean mayBlock) {
    if (mayBlock) {
      block();
    }
    if (!alive) {
      throw new LedgerException("The process has ended.");
    }
    if (world.ledgerOutage == Hazard.LEDGER_DOWN) {
      world.count(Hazard.LEDGER_DOWN);
      if (mayBlock && world.random.nextBoolean()) {
        world.loop.block(600 * MILLI); // A timeout.
      }
      throw failure(what);
    }
  }

  private LedgerException failure(String what) {
    world.trace.note(name, "ledger fails: " + what);
    ledgerFailedAt = world.loop.nanos();
    return new LedgerException("Cannot " + what);
  }

  // The next three take the place of partner.CredentialWatch, which reads files.

  String token(Step step) {
    return tokens.get(step);
  }

  void credentialRefused(PartnerConfig partner, Gate.Permit permit, String why, int status) {
    if (!permit.isOutdated()) {
      Step step = Step.valueOf(partner.name().toUpperCase(Locale.ROOT));
      pauses.begin(Pauses.ofPartner(partner.name()), why, status, fingerprint(step));
    }
  }

  private void adoptNewTokens() {
    for (Step step : Step.values()) {
      if (hasOutdatedToken(step)) {
        tokens.put(step, world.tokens.get(step));
        gates.of(Settings.partner(world.settings.config(), step)).credentialChanged();
      }
      Pause pause = pauses.find(Pauses.ofPartner(step.partner()));
      if (pause != null
          && pause.credential() != null
          && !pause.credential().equals(fingerprint(step))) {
        pauses.end(pause.name());
      }
    }
  }

  private String fingerprint(Step step) {
    return Integer.toHexString(tokens.get(step).hashCode());
  }

  /** A message has come, so a receiver that is waiting for one returns. */
  void wake(String queue) {
    receivers.get(queue).wake();
  }

  /** Takes a receiver's steps, as its thread would. */
  private final class ReceiverThread {
    private final Receiver receiver;

    /** Null during a step, and after the last. */
    private EventLoop.Task next;

    private boolean woken;

    ReceiverThread(Receiver receiver) {
      this.receiver = receiver;
      receivers.put(receiver.name(), this);
      receiver.onWake(this::wake);
      next = after(0, this::step);
    }

    private void step() {
      next = null;
      woken = false;
      long wait = receiver.step();
      if (wait != Receiver.DONE) {
        next = after(woken ? 0 : wait, this::step);
      }
    }

    void wake() {
      if (!woken && next != null) {
        next.cancel();
        next = after(0, this::step);
      }
      woken = true;
    }
  }

  /** The index's maintenance and the search for withheld messages are not simulated. */
  private static final class Unobserved implements DeadLetterWriter.Listener, QueueProbe {
    @Override
    public void watch(String deadLetterQueue) {}

    @Override
    public void changed(boolean mayHaveDuplicate) {}

    @Override
    public boolean rebuildHolds(String queue, String deadLetterQueue) {
      return true;
    }

    @Override
    public void holdsEnded(String queue) {}

    @Override
    public Unsent find(String queue, String selector, long cameBefore, Long cameAfter) {
      return null;
    }

    @Override
    public Unsent findAgain(String queue, String selector, Unsent last) {
      return null;
    }

    @Override
    public String advice(int unacknowledged) {
      return "";
    }
  }
}
