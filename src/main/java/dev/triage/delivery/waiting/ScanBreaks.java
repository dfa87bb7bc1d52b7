package dev.triage.delivery.waiting;

import dev.triage.delivery.PendingMessage;
import dev.triage.messaging.BrokerException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Interrupts one scan now and then to receive, so that new messages do not wait for its end. A new
 * message must not start while the scan may yet move earlier ones of its key. So the session parks
 * such a message, and treats it afterwards as if it had come then.
 */
public final class ScanBreaks {
  /** The feed's own queue. */
  public interface Source {
    /** Takes in what has come, if anything has and there is room. Returns whether it did. */
    boolean receive() throws BrokerException;
  }

  private static final int MOST_IN_A_BREAK = 4;

  final List<PendingMessage> parked = new ArrayList<>();
  private final Source source;
  private final int every;
  private int done;
  private @Nullable BrokerException failure;

  ScanBreaks(Source source, WaitLimits limits) {
    this.source = source;
    this.every = Math.max(1, limits.percent(1) / 2);
  }

  /** The scan has looked at one more message, line or span. */
  void count() {
    if (++done % every != 0 || failure != null) {
      return;
    }
    try {
      int received = 0;
      while (received < MOST_IN_A_BREAK && source.receive()) {
        received++;
      }
    } catch (BrokerException e) {
      failure = e;
    }
  }

  void throwIfFailed() throws BrokerException {
    if (failure != null) {
      throw failure;
    }
  }
}
