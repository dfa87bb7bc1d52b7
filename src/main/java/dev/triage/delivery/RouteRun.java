package dev.triage.delivery;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One pass of a held message through its route: what it waits for. Split parts share it.
 *
 * <p>Abandoning a run ends its waits and lets no new call start. A call in flight finishes, and if
 * the route then reaches its end, the message is delivered after all. Otherwise the run is
 * <em>cut</em>, and the message stays held.
 */
public final class RouteRun {
  public final PendingMessage held;
  public final KeyJournal keyJournal;
  public final Activity activity = new Activity();
  public final SideCalls sideCalls;

  private final Engine engine;
  private final ReceiveThrottle pace;
  private final AtomicBoolean moved = new AtomicBoolean();
  private final Consumer<Throwable> onCrash;
  private final Set<Wait> waits = new HashSet<>(2);
  private volatile boolean abandoned;
  private volatile boolean cut;
  private volatile boolean ended;

  RouteRun(Engine engine, PendingMessage held, Dispatcher holding, Consumer<Throwable> onCrash) {
    this.engine = engine;
    this.held = held;
    this.keyJournal = holding.keyJournal;
    this.sideCalls = holding.sideCalls;
    this.pace = holding.pace;
    this.onCrash = onCrash;
    pace.queued();
  }

  /** The run is no longer merely waiting for its first turn. */
  public void moved() {
    if (!moved.getAndSet(true)) {
      pace.moved();
    }
  }

  /** Its delivery is over, though a call that it has disowned may still be in flight. */
  void end() {
    moved();
    ended = true;
    engine.replyMemory().release(this);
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

  /** This thread works on the run's message until the scope is closed. */
  public CrashMarks.Scope working() {
    return engine.crashGuard().marks.working(held.origin.id());
  }

  /** As {@link #now}, in a callback of Camel's, which would log an exception and drop it. */
  void guarded(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException | Error e) {
      crashed(e);
    }
  }

  /** Ends the run after an exception that nothing expected. */
  public void crashed(Throwable thrown) {
    onCrash.accept(thrown);
  }

  public void later(Runnable work) {
    activity.queued(1);
    engine
        .workers()
        .execute(
            () -> {
              activity.queued(-1);
              now(work);
            });
  }

  /** Begins a wait. If the run is abandoned before the wait ends, {@code onAbandon} runs. */
  public Wait waitFor(String what, @Nullable Long until, Runnable onAbandon) {
    return begin(new Wait(what, until, null, onAbandon));
  }

  public Wait waitAtGate(String partner, Runnable onAbandon) {
    return begin(new Wait("its turn at a gate", null, partner, onAbandon));
  }

  private Wait begin(Wait wait) {
    synchronized (this) {
      waits.add(wait);
    }
    if (abandoned) {
      wait.abandon();
    }
    return wait;
  }

  public void sleepUntil(long time, String what, Runnable then, Runnable onAbandon) {
    moved();
    Wait wait = waitFor(what, time, onAbandon);
    Future<?> timer =
        engine
            .workers()
            .afterMillis(
                time - System.currentTimeMillis(),
                () -> {
                  if (wait.end()) {
                    now(then);
                  }
                });
    wait.undoBy(() -> timer.cancel(false));
  }

  void abandon() {
    abandoned = true;
    List<Wait> all;
    synchronized (this) {
      all = List.copyOf(waits);
    }
    all.forEach(Wait::abandon);
  }

  /** Whether no new call may start. */
  public boolean mustStop() {
    return abandoned || cut || !held.link.isSound();
  }

  public boolean isCut() {
    return cut;
  }

  /** A step has stopped where it stood, and every other of the run stops at its next step. */
  public void cut() {
    cut = true;
    abandon();
  }

  public synchronized @Nullable Wait firstWait() {
    return waits.stream().min(Wait::compareEnds).orElse(null);
  }

  /** A wait that ends once: by what it waits for, or by being abandoned. */
  public final class Wait {
    public final String what;
    public final @Nullable Long until;

    /** The partner at whose gate it waits, if it does. */
    public final @Nullable String gate;

    private final Runnable onAbandon;
    private @Nullable Runnable undo;
    private boolean wasAbandoned;

    private Wait(String what, @Nullable Long until, @Nullable String gate, Runnable onAbandon) {
      this.what = what;
      this.until = until;
      this.gate = gate;
      this.onAbandon = onAbandon;
    }

    /** True for the one caller that ends it, which must then carry the run on. */
    public boolean end() {
      synchronized (RouteRun.this) {
        return waits.remove(this);
      }
    }

    /** Says how to withdraw the timer or ticket, should the wait be abandoned. */
    public void undoBy(Runnable withdraw) {
      synchronized (this) {
        if (!wasAbandoned) {
          undo = withdraw;
          return;
        }
      }
      withdraw.run();
    }

    private void abandon() {
      if (!end()) {
        return;
      }
      Runnable withdraw;
      synchronized (this) {
        wasAbandoned = true;
        withdraw = undo;
      }
      if (withdraw != null) {
        withdraw.run();
      }
      later(onAbandon);
    }

    private int compareEnds(Wait other) {
      return Long.compare(until == null ? 0 : until, other.until == null ? 0 : other.until);
    }
  }
}
