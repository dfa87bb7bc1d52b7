package dev.triage.gate;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whether a partner is down, and what may go to it next: a probe, which is harmless, or a trial,
 * which is a message's own call. Its gate guards it against races.
 */
final class Circuit {
  /** A call that the gate let through. It is a trial if the circuit was open then. */
  record Call(long message, boolean firstAttempt, boolean safeToRepeat, boolean trial) {}

  private enum Probed {
    NOT_YET,
    PASSED,
    FAILED
  }

  private static final long FIRST_GAP = SECONDS.toNanos(1);
  private static final long WIDEST_GAP = SECONDS.toNanos(5);

  /**
   * Between trials that each may leave a dead letter for an operator to look into. It leaves time
   * for a probe before the trial that goes anyway.
   */
  private static final long WIDEST_COSTLY_GAP = SECONDS.toNanos(55);

  private static final long TRIAL_ANYWAY_AFTER = SECONDS.toNanos(60);

  private static final Duration LONGEST_NAMED_WAIT = Duration.ofDays(1);

  private final UnknownOutcomes unknownOutcomes = new UnknownOutcomes();
  private int failuresInARow;

  /** The messages with a failed attempt, first or not, since the last answer or passed probe. */
  private final Set<Long> failedMessages = new HashSet<>();

  private boolean open;
  private long gap;

  /** Outlasts a closing, since a partner that fails every other call passes every other trial. */
  private long costlyGap = FIRST_GAP;

  private long notBefore;
  private Probed probed = Probed.NOT_YET;

  /** When a trial goes whatever the probes say. The partner may answer no HEAD at all. */
  private long trialAnyway;

  boolean isOpen() {
    return open;
  }

  boolean hasFailedLately() {
    return open || failuresInARow > 0 || !failedMessages.isEmpty() || isOnProbation();
  }

  /** Whether unknown outcomes have been so frequent that the next would open it again. */
  boolean isOnProbation() {
    return unknownOutcomes.isHigh();
  }

  /** While it is open, the earliest time for a probe or a trial. */
  long notBefore() {
    return notBefore;
  }

  boolean wantsProbe(long now) {
    return open && probed != Probed.PASSED && now < trialAnyway;
  }

  void probed(Probe.Result result, long sentAt, long now) {
    probed = result.passed() ? Probed.PASSED : Probed.FAILED;
    long next = now + nanosOf(result.namedWait());
    if (!result.passed()) {
      gap = Math.min(gap * 2, WIDEST_GAP);
      next = Math.max(next, sentAt + gap);
    }
    notBefore = Math.max(notBefore, Math.min(next, trialAnyway));
  }

  /**
   * Whether a probe must say if the partner is down. Retries alone cannot, since their messages may
   * be what fails.
   */
  boolean isInDoubt(int opensAfter) {
    return !open && opensAfter > 0 && failedMessages.size() >= opensAfter;
  }

  void probedInDoubt(Probe.Result result, int opensAfter, long now) {
    if (result.passed()) {
      failedMessages.clear();
    } else if (isInDoubt(opensAfter)) {
      open(false, now);
      notBefore = Math.max(notBefore, now + nanosOf(result.namedWait()));
    }
  }

  void answered(Call call, int opensAfter) {
    if (open && !call.trial() && isOnProbation()) {
      return; // It left before the circuit opened, and says only that not every call fails.
    }
    count(call, false, opensAfter);
    failuresInARow = 0;
    failedMessages.clear();
    open = false;
  }

  void failed(Gate.Miss miss, Call call, int opensAfter, long now) {
    boolean unknown = miss.outcomeUnknown();
    if (unknown || !open) {
      count(call, unknown, opensAfter);
    }
    if (open && call.trial()) {
      gap = Math.min(gap * 2, WIDEST_GAP);
      // While probes fail too, they will tell when the partner is back, so they keep their pace.
      waitAgain(unknown && probed != Probed.FAILED, now);
    } else if (!open && opensAfter > 0) {
      if (!isInDoubt(opensAfter)) {
        failedMessages.add(call.message());
      }
      boolean down = call.firstAttempt() && ++failuresInARow >= opensAfter;
      if (down || (unknown && unknownOutcomes.isHigh())) {
        open(unknown, now);
      }
    }
    if (open) {
      notBefore = Math.max(notBefore, now + nanosOf(miss.namedWait()));
    }
  }

  /** Closes it, and forgets what went before. */
  void reset() {
    unknownOutcomes.clear();
    costlyGap = FIRST_GAP;
    failuresInARow = 0;
    failedMessages.clear();
    open = false;
  }

  private void open(boolean costly, long now) {
    open = true;
    gap = FIRST_GAP;
    notBefore = now;
    waitAgain(costly, now);
  }

  private void count(Call call, boolean unknown, int opensAfter) {
    if (!call.safeToRepeat()) {
      unknownOutcomes.count(unknown, opensAfter);
      if (!unknown && !unknownOutcomes.isHigh()) {
        costlyGap = FIRST_GAP;
      }
    }
  }

  private void waitAgain(boolean costly, long now) {
    notBefore = Math.max(notBefore, now + (costly ? costlyGap : gap));
    if (costly) {
      costlyGap = Math.min(costlyGap * 2, WIDEST_COSTLY_GAP);
    }
    probed = Probed.NOT_YET;
    trialAnyway = now + TRIAL_ANYWAY_AFTER;
  }

  private static long nanosOf(@Nullable Duration wait) {
    if (wait == null) {
      return 0;
    }
    return (wait.compareTo(LONGEST_NAMED_WAIT) > 0 ? LONGEST_NAMED_WAIT : wait).toNanos();
  }
}
