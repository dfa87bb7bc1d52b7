package dev.triage.deadletter.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayWindowTest {
  private static final long MILLI = 1_000_000;

  private record Call(long sentAt, long endsAt) {}

  @ParameterizedTest
  @CsvSource({"10, 32", "500, 8", "2000, 200", "5000, 64"})
  void theFeedIsKeptBusyWithAboutASecondOfWorkQueued(int callMillis, int concurrency) {
    ReplayTracker.Window window = new ReplayTracker.Window();
    Deque<Long> queued = new ArrayDeque<>();
    Deque<Call> calls = new ArrayDeque<>();
    int perSecond = concurrency * 1_000 / callMillis;

    for (long now = 0; now < 90_000 * MILLI; now += 10 * MILLI) {
      while (!calls.isEmpty() && calls.peek().endsAt() <= now) {
        window.settled(calls.poll().sentAt(), now);
      }
      while (queued.size() + calls.size() < window.size(now)) {
        queued.add(now);
      }
      while (!queued.isEmpty() && calls.size() < concurrency) {
        calls.add(new Call(queued.poll(), now + callMillis * MILLI));
      }

      if (now > 60_000 * MILLI) {
        assertThat(calls.size()).isEqualTo(concurrency);
        assertThat(queued.size()).isLessThanOrEqualTo(20 + perSecond + concurrency);
      }
    }
  }
}
