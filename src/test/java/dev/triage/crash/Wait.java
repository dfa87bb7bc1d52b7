package dev.triage.crash;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

final class Wait {
  static final Duration PATIENCE = Duration.ofSeconds(90);

  private Wait() {}

  static void until(String what, Callable<Boolean> condition) {
    poll(what, 50, condition);
  }

  /** For a moment that is soon over. */
  static void closely(String what, Callable<Boolean> condition) {
    poll(what, 2, condition);
  }

  private static void poll(String what, int millis, Callable<Boolean> condition) {
    Awaitility.await(what)
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(millis))
        .atMost(PATIENCE)
        .until(condition);
  }

  /** For how long a fault lasts, never for something to happen. */
  static void millis(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
