package dev.triage.delivery;

import dev.triage.model.MessageKeys;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.policy.Reason;
import dev.triage.util.Clock;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sets aside a message that keeps ending the process. Other messages were running in the same
 * crashes, so the suspects first run one at a time, which lets the others through.
 */
final class CrashGuard {
  private static final int ISOLATED_AFTER = 2;
  private static final int SET_ASIDE_AFTER = 3;

  private static final String WHY =
      "The process crashed or ran out of memory %d times while it worked on this message, so the"
          + " message was set aside. Give Triage more heap, or fix the route or the message, before"
          + " you replay it.";

  /**
   * A new process is slow, and works on its first messages for a long time. The same ones would be
   * blamed for each of several quick kills, so one that has been in a crash does not run then.
   */
  private static final long WARM_UP = TimeUnit.SECONDS.toNanos(5);

  private final CrashMarks marks;
  private final Clock clock;
  private final long started;
  private @Nullable RouteRun isolated;

  CrashGuard(CrashMarks marks, Clock clock) {
    this.clock = clock;
    this.started = clock.nanos();
    this.marks = marks;
  }

  /** Reads a message's keys, unless that is what crashes: it has crashed once more than it may. */
  MessageKeys keysOf(PendingMessage message, Supplier<MessageKeys> read) {
    String id = message.origin.id();
    if (marks.crashesOf(id) > SET_ASIDE_AFTER) {
      return MessageKeys.NONE;
    }
    try (CrashMarks.Scope unused = marks.working(id)) {
      return read.get();
    } catch (OutOfMemoryError e) {
      marks.countCrash(id);
      throw e;
    }
  }

  void countCrash(PendingMessage message) {
    marks.countCrash(message.origin.id());
  }

  /** How the message ends without running; null if it may run. */
  @Nullable StepFailure verdictOn(PendingMessage message) {
    int crashes = marks.crashesOf(message.origin.id());
    return crashes < SET_ASIDE_AFTER
        ? null
        : StepFailure.of(StepLocation.NONE, Reason.CRASHED, WHY.formatted(crashes));
  }

  boolean awaitsWarmUp(String id) {
    return marks.crashesOf(id) > 0 && clock.nanos() - started < WARM_UP;
  }

  /** False while the run is a suspect and another is at work. One that waits gives up its turn. */
  boolean mayStart(RouteRun run) {
    String id = run.message.origin.id();
    if (awaitsWarmUp(id)) {
      return false;
    } else if (marks.crashesOf(id) < ISOLATED_AFTER) {
      return true;
    }
    synchronized (this) {
      if (isolated != null && !isolated.hasEnded() && isolated.firstWait() == null) {
        return false;
      }
      isolated = run;
      return true;
    }
  }
}
