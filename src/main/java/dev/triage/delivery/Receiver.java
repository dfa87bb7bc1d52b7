package dev.triage.delivery;

import dev.triage.delivery.ownership.Ownership;
import dev.triage.delivery.waiting.Overflow;
import dev.triage.ledger.LedgerException;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.Subscription;
import dev.triage.util.Clock;
import dev.triage.util.IdFilter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A queue's one consumer in this process. Step by step it connects, receives while there is room,
 * lets the calls in flight finish, and connects again. It pulls messages, because Spring's listener
 * containers acknowledge when a listener returns and call recover() when they stop.
 */
public final class Receiver {
  /** What {@link #step} returns once the feed has closed. */
  public static final long DONE = -1;

  private static final Logger LOG = LoggerFactory.getLogger(Receiver.class);
  private static final long POLL = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long RECONNECT = TimeUnit.MILLISECONDS.toNanos(450);
  private static final long RECENTLY = TimeUnit.SECONDS.toNanos(15);

  /** How long an instance stands by after it has left long waits to the feed's owner. */
  private static final long REJOIN = TimeUnit.MINUTES.toNanos(1);

  private enum Phase {
    DISCONNECTED,
    /** It may consume the queue, once the instances that had joined the last owner have left. */
    ACQUIRED,
    RECEIVING,
    /** Calls in flight may still be acknowledged, and a new subscription would repeat them. */
    DRAINING,
    CLOSED
  }

  /** A subscription that failed, and when the one before it did. */
  private record Loss(String why, long at, @Nullable Long before) {}

  /** The messages that were received behind a later one of their key, and when the last was. */
  public record Overtaken(long count, long lastNanos) {}

  private final Dispatcher dispatcher;
  private final Ownership ownership;
  private final Overflow overflow;
  private final MessageLoader loader;
  private final KeyJournal keyJournal;
  private final LedgerCleanup cleanup;
  private final Clock clock;

  // For the thread that takes the steps.
  private FeedPlan subscribedFor;
  private @Nullable Intake intake;
  private boolean subscribed;

  /** Its last subscription ended with no run left, and not for a stop. */
  private boolean leftInOrder;

  private @Nullable Throwable failure;

  /** When to connect again, or to stop draining. */
  private long deadline;

  private volatile Phase phase = Phase.DISCONNECTED;
  private volatile @Nullable Subscription subscription;
  private volatile Runnable wake = () -> {};
  private volatile boolean closing;
  private volatile boolean hasTried;
  private volatile boolean standby;
  private volatile long mayJoinAt;
  private volatile long disconnectedAt;
  private volatile @Nullable String problem;
  private volatile @Nullable Loss loss;
  private volatile Overtaken overtaken = new Overtaken(0, 0);
  private volatile long pulse;
  private volatile boolean drained;

  Receiver(
      Dispatcher dispatcher,
      Ownership ownership,
      Overflow overflow,
      MessageLoader loader,
      KeyJournal keyJournal,
      LedgerCleanup cleanup,
      Clock clock) {
    this.dispatcher = dispatcher;
    this.ownership = ownership;
    this.overflow = overflow;
    this.loader = loader;
    this.keyJournal = keyJournal;
    this.cleanup = cleanup;
    this.clock = clock;
    this.subscribedFor = plan();
    this.deadline = clock.nanos();
    this.mayJoinAt = deadline;
  }

  /** {@code wake} is called, on any thread, when the next step is worth taking early. */
  public void onWake(Runnable wake) {
    this.wake = wake;
    dispatcher.onWake(wake);
  }

  /**
   * Does what can be done now, and waits for nothing but the broker and the ledger. Returns the
   * nanoseconds until the next step, or {@link #DONE}. An early step does no harm, and after an
   * exception the next step does what was left undone.
   */
  public long step() {
    long now = clock.nanos();
    pulse = now;
    try {
      return switch (phase) {
        case DISCONNECTED -> !closing ? connect(now) : leftInOrder ? recordStop() : close();
        case ACQUIRED -> closing ? disconnect() : subscribe();
        case RECEIVING -> receive(Objects.requireNonNull(subscription), now);
        case DRAINING -> drain(Objects.requireNonNull(subscription), now);
        case CLOSED -> DONE;
      };
    } catch (BrokerException | RuntimeException | Error e) {
      failure = e;
      if (phase != Phase.RECEIVING) {
        return disconnect();
      }
      lost(e);
      return beginDraining();
    }
  }

