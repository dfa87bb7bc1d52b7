package dev.triage.delivery;

import dev.triage.deadletter.Origin;
import dev.triage.delivery.ownership.Ownership;
import dev.triage.ledger.LedgerException;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.Subscription;
import dev.triage.model.MessageKeys;
import dev.triage.util.Clock;
import dev.triage.util.IdFilter;
import java.time.Duration;
import java.util.ArrayList;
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
  private static final long POLL_MILLIS = 100;
  private static final long POLL = TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS);
  private static final long RECONNECT = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long RECENTLY = TimeUnit.SECONDS.toNanos(15);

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
  private final MessageLoader loader;
  private final KeyJournal keyJournal;
  private final LedgerCleanup cleanup;
  private final Clock clock;

  // For the thread that takes the steps.
  private FeedPlan subscribedFor;
  private IdFilter triedBefore = IdFilter.EMPTY;
  private @Nullable Throwable failure;

  /** When to connect again, or to stop draining. */
  private long deadline;

  private volatile Phase phase = Phase.DISCONNECTED;
  private volatile @Nullable Subscription subscription;
  private volatile Runnable wake = () -> {};
  private volatile boolean closing;
  private volatile boolean hasTried;
  private volatile boolean standby;
  private volatile long disconnectedAt;
  private volatile @Nullable String problem;
  private volatile @Nullable Loss loss;
  private volatile Overtaken overtaken = new Overtaken(0, 0);
  private volatile long pulse;

  Receiver(
      Dispatcher dispatcher,
      Ownership ownership,
      MessageLoader loader,
      KeyJournal keyJournal,
      LedgerCleanup cleanup,
      Clock clock) {
    this.dispatcher = dispatcher;
    this.ownership = ownership;
    this.loader = loader;
    this.keyJournal = keyJournal;
    this.cleanup = cleanup;
    this.clock = clock;
    this.subscribedFor = plan();
    this.deadline = clock.nanos();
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
        case DISCONNECTED -> closing ? close() : connect(now);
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
    if (ownership.acquire(subscribedFor.isOrdered(), subscribedFor.deadLetterQueue())) {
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
    triedBefore = loader.prepare(subscribedFor);
    acquired.subscribe(subscribedFor.selector(), subscribedFor.isOrdered());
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

  private long receive(Subscription from, long now) throws BrokerException {
    if (closing || !subscribedFor.hasSameSubscription(plan()) || !ownership.mayServe()) {
      return beginDraining();
    }
    from.heartbeat();
    if (!dispatcher.mayReceive()) {
      rekeyIfDue(from);
      return POLL;
    }
    long pause = dispatcher.throttle.pauseNanos(now);
    if (pause > 0) {
      return pause;
    }
    List<InboundMessage> received = from.receive(POLL_MILLIS);
    for (InboundMessage message : received) {
      add(from, message);
    }
    return received.isEmpty() ? Math.max(0, now + POLL - clock.nanos()) : 0;
  }

  private void add(Subscription from, InboundMessage received) throws BrokerException {
    Origin origin = Origin.of(received, subscribedFor.queue());
    PendingMessage.Past past = PendingMessage.Past.NONE;
    if (ownership.mayHaveUnknownPast(origin.id(), received.redelivered(), received.receivedAt())) {
      past = PendingMessage.Past.UNKNOWN;
    } else if (received.redelivered()
        || origin.isReplay()
        || triedBefore.mayContain(origin.messageId())) {
      past = PendingMessage.Past.IN_LEDGER;
    }
    PendingMessage message = new PendingMessage(from, origin, past);
    RouteRunner runner;
    do {
      runner = dispatcher.runner();
      message.keys = keysOf(message, runner, from);
    } while (!dispatcher.add(message, runner));
    String line = message.keys.line();
    if (line != null && from.wasOvertaken(line, received)) {
      overtaken = new Overtaken(overtaken.count() + 1, clock.nanos());
    }
  }

  /** Reading thousands of keys in one step may take longer than the lease lasts. */
  private MessageKeys keysOf(PendingMessage message, RouteRunner runner, Subscription from)
      throws BrokerException {
    from.heartbeat();
    pulse = clock.nanos();
    return loader.keysOf(message, runner);
  }

  private void rekeyIfDue(Subscription from) throws BrokerException {
    RouteRunner runner = dispatcher.runner();
    List<PendingMessage> messages = dispatcher.dueForRekeying();
    if (messages != null) {
      List<MessageKeys> keys = new ArrayList<>();
      for (PendingMessage message : messages) {
        keys.add(keysOf(message, runner, from));
      }
      dispatcher.rekey(keys, runner);
    }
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
      boolean acknowledgementsStand = ending.isAlive();
      ending.close();
      dispatcher.clear();
      if (!acknowledgementsStand) {
        cleanup.keepLatest();
      }
      keyJournal.unsubscribed(acknowledgementsStand);
    }
    subscription = null;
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
    return dispatcher.runner().plan();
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

  public Overtaken overtaken() {
    return overtaken;
  }

  public boolean isStandby() {
    return standby;
  }

  public String standbyReason() {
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
