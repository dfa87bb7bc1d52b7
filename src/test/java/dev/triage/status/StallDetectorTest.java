package dev.triage.status;

import static dev.triage.status.StallDetector.State.DUE;
import static dev.triage.status.StallDetector.State.IN_STEP;
import static dev.triage.status.StallDetector.State.QUEUED;
import static dev.triage.status.StallDetector.State.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.status.StallDetector.Stalled;
import dev.triage.status.StallDetector.State;
import dev.triage.status.StallDetector.Work;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StallDetectorTest {
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private final StallDetector detector = new StallDetector();
  private long nanos = -5_000_000_000L;
  private boolean threadsMove;

  @ParameterizedTest
  @EnumSource(names = {"DUE", "IN_STEP", "QUEUED"})
  void workThatStandsStillIsStalledAtTheLimitAndNoSooner(State state) {
    assertThat(watch(30, work("a", state, 0))).isEmpty();
    assertThat(watch(1, work("a", state, 0))).containsExactly("a");
  }

  @Test
  void aNamedWaitMayLastAnyTimeAndTheLimitBeginsAgainAfterIt() {
    watch(29, work("a", IN_STEP, 0));
    assertThat(watch(86_400, work("a", WAITING, 0))).isEmpty();
    assertThat(watch(30, work("a", IN_STEP, 0))).isEmpty();
  }

  @Test
  void slowWorkThatKeepsMovingIsNotStalled() {
    for (int step = 0; step < 100; step++) {
      assertThat(watch(29, work("a", IN_STEP, step))).isEmpty();
    }
  }

  @Test
  void aCallHasItsTimeoutAndThenTheLimit() {
    Work call = new Work("a", IN_STEP, 0, Duration.ofMinutes(5));
    assertThat(watch(330, call)).isEmpty();
    assertThat(watch(1, call)).containsExactly("a");
  }

  @Test
  void oneStuckMessageIsFoundAmongOthersThatFlow() {
    threadsMove = true;
    for (int i = 0; i < 30; i++) {
      watch(1, work("other " + i, IN_STEP, 0), work("stuck", IN_STEP, 3));
    }
    assertThat(watch(1, work("last", IN_STEP, 0), work("stuck", IN_STEP, 3)))
        .containsExactly("stuck");
  }

  @Test
  void aStallEndsWithProgressOrWithItsWork() {
    assertThat(watch(31, work("a", DUE, 0), work("b", DUE, 0))).containsExactly("a", "b");
    assertThat(watch(1, work("a", DUE, 1))).isEmpty();
    assertThat(watch(1, work("b", DUE, 0))).isEmpty();
  }

  @Test
  void waitingForAThreadIsAReasonWhileThreadsGetThroughTheirTasks() {
    threadsMove = true;
    assertThat(watch(3_600, work("a", QUEUED, 0))).isEmpty();
    threadsMove = false;
    assertThat(watch(30, work("a", QUEUED, 0))).isEmpty();
    assertThat(watch(1, work("a", QUEUED, 0))).containsExactly("a");
  }

  @Test
  void waitingForAThreadIsAReasonWhileTheFeedsOwnStepsMayHoldThem() {
    Work[] all = {work("queued", QUEUED, 0), new Work("slow", IN_STEP, 0, Duration.ofHours(1))};
    assertThat(watch(3_630, all)).isEmpty();
    assertThat(watch(1, all)).containsExactly("slow");
    assertThat(watch(30, all)).containsExactly("slow", "queued");
  }

  @Test
  void aFreezeOfTheWholeProcessIsNoStall() {
    watch(5, work("a", IN_STEP, 0));
    nanos += Duration.ofHours(1).toNanos();
    assertThat(watch(1, work("a", IN_STEP, 0))).isEmpty();
  }

  private static Work work(String name, State state, long progress) {
    return new Work(name, state, progress, Duration.ZERO);
  }

  /** Looks so many times, a second apart, and returns what the last look found. */
  private List<Object> watch(int looks, Work... all) {
    List<Stalled> found = List.of();
    for (int i = 0; i < looks; i++) {
      nanos += 1_000_000_000L;
      found = detector.look(nanos, List.of(all), threadsMove, LIMIT);
    }
    return found.stream().map(stalled -> stalled.work().subject()).toList();
  }
}