  private long connect(long now) throws BrokerException {
    if (deadline - now > 0) {
      return deadline - now;
    }
    subscribedFor = plan();
    boolean leaseOnly = subscribedFor.isOrdered() || mayJoinAt - now > 0;
    if (ownership.acquire(leaseOnly, subscribedFor.deadLetterQueue())) {
      phase = Phase.ACQUIRED;
      return 0;
    }
    if (!standby) {
      LOG.info("Feed {} is on standby: {}", name(), standbyReason());
    }
    standby = true;
    problem = null;
    return disconnect();
  }

  private long subscribe() throws BrokerException {
    if (!loader.knowsHolds(plan())) {
      report("it is reading " + plan().deadLetterQueue() + " to learn which keys are held");
      hasTried = true;
      return POLL;
    }
    Subscription acquired = ownership.confirm();
    if (acquired == null) {
      return POLL;
    }
    IdFilter triedBefore = loader.prepare(subscribedFor);
    Runnable onProgress = () -> pulse = clock.nanos();
    intake =
        new Intake(
            acquired,
            clock.millis(),
            dispatcher,
            ownership,
            overflow,
            loader,
            triedBefore::mayContain,
            onProgress);
    overflow.open(acquired, intake::add);
    subscribed = false;
    subscribeIfDue(acquired);
    if (problem != null || standby) {
      LOG.info("Feed {} is connected to its queue.", name());
    }
    problem = null;
    standby = false;
    subscription = acquired;
    ownership.beginServing();
    phase = Phase.RECEIVING;
    hasTried = true;
    return 0;
  }

  /** The feed's own queue comes second: its messages go behind those on the wait queues. */
  private void subscribeIfDue(Subscription from) throws BrokerException {
    if (!subscribed && overflow.mayReceive()) {
      from.subscribe(subscribedFor.selector(), subscribedFor.isOrdered());
      subscribed = true;
    }
  }

  private long receive(Subscription from, long now) throws BrokerException {
    if (overflow.shouldLeave()) {
      mayJoinAt = now + REJOIN;
      return beginDraining();
    }
    boolean edited = !subscribedFor.hasSameSubscription(plan()) || overflow.isOutdated();
    if (closing || edited || !ownership.mayServe()) {
      return beginDraining();
    }
    from.heartbeat();
    Intake to = Objects.requireNonNull(intake);
    long wait = Math.min(POLL, overflow.step(now, () -> mayReceiveNow() && take(to, 0)));
    subscribeIfDue(from);
    if (!subscribed || !dispatcher.mayReceive()) {
      to.rekeyIfDue();
      return wait;
    }
    long pause = dispatcher.throttle.pauseNanos(now);
    if (pause > 0) {
      return Math.min(pause, wait);
    }
    return take(to, wait) ? 0 : Math.max(0, now + wait - clock.nanos());
  }

  private boolean mayReceiveNow() {
    return subscribed
        && dispatcher.mayReceive()
        && dispatcher.throttle.pauseNanos(clock.nanos()) == 0;
  }

  /** Returns whether any message came in that time. */
  private boolean take(Intake to, long waitNanos) throws BrokerException {
    List<InboundMessage> received = to.from().receive(TimeUnit.NANOSECONDS.toMillis(waitNanos));
    drained = received.isEmpty();
    for (InboundMessage message : received) {
      if (to.add(message)) {
        overtaken = new Overtaken(overtaken.count() + 1, clock.nanos());
      }
    }
    return !received.isEmpty();
  }

  private void lost(Throwable cause) {
    Loss last = loss;
    loss =
        new Loss(BrokerException.describe(cause), clock.nanos(), last == null ? null : last.at());
    if (!(cause instanceof BrokerException) && recurringFailure() == null) {
      LOG.error(
          "Feed {} failed while receiving. Its messages go back to their queue.", name(), cause);
    }
  }

  private long beginDraining() {
    deadline = clock.nanos() + dispatcher.drainLimit().toNanos();
    dispatcher.stop(Dispatcher.Stop.UNSUBSCRIBING);
    phase = Phase.DRAINING;
    return 0;
  }

  private long drain(Subscription ending, long now) {
    try {
      ending.heartbeat();
    } catch (BrokerException e) {
      LOG.debug("The subscription has failed, and its last calls are finishing.", e);
    }
    int left = dispatcher.running();
    if (left > 0 && deadline - now > 0) {
      return POLL;
    }
    if (left > 0) {
      LOG.warn("Feed {} returns {} messages to its queue that are still running.", name(), left);
    }
    writeDeferred();
    keyJournal.saveAll();
    leftInOrder = !closing && left == 0;
    if (closing && left == 0) {
      ownership.stopCleanly(keyJournal::unsavedUsesUntil);
    } else {
      ownership.endServing();
    }
    return disconnect();
  }

