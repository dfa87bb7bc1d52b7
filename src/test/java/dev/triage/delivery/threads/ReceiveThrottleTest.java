package dev.triage.delivery.threads;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.Test;

class ReceiveThrottleTest {
  private final ReceiveThrottle throttle = new ReceiveThrottle(() -> {});
  private final Deque<Runnable> waiting = new ArrayDeque<>();
  private long now;

  /** Returns how long the receiver had to pause. */
  private long receive(int messages, boolean moveAtOnce) {
    long start = now;
    for (int i = 0; i < messages; i++) {
      for (long pause; (pause = throttle.pauseNanos(now)) > 0; ) {
        now += pause;
      }
      Runnable moved = throttle.queued();
      if (moveAtOnce) {
        moved.run();
      } else {
        waiting.add(moved);
      }
    }
    return now - start;
  }

  @Test
  void messagesThatWaitForABusyPartnerSlowTheReceiver() {
    assertThat(receive(1_000, false)).isPositive();
  }

  @Test
  void theBacklogOfAStallIsNotKeptUpOnceThePartnerIsFastAgain() {
    receive(5_000, false);
    for (int i = 0; i < 20_000; i++) {
      now += 100_000;
      waiting.remove().run();
      while (throttle.pauseNanos(now) == 0) {
        waiting.add(throttle.queued());
      }
    }
    assertThat(waiting).hasSizeLessThan(300);
  }

  @Test
  void messagesThatGatherSlowlyAtAHangingPartnerDoNotSlowTheReceiver() {
    for (int i = 0; i < 5_000; i++) {
      now += 2_000_000;
      assertThat(receive(1, i % 5 != 0)).isZero();
    }
  }

  @Test
  void messagesThatHaveLongWaitedForASlowPartnerDoNotSlowThoseForAnother() {
    receive(1_000, false);
    receive(200, true);

    assertThat(receive(10_000, true)).isZero();
  }
}
