package dev.triage.delivery;

import static java.util.Comparator.comparingLong;

import dev.triage.delivery.threads.FeedWorkers;
import dev.triage.delivery.threads.ReceiveThrottle;
import dev.triage.model.MessageLifecycle.Event;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.util.Text;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.LoggingEventBuilder;

/**
 * One try to take a message through its route and settle it, and what that waits for. Split parts
 * share it.
 *
 * <p>Cancelling a run ends its waits and lets no new call start. A call in flight finishes, and if
 * the route then reaches its end, the message is delivered after all. Otherwise the run is
 * <em>cut</em>, and the message stays unacknowledged.
 */
public final class RouteRun {
  /** What all the runs of one feed use. */
  record Services(
      KeyJournal keyJournal,
      SideCalls sideCalls,
      Workers workers,
      FeedWorkers feedWorkers,
      CrashMarks crashMarks,
      DeliveryListener listener) {}

  private static final Logger LOG = LoggerFactory.getLogger(RouteRun.class);

  public final PendingMessage message;
  public final KeyJournal keyJournal;
  public final SideCalls sideCalls;
  public final FeedWorkers workers;
  public final Activity activity = new Activity();
  final RouteRunner runner;

  // What the run has found, for the effect of its next event.
  volatile boolean alreadyDeadLettered;
  volatile @Nullable String blockedBy;
  volatile Runnable answer = () -> {};
  volatile List<StepFailure> failures = List.of();
  volatile @Nullable Throwable crash;

  private final Services services;
  private final Runnable onMoved;
  private final BiConsumer<RouteRun, Event> events;
  private final AtomicBoolean moved = new AtomicBoolean();
  private final AtomicInteger awaitingThreads = new AtomicInteger();
  private final Set<Wait> waits = new LinkedHashSet<>(2);
  private volatile DeliveryListener.Run listener = DeliveryListener.Run.NONE;
  private volatile boolean inRoute;
  private volatile boolean cancelled;
  private volatile boolean cut;
  private volatile boolean ended;

  RouteRun(
      PendingMessage message,
      RouteRunner runner,
      Services services,
      ReceiveThrottle throttle,
      BiConsumer<RouteRun, Event> events) {
    this.message = message;
    this.runner = runner;
    this.services = services;
    this.keyJournal = services.keyJournal;
    this.sideCalls = services.sideCalls;
    this.workers = services.feedWorkers;
    this.events = events;
    this.onMoved = throttle.queued();
    if (message.waiting.isCopy()) {
      moved(); // The throttle is for the feed's own queue.
    }
  }

  public FeedPlan plan() {
    return runner.plan();
  }

  void report(Event event) {
    events.accept(this, event);
  }

  /**
   * The route has reached its end.
   *
   * @param answer sends the result to the requester; may throw UnprocessableMessageException
   */
  public void succeeded(Runnable answer) {
    this.answer = answer;
    report(Event.SUCCEEDED);
  }

  /** The message is to be dead-lettered for these failures, of which there is at least one. */
  public void failed(List<StepFailure> failures) {
    this.failures = failures;
    report(Event.FAILED);
  }

  public void failed(UnprocessableMessageException e) {
    failed(List.of(StepFailure.of(StepLocation.NONE, e.reason, plan().secrets().mask(e.why()))));
  }

  /** The run ends early, and the message stays unacknowledged. */
  public void interrupted() {
    report(Event.INTERRUPTED);
  }

  /** Ends the run after an exception that nothing expected. Only the first counts. */
  public void crashed(Throwable thrown) {
    if (crash == null) {
      crash = thrown;
      if (ended) {
        log(LOG.atError()).setCause(thrown).log("A route failed after its run had ended.");
      }
      report(Event.CRASHED);
    }
  }

  /** Names the feed and the message on a log line. */
  public LoggingEventBuilder log(LoggingEventBuilder line) {
    return Text.about(plan().name(), message.origin.correlationId(), line);
  }

  /** The run is no longer merely waiting for its first turn. */
  public void moved() {
    if (!moved.getAndSet(true)) {
      onMoved.run();
    }
  }

  /** On a worker, so the run may have ended already. */
  synchronized void begin() {
    if (!ended) {
      listener = services.listener.runBegan(plan(), message.origin, message.keys);
    }
  }

  public DeliveryListener.Run listener() {
    return listener;
  }

  /** Its events no longer count, though one of its calls may still be in flight. */
  void end() {
    moved();
    synchronized (this) {
      ended = true;
    }
    listener.ended();
  }

  boolean hasEnded() {
    return ended;
  }

