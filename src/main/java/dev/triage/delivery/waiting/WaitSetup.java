package dev.triage.delivery.waiting;

import dev.triage.util.Clock;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * What the wait queues of all feeds share.
 *
 * @param keysInUse counts towards {@link WaitLimits#keys}
 */
public record WaitSetup(
    WaitLimits limits, Predicate<String> gateIsClosed, Clock clock, AtomicInteger keysInUse) {
  public WaitSetup(WaitLimits limits, Predicate<String> gateIsClosed, Clock clock) {
    this(limits, gateIsClosed, clock, new AtomicInteger());
  }
}
