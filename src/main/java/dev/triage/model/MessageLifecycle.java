package dev.triage.model;

import static dev.triage.model.MessageLifecycle.Effect.ACKNOWLEDGE;
import static dev.triage.model.MessageLifecycle.Effect.AWAIT_ISOLATION;
import static dev.triage.model.MessageLifecycle.Effect.AWAIT_RETRY;
import static dev.triage.model.MessageLifecycle.Effect.CANCEL_WAITS;
import static dev.triage.model.MessageLifecycle.Effect.COMPLETE;
import static dev.triage.model.MessageLifecycle.Effect.DEAD_LETTER;
import static dev.triage.model.MessageLifecycle.Effect.END_RUN;
import static dev.triage.model.MessageLifecycle.Effect.LOAD;
import static dev.triage.model.MessageLifecycle.Effect.PUT_BACK;
import static dev.triage.model.MessageLifecycle.Effect.RECOVER;
import static dev.triage.model.MessageLifecycle.Effect.RUN_ROUTE;
import static dev.triage.model.MessageLifecycle.Event.ACKNOWLEDGED;
import static dev.triage.model.MessageLifecycle.Event.ALREADY_DEAD_LETTERED;
import static dev.triage.model.MessageLifecycle.Event.CRASHED;
import static dev.triage.model.MessageLifecycle.Event.CRASH_SUSPECTED;
import static dev.triage.model.MessageLifecycle.Event.DUE;
import static dev.triage.model.MessageLifecycle.Event.FAILED;
import static dev.triage.model.MessageLifecycle.Event.INTERRUPTED;
import static dev.triage.model.MessageLifecycle.Event.MOVE;
import static dev.triage.model.MessageLifecycle.Event.RECORDED;
import static dev.triage.model.MessageLifecycle.Event.RECOVERED;
import static dev.triage.model.MessageLifecycle.Event.REPLAY_BLOCKED;
import static dev.triage.model.MessageLifecycle.Event.RETRY_NOT_DUE;
import static dev.triage.model.MessageLifecycle.Event.START;
import static dev.triage.model.MessageLifecycle.Event.STOP;
import static dev.triage.model.MessageLifecycle.Event.STOP_TIMED_OUT;
import static dev.triage.model.MessageLifecycle.Event.SUCCEEDED;
import static dev.triage.model.MessageLifecycle.Event.UNSUBSCRIBED;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The state machine of a message, from its receipt until it is settled.
 *
 * <p>A <em>run</em> lasts from {@link Event#START} to {@link Effect#END_RUN}, and a message may
 * need several. Waits for a retry, a gate or the ledger do not change the state, because a split
 * has several at once. Nor does a stall: it is a state that lasts too long.
 */
public final class MessageLifecycle {
  public enum State {
    /** It has no run. It waits for its key's turn, or for its feed to continue. */
    QUEUED,
    /** Its history is being read from the ledger. */
    LOADING,
    /** It waits for a time before its route starts. */
    SCHEDULED,
    RUNNING,
    /** No new call may start. A call in flight finishes, and may still deliver the message. */
    STOPPING,
    /** The route has succeeded. The requester is answered, and the delivery is recorded. */
    COMPLETING,
    /** It is being written to the dead-letter queue. */
    FAILING,
    /** Its run has crashed. It waits a moment, so that a repeated crash cannot spin. */
    RECOVERING,
    ACKNOWLEDGING,
    /** It has left its queue. */
    SETTLED,
    /** A copy of it is on a wait queue, and will be received as the same message. */
    MOVED,

    /** The broker has it back, and will redeliver it. */
    RELEASED
  }

  public enum Event {
    /** It is first of its key, or is only to be dead-lettered. */
    START,
    /** An earlier receipt dead-lettered it, and the acknowledgement was lost. */
    ALREADY_DEAD_LETTERED,
    /** It is a replay, and delivering it would supersede an earlier dead letter of its key. */
    REPLAY_BLOCKED,
    RETRY_NOT_DUE,
    /** It may have crashed the process, and another such message is running. */
    CRASH_SUSPECTED,
    DUE,
    SUCCEEDED,
    /** A step failed for good, or it is skipped, expired, superseded, unreadable or set aside. */
    FAILED,
    /** The delivery or the dead letter is safely stored. */
    RECORDED,
    ACKNOWLEDGED,
    /** A pause, an edit, a skip, a move, a shutdown or a lost connection. It spends no attempt. */
    STOP,
    /** The run has ended early, because of a stop or a lost connection. */
    INTERRUPTED,
    /** The run's version of the routes is about to be shut down. */
    STOP_TIMED_OUT,
    /** An exception that nothing expected, or an OutOfMemoryError. */
    CRASHED,
    RECOVERED,

    /** It faces a long wait, and leaves memory. */
    MOVE,
    UNSUBSCRIBED
  }

  public enum Effect {
    /** Begin a run, on a worker: read the history, and check a replay's order. */
    LOAD,
    AWAIT_RETRY,
    AWAIT_ISOLATION,
    RUN_ROUTE,
    CANCEL_WAITS,
    COMPLETE,
    DEAD_LETTER,
    /** Return a replay to the dead-letter queue, with the reason that it had. */
    PUT_BACK,
    ACKNOWLEDGE,
    /** Log the crash, decide what the next run does, and set a timer. */
    RECOVER,
    /** Free what the run holds. Its later events are ignored. */
    END_RUN
  }

  public record Transition(State next, List<Effect> effects) {}

  private static final Map<State, Map<Event, Transition>> TABLE = new EnumMap<>(State.class);

  static {
    in(State.QUEUED)
        .on(START, State.LOADING, LOAD)
        .on(MOVE, State.MOVED)
        .on(UNSUBSCRIBED, State.RELEASED)
        .ignore(STOP, STOP_TIMED_OUT);
    inRun(State.LOADING)
        .on(ALREADY_DEAD_LETTERED, State.ACKNOWLEDGING, ACKNOWLEDGE)
        .on(REPLAY_BLOCKED, State.FAILING, PUT_BACK)
        .on(RETRY_NOT_DUE, State.SCHEDULED, AWAIT_RETRY)
        .on(CRASH_SUSPECTED, State.SCHEDULED, AWAIT_ISOLATION)
        .on(DUE, State.RUNNING, RUN_ROUTE)
        .on(FAILED, State.FAILING, DEAD_LETTER)
        .on(STOP, State.STOPPING, CANCEL_WAITS);
    inRun(State.SCHEDULED)
        .on(CRASH_SUSPECTED, State.SCHEDULED, AWAIT_ISOLATION)
        .on(DUE, State.RUNNING, RUN_ROUTE)
        .on(FAILED, State.FAILING, DEAD_LETTER)
        .on(STOP, State.STOPPING, CANCEL_WAITS);
    inRun(State.RUNNING)
        .on(SUCCEEDED, State.COMPLETING, COMPLETE)
        .on(FAILED, State.FAILING, DEAD_LETTER)
        .on(STOP, State.STOPPING, CANCEL_WAITS);
    inRun(State.STOPPING)
        .on(ALREADY_DEAD_LETTERED, State.ACKNOWLEDGING, ACKNOWLEDGE)
        .on(REPLAY_BLOCKED, State.QUEUED, END_RUN)
        .on(RETRY_NOT_DUE, State.QUEUED, END_RUN)
        .on(CRASH_SUSPECTED, State.QUEUED, END_RUN)
        .on(DUE, State.QUEUED, END_RUN)
        .on(SUCCEEDED, State.COMPLETING, COMPLETE)
        .on(FAILED, State.FAILING, DEAD_LETTER)
        .on(STOP_TIMED_OUT, State.QUEUED, END_RUN)
        .ignore(STOP);
    inRun(State.COMPLETING)
        .on(RECORDED, State.ACKNOWLEDGING, ACKNOWLEDGE)
        .on(FAILED, State.FAILING, DEAD_LETTER)
        .on(STOP, State.COMPLETING, CANCEL_WAITS)
        .ignore(STOP_TIMED_OUT);
    inRun(State.FAILING)
        .on(RECORDED, State.ACKNOWLEDGING, ACKNOWLEDGE)
        .on(STOP, State.FAILING, CANCEL_WAITS)
        .ignore(STOP_TIMED_OUT);
    inRun(State.ACKNOWLEDGING)
        .on(ACKNOWLEDGED, State.SETTLED, END_RUN)
        .ignore(STOP, STOP_TIMED_OUT);
    // Other threads of the run that crashed may still report anything.
    in(State.RECOVERING)
        .on(RECOVERED, State.QUEUED, END_RUN)
        .on(ACKNOWLEDGED, State.SETTLED, END_RUN)
        .on(UNSUBSCRIBED, State.RELEASED, END_RUN)
        .ignore(ALREADY_DEAD_LETTERED, REPLAY_BLOCKED, RETRY_NOT_DUE, CRASH_SUSPECTED, DUE)
        .ignore(SUCCEEDED, FAILED, RECORDED, STOP, INTERRUPTED, STOP_TIMED_OUT, CRASHED);
    in(State.SETTLED);
    in(State.MOVED);
    in(State.RELEASED);
  }

  /** What may happen at any point of a run. */
  private static Rows inRun(State state) {
    return in(state)
        .on(INTERRUPTED, State.QUEUED, END_RUN)
        .on(CRASHED, State.RECOVERING, CANCEL_WAITS, RECOVER)
        .on(UNSUBSCRIBED, State.RELEASED, END_RUN);
  }

  private MessageLifecycle() {}

  /** Throws IllegalStateException for a move that the table does not have. */
  public static Transition next(State state, Event event) {
    Transition transition = Objects.requireNonNull(TABLE.get(state)).get(event);
    if (transition == null) {
      throw new IllegalStateException("A message that is " + state + " cannot take " + event);
    }
    return transition;
  }

  private static Rows in(State state) {
    return new Rows(state, TABLE.computeIfAbsent(state, it -> new EnumMap<>(Event.class)));
  }

  private record Rows(State state, Map<Event, Transition> byEvent) {
    Rows on(Event event, State next, Effect... effects) {
      byEvent.put(event, new Transition(next, List.of(effects)));
      return this;
    }

    Rows ignore(Event... events) {
      List.of(events).forEach(event -> on(event, state));
      return this;
    }
  }
}