  private void writeDeferred() {
    try {
      dispatcher.snapshot().forEach(seen -> seen.message().writeDeferred());
    } catch (LedgerException e) {
      LOG.warn(
          "Feed {} cannot save its latest attempts. Each may be repeated, or its message may become"
              + " outcome-unknown: {}",
          name(),
          e.getMessage());
    }
  }

  private long disconnect() {
    Subscription ending = subscription;
    if (ending != null) {
      boolean acknowledgementsStand = ending.confirmAcknowledgements();
      ending.close();
      dispatcher.clear();
      if (!acknowledgementsStand) {
        cleanup.keepLatest();
      }
      keyJournal.unsubscribed(acknowledgementsStand);
    }
    overflow.close(failure);
    intake = null;
    subscription = null;
    drained = false;
    phase = Phase.DISCONNECTED;
    deadline = clock.nanos() + RECONNECT;
    ownership.release();
    if (failure != null) {
      report(BrokerException.describe(failure));
      failure = null;
    }
    hasTried = true;
    return 0;
  }

  private void report(String why) {
    if (problem == null) {
      disconnectedAt = clock.nanos();
      LOG.warn(
          "Feed {} is disconnected from its queue, where its messages stay. It keeps trying: {}",
          name(),
          why);
    }
    problem = why;
    standby = false;
  }

  void beginClosing() {
    closing = true;
    dispatcher.stop(Dispatcher.Stop.CLOSING);
    wake.run();
  }

  /** The owner's stop recorded nothing if this instance was consuming then. */
  private long recordStop() throws BrokerException {
    leftInOrder = false;
    if (problem == null) {
      ownership.stopBetweenSubscriptions(keyJournal::unsavedUsesUntil);
    }
    return disconnect();
  }

  private long close() {
    try {
      cleanup.clearAll();
    } catch (LedgerException e) {
      LOG.debug("Old attempts stay in the ledger until it is pruned.", e);
    }
    phase = Phase.CLOSED;
    return DONE;
  }

  /** Once a second, on a thread that may wait for the ledger. */
  void tick() {
    Subscription current = subscription;
    if (!plan().isOrdered()) {
      ownership.tick(current != null && current.isLeased());
    }
    keyJournal.tick(clock.millis());
    cleanup.tick();
    if (current != null) {
      dispatcher.holds.refresh();
    }
  }

  private FeedPlan plan() {
    return dispatcher.plan();
  }

  public String name() {
    return plan().name();
  }

  boolean isClosed() {
    return phase == Phase.CLOSED;
  }

  /** Whether its first try to connect has ended. */
  boolean hasTried() {
    return hasTried;
  }

  /** Null while it is disconnected. */
  public @Nullable Subscription subscription() {
    return subscription;
  }

  /** Changes for as long as it makes progress. */
  public long pulse() {
    Subscription current = subscription;
    return pulse + (current == null ? 0 : current.received());
  }

  /** Why it lost its subscription, if that has recently happened more than once. */
  public @Nullable String recurringFailure() {
    Loss last = loss;
    return last != null && last.before() != null && clock.nanos() - last.before() < RECENTLY
        ? last.why()
        : null;
  }

  /** Whether it has lost its subscription in this much time up to now. */
  public boolean hasFailedWithin(Duration time) {
    Loss last = loss;
    return last != null && clock.nanos() - last.at() < time.toNanos();
  }

  /** Whether the broker had nothing for it when it last asked. */
  public boolean isDrained() {
    return drained;
  }

  public Overtaken overtaken() {
    return overtaken;
  }

  public boolean isStandby() {
    return standby;
  }

  public String standbyReason() {
    if (mayJoinAt - clock.nanos() > 0) {
      return "many messages face a long wait, and only the owner of its queue can move them aside.";
    }
    return plan().isOrdered()
        ? "another instance owns its queue, and an ordered feed has one owner at a time."
        : "another instance owns its queue, and has not been seen to share this ledger.";
  }

  /** Why it is disconnected; null if it is connected or on standby. */
  public @Nullable String problem() {
    return problem;
  }

  /** Whether the problem has lasted longer than a reconnection takes. */
  public boolean hasLastingProblem() {
    return problem != null && clock.nanos() - disconnectedAt > TimeUnit.SECONDS.toNanos(5);
  }
}
