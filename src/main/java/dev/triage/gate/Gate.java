package dev.triage.gate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.triage.gate.PartnerStatus.State;
import dev.triage.ledger.PauseStore.Pause;
import dev.triage.util.Scheduler;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What stands between every feed and one partner: its pause, circuit, rate and concurrency. A call
 * that must wait leaves a ticket, and holds no thread.
 */
public final class Gate {
  /** A partner's limits. A rate or circuitAfter of 0 means none. */
  public record Limits(int concurrency, double ratePerSecond, int circuitAfter) {}

  /**
   * A failure that is transient, or leaves the outcome unknown.
   *
   * @param outcomeUnknown whether it leaves a dead letter of unknown outcome
   */
  public record Miss(String error, @Nullable Duration namedWait, boolean outcomeUnknown) {}

  private static final Logger LOG = LoggerFactory.getLogger(Gate.class);

  /** How far the rate may catch up after a late timer. */
  private static final long RATE_SLACK = MILLISECONDS.toNanos(2);

  private final String name;
  private final Scheduler clock;

  private final Circuit circuit = new Circuit();
  private final Rejections rejections = new Rejections();
  private final WaitingCalls waiting = new WaitingCalls();
  private Limits limits;
  private volatile @Nullable Pause pause;
  private int allowed;
  private boolean growsOnDemand;
  private boolean answeredLately;
  private int inFlight;
  private boolean probing;
  private int forbiddenInARow;
  private int credentialEpoch;
  private long nextByRate;
  private @Nullable Long alarm;
  private String lastError = "";
  private long openedAt;

  public Gate(String name, Limits limits, Scheduler clock) {
    this.name = name;
    this.clock = clock;
    this.limits = limits;
    this.allowed = limits.concurrency();
    this.nextByRate = clock.nanos();
  }

  /**
   * Allows one call at a time, and one more with each answer that finds others waiting. So a
   * thousand quiet tenants that begin to hang hold a thread each, and not their whole concurrency.
   */
  synchronized void growOnDemand() {
    growsOnDemand = true;
    allowed = 1;
  }

  /**
   * Once a second, for a gate that grows on demand. If no answer has come since the last time, it
   * allows no more calls than it has. So a tenant that was once busy cannot begin to hang with its
   * whole concurrency.
   */
  synchronized void shrinkIfSilent() {
    if (!answeredLately) {
      allowed = Math.min(allowed, Math.max(1, inFlight));
    }
    answeredLately = false;
  }

  /** A permit if the call may go now. Otherwise null, and the ticket hears later. */
  public synchronized @Nullable Permit enter(Ticket ticket) {
    if (waiting.size() == 0 && mayGoOrProbe(ticket)) {
      return admit(ticket);
    }
    if (willNotWait(ticket)) {
      ticket.turnedAway();
    } else {
      waiting.add(ticket);
      admitWaiting();
    }
    return null;
  }

  private boolean willNotWait(Ticket ticket) {
    return pause == null ? ticket.impatient && circuit.isOpen() : !ticket.outwaitsPause();
  }

  /** False if the ticket was not waiting, as when it has just been admitted. */
  public synchronized boolean leave(Ticket ticket) {
    return waiting.remove(ticket);
  }

  private void admitWaiting() {
    while (waiting.size() > 0 && mayGoOrProbe(waiting.firstNotSafeToRepeat())) {
      Ticket next = isTrying() ? waiting.nextTrial() : waiting.next();
      next.admitted(admit(next));
    }
    if (waiting.size() > 0 && hasRoom() && (alarm == null || alarm > notBefore())) {
      alarm = notBefore();
      clock.afterNanos(alarm - clock.nanos(), this::ring);
    }
  }

  private synchronized void ring() {
    if (alarm != null && alarm <= clock.nanos()) {
      alarm = null;
    }
    admitWaiting();
  }

