package dev.triage.delivery.waiting;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ArrivalTimesTest {
  private static final long START = 1_800_000_000_000L;

  private final ArrivalTimes times = new ArrivalTimes();

  @Test
  void anOldMessageThatIsMovedLastCountsUntilItIsRead() {
    times.add(1, START + 60_000);
    times.add(2, START);
    times.add(3, START + 30_000);

    assertThat(times.oldestAfter(0)).isEqualTo(START);
    assertThat(times.oldestAfter(1)).isEqualTo(START);
    assertThat(times.oldestAfter(2)).isEqualTo(START + 30_000);
    assertThat(times.oldestAfter(3)).isZero();
  }

  @Test
  void anUnknownTimeHidesNoOther() {
    times.add(1, START);
    times.add(2, 0);

    assertThat(times.oldestAfter(0)).isEqualTo(START);
  }

  @Test
  void theAgeIsNeverTooLowAndAtMostAHundredthOfTheSpanTooHigh() {
    SplittableRandom random = new SplittableRandom(1);
    long[] at = new long[5_000];
    Arrays.setAll(at, i -> START + i * 700L + random.nextLong(20_000));
    for (int i = 0; i < at.length; i++) {
      times.add(i + 1, at[i]);
    }
    long hundredth = (at.length * 700L + 20_000) / 100;

    for (int read = 0; read < at.length; read++) {
      long exact = Arrays.stream(at, read, at.length).min().orElseThrow();
      assertThat(times.oldestAfter(read)).isBetween(exact - hundredth, exact);
    }
  }

  @Test
  void aWeekOfMessagesTakesAThousandEntries() {
    for (int second = 1; second <= 7 * 86_400; second++) {
      times.add(second, START + second * 1_000L);
    }

    assertThat(times.size()).isLessThan(1_000);
  }
}
