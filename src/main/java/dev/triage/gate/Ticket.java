package dev.triage.gate;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A call's place at a gate. */
public abstract class Ticket {
  private static final AtomicLong ISSUED = new AtomicLong();

  final long number = ISSUED.incrementAndGet();
  final long arrival;
  final boolean firstAttempt;
  final boolean lastAttempt;
  final boolean impatient;

  /**
   * Describes the call.
   *
   * @param arrival orders messages by age: lower is older
   * @param impatient whether it would sooner be turned away than wait out an open circuit
   */
  protected Ticket(long arrival, boolean firstAttempt, boolean lastAttempt, boolean impatient) {
    this.arrival = arrival;
    this.firstAttempt = firstAttempt;
    this.lastAttempt = lastAttempt;
    this.impatient = impatient;
  }

  /** Names its feed. Feeds take turns at a gate. */
  protected String feed() {
    return "";
  }

  /** Whether it waits out a pause. If not, it is turned away. */
  protected boolean outwaitsPause() {
    return true;
  }

  /** If not, its call can leave a dead letter of unknown outcome. */
  protected boolean safeToRepeat() {
    return true;
  }

  /** A harmless request to its partner. Null if there is none. */
  protected @Nullable Probe probe() {
    return null;
  }

  /** The wait is over. Called with the gate locked, so it must only hand over to another thread. */
  protected abstract void admitted(Gate.Permit permit);

  /** It will not wait for the open circuit or the pause. Called like {@link #admitted}. */
  protected abstract void turnedAway();
}