  /** On probation, oldest first would let a run of bad messages open the circuit time and again. */
  private boolean isTrying() {
    return circuit.isOpen() || (circuit.isOnProbation() && waiting.firstNotSafeToRepeat() != null);
  }

  /** Whether a call may go now. If only this ticket's probe has yet to pass, sends that instead. */
  private boolean mayGoOrProbe(@Nullable Ticket ticket) {
    long now = clock.nanos();
    if (!hasRoom() || now < notBefore()) {
      return false;
    }
    if (ticket == null || ticket.safeToRepeat() || !circuit.wantsProbe(now)) {
      return true;
    }
    return !sendProbe(ticket, result -> probed(result, now));
  }

  /** False if the ticket has none. */
  private boolean sendProbe(Ticket ticket, Consumer<Probe.Result> then) {
    Probe probe = ticket.probe();
    if (probe != null) {
      probing = true;
      spendRate();
      probe.send(then);
    }
    return probe != null;
  }

  private synchronized void probedInDoubt(Probe.Result result) {
    probing = false;
    boolean wasOpen = circuit.isOpen();
    circuit.probedInDoubt(result, limits.circuitAfter(), clock.nanos());
    noteOpening(wasOpen);
    admitWaiting();
  }

  private void noteOpening(boolean wasOpen) {
    if (circuit.isOpen() && !wasOpen) {
      openedAt = clock.millis();
      waiting.circuitOpened();
      waiting.takeAll(ticket -> ticket.impatient).forEach(Ticket::turnedAway);
      LOG.warn(
          "The circuit of {} is open: its calls wait, and one probe or trial goes at a time.",
          name);
    }
  }

  private synchronized void probed(Probe.Result result, long sentAt) {
    probing = false;
    circuit.probed(result, sentAt, clock.nanos());
    admitWaiting();
  }

  private boolean hasRoom() {
    return pause == null && (circuit.isOpen() ? inFlight == 0 && !probing : inFlight < allowed);
  }

  private long notBefore() {
    return circuit.isOpen() ? Math.max(nextByRate, circuit.notBefore()) : nextByRate;
  }

  private Permit admit(Ticket ticket) {
    inFlight++;
    spendRate();
    return new Permit(ticket);
  }

  private void spendRate() {
    if (limits.ratePerSecond() > 0) {
      nextByRate =
          Math.max(nextByRate, clock.nanos() - RATE_SLACK) + (long) (1e9 / limits.ratePerSecond());
    }
  }

  synchronized void setLimits(Limits changed) {
    if (changed.equals(limits)) {
      return;
    }
    boolean recovering = allowed < limits.concurrency();
    allowed = recovering ? Math.min(allowed, changed.concurrency()) : changed.concurrency();
    if (changed.circuitAfter() == 0) {
      circuit.reset();
    }
    limits = changed;
    nextByRate = clock.nanos();
    admitWaiting();
  }

  /** When a pause ends, one call goes first. */
  synchronized void setPause(@Nullable Pause changed) {
    Pause ended = pause;
    if (ended != null && changed == null) {
      allowed = 1;
      forbiddenInARow = 0;
      rejections.reset();
      credentialEpoch++;
      if (ended.credential() == null) {
        circuit.reset(); // A new credential says nothing about an outage.
      }
    }
    pause = changed;
    if (changed != null) {
      waiting.takeAll(this::willNotWait).forEach(Ticket::turnedAway);
    }
    admitWaiting();
  }

  /** Outdates the permits that are out: see {@link Permit#isOutdated}. */
  public synchronized void credentialChanged() {
    credentialEpoch++;
  }

  /** Whether it has no call, and holds none back for a rate or for a wait that was named. */
  synchronized boolean isIdle() {
    return !hasCalls() && !probing && clock.nanos() >= notBefore();
  }

  synchronized boolean hasCalls() {
    return inFlight > 0 || waiting.size() > 0;
  }

  /** Whether a new gate would forget failures that count towards an open circuit or a pause. */
  synchronized boolean hasFailedLately() {
    return circuit.hasFailedLately() || forbiddenInARow > 0 || rejections.hasRow();
  }

