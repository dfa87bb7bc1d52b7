package dev.triage.delivery;

import dev.triage.camel.MessageReader;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.policy.Reason;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sets aside a message that keeps ending the process. Its neighbours were at work in the same
 * crashes, so the suspects first run one at a time: the innocent then get through.
 */
final class CrashGuard {
  private static final int ISOLATED_AFTER = 2;
  private static final int SET_ASIDE_AFTER = 3;

  private static final String WHY =
      "The process crashed or ran out of memory %d times while it worked on this message, so the"
          + " message was set aside. Give Triage more heap, or fix the route or the message, before"
          + " you replay it.";

  final CrashMarks marks;
  private @Nullable RouteRun isolated;

  CrashGuard(CrashMarks marks) {
    this.marks = marks;
  }

  /** Reads a message's keys, unless that is what crashes: it has crashed once more than it may. */
  MessageReader.Keys keysOf(PendingMessage held, Supplier<MessageReader.Keys> read) {
    String id = held.origin.id();
    if (marks.crashesOf(id) > SET_ASIDE_AFTER) {
      return MessageReader.Keys.NONE;
    }
    try (CrashMarks.Scope unused = marks.working(id)) {
      return read.get();
    } catch (OutOfMemoryError e) {
      marks.countCrash(id);
      throw e;
    }
  }

  /** How the message ends without running; null if it may run. */
  @Nullable StepFailure endingOf(PendingMessage held) {
    int crashes = marks.crashesOf(held.origin.id());
    return crashes < SET_ASIDE_AFTER
        ? null
        : StepFailure.of(StepLocation.INTAKE, Reason.CRASHED, WHY.formatted(crashes));
  }

  /** False while the run is a suspect and another is at work. One that waits gives up its turn. */
  boolean mayStart(RouteRun run) {
    if (marks.crashesOf(run.held.origin.id()) < ISOLATED_AFTER) {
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
