package dev.triage.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.SuppliedClock;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class CrashGuardTest {
  @Test
  void aMessageThatWasInOneCrashWaitsUntilTheNewProcessIsWarm() {
    ByteBuffer file = ByteBuffer.allocate(CrashMarks.SIZE);
    CrashMarks afterKill;
    try (CrashMarks.Scope unused = new CrashMarks(file).working("wasatwork000")) {
      afterKill = new CrashMarks(ByteBuffer.wrap(file.array().clone()));
    }
    AtomicLong millis = new AtomicLong();
    CrashGuard guard = new CrashGuard(afterKill, new SuppliedClock(millis::get));

    assertThat(guard.awaitsWarmUp("bystander000")).isFalse();
    millis.set(4_999);
    assertThat(guard.awaitsWarmUp("wasatwork000")).isTrue();
    millis.set(5_000);
    assertThat(guard.awaitsWarmUp("wasatwork000")).isFalse();
  }
}
