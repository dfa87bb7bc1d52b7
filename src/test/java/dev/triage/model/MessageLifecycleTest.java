package dev.triage.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.triage.model.MessageLifecycle.Effect;
import dev.triage.model.MessageLifecycle.Event;
import dev.triage.model.MessageLifecycle.State;
import dev.triage.model.MessageLifecycle.Transition;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageLifecycleTest {
  private static final Set<State> WITHOUT_RUN =
      EnumSet.of(State.QUEUED, State.SETTLED, State.MOVED, State.RELEASED);

  private record Move(State from, Event event, State to, List<Effect> effects) {}

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          delivered at once        | START DUE SUCCEEDED RECORDED ACKNOWLEDGED       | SETTLED    | LOAD RUN_ROUTE COMPLETE ACKNOWLEDGE END_RUN
          rejected                 | START DUE FAILED RECORDED ACKNOWLEDGED          | SETTLED    | LOAD RUN_ROUTE DEAD_LETTER ACKNOWLEDGE END_RUN
          skipped before its route | START FAILED RECORDED ACKNOWLEDGED              | SETTLED    | LOAD DEAD_LETTER ACKNOWLEDGE END_RUN
          dead-lettered before     | START ALREADY_DEAD_LETTERED ACKNOWLEDGED        | SETTLED    | LOAD ACKNOWLEDGE END_RUN
          replay put back          | START REPLAY_BLOCKED RECORDED ACKNOWLEDGED      | SETTLED    | LOAD PUT_BACK ACKNOWLEDGE END_RUN
          retry after a restart    | START RETRY_NOT_DUE DUE                         | RUNNING    | LOAD AWAIT_RETRY RUN_ROUTE
          isolated after crashes   | START CRASH_SUSPECTED CRASH_SUSPECTED DUE       | RUNNING    | LOAD AWAIT_ISOLATION AWAIT_ISOLATION RUN_ROUTE
          paused in a wait         | START DUE STOP INTERRUPTED                      | QUEUED     | LOAD RUN_ROUTE CANCEL_WAITS END_RUN
          paused before its route  | START STOP DUE                                  | QUEUED     | LOAD CANCEL_WAITS END_RUN
          paused in its last call  | START DUE STOP STOP SUCCEEDED                   | COMPLETING | LOAD RUN_ROUTE CANCEL_WAITS COMPLETE
          stuck across an edit     | START DUE STOP STOP_TIMED_OUT                   | QUEUED     | LOAD RUN_ROUTE CANCEL_WAITS END_RUN
          settling across an edit  | START FAILED STOP STOP_TIMED_OUT                | FAILING    | LOAD DEAD_LETTER CANCEL_WAITS
          reply cannot be made     | START DUE SUCCEEDED FAILED                      | FAILING    | LOAD RUN_ROUTE COMPLETE DEAD_LETTER
          crashed, with late news  | START DUE CRASHED CRASHED SUCCEEDED RECOVERED   | QUEUED     | LOAD RUN_ROUTE CANCEL_WAITS RECOVER END_RUN
          acknowledgement fails    | START DUE SUCCEEDED RECORDED INTERRUPTED UNSUBSCRIBED | RELEASED | LOAD RUN_ROUTE COMPLETE ACKNOWLEDGE END_RUN
          """)
  void history(String name, String events, State end, String effects) {
    State state = State.QUEUED;
    List<Effect> all = new ArrayList<>();
    for (String event : events.split(" ", -1)) {
      Transition transition = MessageLifecycle.next(state, Event.valueOf(event));
      state = transition.next();
      all.addAll(transition.effects());
    }
    assertThat(state).isEqualTo(end);
    assertThat(all.stream().map(Effect::name).collect(Collectors.joining(" "))).isEqualTo(effects);
  }

  @ParameterizedTest
  @CsvSource({
    "QUEUED, DUE",
    "RUNNING, START",
    "RUNNING, ACKNOWLEDGED",
    "RUNNING, STOP_TIMED_OUT",
    "FAILING, SUCCEEDED",
    "SETTLED, START",
    "RELEASED, ACKNOWLEDGED"
  })
  void anIllegalMoveIsAnError(State state, Event event) {
    assertThatIllegalStateException()
        .isThrownBy(() -> MessageLifecycle.next(state, event))
        .withMessageContainingAll(state.name(), event.name());
  }

  @Test
  void onlyWhatIsRecordedIsAcknowledged() {
    assertThat(moves().filter(move -> move.effects().contains(Effect.ACKNOWLEDGE)).map(Move::event))
        .containsOnly(Event.RECORDED, Event.ALREADY_DEAD_LETTERED);
    assertThat(moves().filter(move -> move.to() == State.SETTLED).map(Move::event))
        .containsOnly(Event.ACKNOWLEDGED);
  }

  @Test
  void eachRunBeginsAndEndsOnce() {
    assertThat(moves())
        .allSatisfy(
            move -> {
              boolean had = !WITHOUT_RUN.contains(move.from());
              boolean has = !WITHOUT_RUN.contains(move.to());
              assertThat(move.effects().contains(Effect.LOAD)).isEqualTo(!had && has);
              assertThat(move.effects().contains(Effect.END_RUN)).isEqualTo(had && !has);
            });
  }

  @Test
  void aStopAndALostConnectionMayComeAtAnyTime() {
    for (Event event : List.of(Event.STOP, Event.UNSUBSCRIBED)) {
      assertThat(moves().filter(move -> move.event() == event).map(Move::from))
          .containsExactlyElementsOf(
              EnumSet.complementOf(EnumSet.of(State.SETTLED, State.MOVED, State.RELEASED)));
    }
  }

  @Test
  void aRouteDoesNotStartAfterAStop() {
    assertThat(moves().filter(move -> move.effects().contains(Effect.RUN_ROUTE)).map(Move::from))
        .containsOnly(State.LOADING, State.SCHEDULED);
    assertThat(moves().filter(move -> move.event() == Event.STOP).map(Move::to))
        .doesNotContain(State.LOADING, State.SCHEDULED, State.RUNNING);
  }

  private static Stream<Move> moves() {
    return Stream.of(State.values())
        .flatMap(state -> Stream.of(Event.values()).flatMap(event -> move(state, event)));
  }

  private static Stream<Move> move(State state, Event event) {
    try {
      Transition transition = MessageLifecycle.next(state, event);
      return Stream.of(new Move(state, event, transition.next(), transition.effects()));
    } catch (IllegalStateException illegal) {
      return Stream.empty();
    }
  }
}
