package dev.triage.delivery.waiting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.messaging.BrokerException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ScanBreaksTest {
  /** Gives a break after every 50 steps of a scan. */
  private static final WaitLimits LIMITS = new WaitLimits(10_000, 1 << 20, 1, Duration.ZERO);

  private int asked;

  @Test
  void aBreakEndsWhenNothingHasCome() {
    scan(149, () -> ++asked < 0);

    assertThat(asked).isEqualTo(2);
  }

  @Test
  void aBusyQueueCannotKeepTheScanFromEnding() {
    scan(149, () -> ++asked > 0);

    assertThat(asked).isEqualTo(8);
  }

  @Test
  void aFailureEndsTheBreaksAndIsThrownAfterTheScan() {
    BrokerException failure = new BrokerException("Connection reset");
    ScanBreaks breaks =
        scan(
            500,
            () -> {
              asked++;
              throw failure;
            });

    assertThat(asked).isOne();
    assertThatThrownBy(breaks::throwIfFailed).isSameAs(failure);
  }

  private static ScanBreaks scan(int steps, ScanBreaks.Source source) {
    ScanBreaks breaks = new ScanBreaks(source, LIMITS);
    for (int step = 0; step < steps; step++) {
      breaks.count();
    }
    return breaks;
  }
}