  public boolean isPaused() {
    return pause != null;
  }

  public synchronized boolean isCircuitOpen() {
    return circuit.isOpen();
  }

  public synchronized PartnerStatus status() {
    int size = waiting.size();
    int most = limits.concurrency();
    if (pause != null) {
      return new PartnerStatus(
          name, State.PAUSED, pause.why(), pause.beganAt(), null, inFlight, 0, most, size, 0);
    }
    if (circuit.isOpen()) {
      long probeIn = NANOSECONDS.toMillis(Math.max(0, notBefore() - clock.nanos()));
      long probeAt = clock.millis() + probeIn;
      return new PartnerStatus(
          name, State.CIRCUIT_OPEN, lastError, openedAt, probeAt, inFlight, 1, most, size, 0);
    }
    State state = allowed < most && size > 0 ? State.RECOVERING : State.OK;
    return new PartnerStatus(name, state, null, null, null, inFlight, allowed, most, size, 0);
  }

  /** The right to make one call. Only the first report of how it went counts. */
  public final class Permit {
    private final Ticket ticket;
    private final Circuit.Call call;
    private final int epoch;
    private boolean returned;

    private Permit(Ticket ticket) {
      this.ticket = ticket;
      this.call =
          new Circuit.Call(
              ticket.arrival, ticket.firstAttempt, ticket.safeToRepeat(), circuit.isOpen());
      this.epoch = credentialEpoch;
    }

    /** The partner is up, and its answer is one that the route can use. */
    public void answered() {
      synchronized (Gate.this) {
        rejections.reset();
        forbiddenInARow = 0;
        partnerIsUp();
        release();
      }
    }

    public void failed(Miss miss) {
      synchronized (Gate.this) {
        boolean wasOpen = circuit.isOpen();
        circuit.failed(miss, call, limits.circuitAfter(), clock.nanos());
        if (miss.outcomeUnknown() && limits.circuitAfter() > 0) {
          // No call takes its place, so an outage costs only the calls that are already in flight.
          allowed = Math.max(1, allowed - 1);
        }
        lastError = miss.error();
        noteOpening(wasOpen);
        if (circuit.isInDoubt(limits.circuitAfter()) && !probing && pause == null) {
          sendProbe(ticket, Gate.this::probedInDoubt);
        }
        release();
      }
    }

    /**
     * Counts a rejection, and returns how many alike have come in a row. One from before a pause
     * ended is no news, and gives 0. The permit stays out.
     */
    public int rejected(int status, String why) {
      synchronized (Gate.this) {
        forbiddenInARow = 0;
        partnerIsUp();
        return isOutdated() ? 0 : rejections.count(status, why);
      }
    }

    public String gateName() {
      return name;
    }

    /** Counts a 403, and returns how many have come in a row. The permit stays out. */
    public int forbidden() {
      synchronized (Gate.this) {
        partnerIsUp();
        return ++forbiddenInARow;
      }
    }

    /** Whether a refusal says nothing, because the credential has changed since. */
    public boolean isOutdated() {
      synchronized (Gate.this) {
        return epoch != credentialEpoch;
      }
    }

    /** Gives the permit back, with no news of the partner's health. */
    public void release() {
      synchronized (Gate.this) {
        if (!returned) {
          returned = true;
          inFlight--;
          admitWaiting();
        }
      }
    }

    private void partnerIsUp() {
      boolean wasOpen = circuit.isOpen();
      circuit.answered(call, limits.circuitAfter());
      answeredLately = true;
      if (wasOpen && !circuit.isOpen()) {
        allowed = 1;
        LOG.info(
            "The circuit of {} is closed: it answers again, and concurrency rises step by step.",
            name);
      }
      if (!growsOnDemand || waiting.size() > 0) {
        allowed = Math.min(allowed + 1, limits.concurrency());
      }
    }
  }
}