  /** Runs a part of the work. Camel lets an Error pass without ever completing the exchange. */
  public void now(Runnable work) {
    try (CrashMarks.Scope unused = working()) {
      work.run();
    } catch (RuntimeException | Error e) {
      crashed(e);
      throw e; // The thread ends, and with it what Camel had queued on it.
    }
  }

  void startRoute() {
    inRoute = true;
    try (CrashMarks.Scope unused = working()) {
      runner.run(this);
    }
  }

  /**
   * This thread works on the run's message until the scope is closed. Nothing counts before the
   * route starts, or a suspect that only waits for its turn could be blamed for the next crash.
   */
  public CrashMarks.Scope working() {
    return inRoute ? services.crashMarks.working(message.origin.id()) : () -> {};
  }

  public void later(Runnable work) {
    execute(queued(work));
  }

  /** Goes on after {@link FeedWorkers#executeAdmitted}: on this thread, if the feed may keep it. */
  public void resume(Runnable work) {
    if (workers.isOverLimit() && awaitingThreads.get() == 0) {
      workers.executeFirst(queued(work));
    } else {
      work.run();
    }
  }

  /**
   * Runs code that blocks until a part of this run has ended, as a bean's own send does. All the
   * feed's threads may be doing that, so meanwhile the run's work does not queue for one.
   */
  public void awaitPart(Runnable blocking) {
    awaitingThreads.incrementAndGet();
    try {
      blocking.run();
    } finally {
      awaitingThreads.decrementAndGet();
    }
  }

  private void execute(Runnable task) {
    if (awaitingThreads.get() > 0) {
      workers.executeAdmitted(task);
    } else {
      workers.execute(task);
    }
  }

  private Runnable queued(Runnable work) {
    activity.queued(1);
    return () -> {
      activity.queued(-1);
      now(work);
    };
  }

  /** Begins a wait. If the run is cancelled before the wait ends, {@code onCancel} runs. */
  public Wait waitFor(String what, @Nullable Long until, Runnable onCancel) {
    return begin(new Wait(what, until, null, onCancel));
  }

  public Wait waitAtGate(String partner, Runnable onCancel) {
    return begin(new Wait("its turn at a gate", null, partner, onCancel));
  }

  private Wait begin(Wait wait) {
    synchronized (this) {
      waits.add(wait);
    }
    if (cancelled) {
      wait.cancel();
    }
    return wait;
  }

  public void sleepUntil(long time, String what, Runnable then, Runnable onCancel) {
    moved();
    Wait wait = waitFor(what, time, onCancel);
    Runnable wake =
        () -> {
          if (wait.end()) {
            now(then);
          }
        };
    long delay = time - services.workers.millis();
    wait.undoBy(services.workers.schedule(delay, () -> execute(wake)));
  }

  void cancel() {
    cancelled = true;
    List<Wait> all;
    synchronized (this) {
      all = List.copyOf(waits);
    }
    all.forEach(Wait::cancel);
  }

  /** Whether no new call may start. */
  public boolean mustStop() {
    return cancelled || cut || !message.subscription.isAlive();
  }

  public boolean isCut() {
    return cut;
  }

  /** A step has stopped where it stood, and every other of the run stops at its next step. */
  public void cut() {
    cut = true;
    cancel();
  }

  public synchronized @Nullable Wait firstWait() {
    return waits.isEmpty()
        ? null
        : Collections.min(waits, comparingLong(it -> it.until == null ? 0 : it.until));
  }

  /** A wait that ends once: by what it waits for, or by being cancelled. */
  public final class Wait {
    public final String what;
    public final @Nullable Long until;

    /** The partner at whose gate it waits, if it does. */
    public final @Nullable String gate;

    private final Runnable onCancel;
    private @Nullable Runnable undo;
    private boolean wasCancelled;

    private Wait(String what, @Nullable Long until, @Nullable String gate, Runnable onCancel) {
      this.what = what;
      this.until = until;
      this.gate = gate;
      this.onCancel = onCancel;
    }

    /** True for the one caller that ends it, which must then carry the run on. */
    public boolean end() {
      synchronized (RouteRun.this) {
        return waits.remove(this);
      }
    }

    /** Says how to withdraw the timer or ticket, should the wait be cancelled. */
    public void undoBy(Runnable withdraw) {
      synchronized (this) {
        if (!wasCancelled) {
          undo = withdraw;
          return;
        }
      }
      withdraw.run();
    }

    private void cancel() {
      if (!end()) {
        return;
      }
      Runnable withdraw;
      synchronized (this) {
        wasCancelled = true;
        withdraw = undo;
      }
      if (withdraw != null) {
        withdraw.run();
      }
      later(onCancel);
    }
  }
}
