package dev.triage.partner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.util.Clock;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class CallTimeoutsTest {
  @Test
  void anErrorInCancellingOneCallLeavesTheOthersTheirTimeouts() throws Exception {
    CountDownLatch failed = new CountDownLatch(1);
    CountDownLatch cancelled = new CountDownLatch(1);
    try (CallTimeouts deadlines = new CallTimeouts(Clock.system())) {
      deadlines.watch(
          () -> {
            failed.countDown();
            throw new NoClassDefFoundError("Missing");
          },
          Duration.ZERO);
      failed.await();
      deadlines.watch(
          () -> {
            cancelled.countDown();
            return true;
          },
          Duration.ofMillis(50));

      assertThat(cancelled.await(60, TimeUnit.SECONDS)).isTrue();
    }
  }
}
