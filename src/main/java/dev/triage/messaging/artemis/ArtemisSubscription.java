package dev.triage.messaging.artemis;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.Subscription;
import dev.triage.messaging.WaitQueues;
import dev.triage.messaging.artemis.ArtemisMarks.Stored;
import dev.triage.messaging.artemis.ArtemisMessage.Headers;
import dev.triage.messaging.artemis.ArtemisMessage.Receipt;
import dev.triage.messaging.client.Liveness;
import dev.triage.messaging.client.PriorityReordering;
import dev.triage.util.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.core.client.impl.ClientConsumerInternal;
import org.jspecify.annotations.Nullable;

/** A feed's consumers, in one session on a connection of its own. */
final class ArtemisSubscription implements Subscription {
  /** The bytes that the broker sends ahead. It extends that as they are received. */
  private static final int WINDOW = 1 << 20;

  private static final int CONFIRM_MILLIS = 3_000;
  private static final long PROMPT_GAP = TimeUnit.SECONDS.toNanos(1);

  private final CoreSession session;
  private final String queue;
  private final boolean leased;
  private final Clock clock;
  private final Liveness liveness;
  private final Inbox inbox;
  private final Map<String, Inbox> inboxes;
  private final Committer committer;
  private final PriorityReordering reordering = new PriorityReordering();
  private final AtomicLong received = new AtomicLong();
  private final AtomicLong latestReceivedAt = new AtomicLong();

  /**
   * The client does not show what it has prefetched, so a heartbeat notes when it first has any.
   */
  private volatile long prefetchedSince;

  private boolean begun;
  private long promptedAt;
  private @Nullable String selector;
  private @Nullable ClientConsumer consumer;

  ArtemisSubscription(
      CoreSession session, String queue, boolean leased, Map<String, Inbox> inboxes, Clock clock) {
    this.session = session;
    this.queue = queue;
    this.leased = leased;
    this.clock = clock;
    this.liveness = new Liveness(clock);
    this.inbox = new Inbox(session, liveness);
    this.committer = new Committer(session, queue, liveness::fail);
    this.inboxes = inboxes;
    this.promptedAt = clock.nanos();
    inboxes.put(queue, inbox);
  }

  @Override
  public boolean isLeased() {
    return leased;
  }

  @Override
  public @Nullable OwnerMark readMark() throws BrokerException {
    ArtemisMarks marks = new ArtemisMarks(session, queue, clock);
    Stored stored = onMarks(() -> Optional.ofNullable(marks.read())).orElse(null);
    inbox.mark = stored;
    return stored == null ? null : stored.mark();
  }

  @Override
  public void writeMark(
      String ledger,
      boolean sharedLedger,
      boolean tookOver,
      String progress,
      @Nullable Long inheritedUntil)
      throws BrokerException {
    var mark =
        new OwnerMark(
            ledger, sharedLedger, tookOver, clock.millis(), progress, inheritedUntil, null);
    onMarks(
        () -> {
          new ArtemisMarks(session, queue, clock).write(mark);
          return mark;
        });
  }

  /** A refused send would spoil the session's next commit. */
  private <T> T onMarks(Callable<T> call) throws BrokerException {
    return CoreSession.from(
        () -> {
          try {
            return call.call();
          } catch (ActiveMQSecurityException e) {
            session.core.rollback();
            throw new MarkForbiddenException(e);
          }
        });
  }

  @Override
  public WaitQueues openWaitQueues() {
    begin();
    return new ArtemisWaitQueues(session, queue, inbox, committer, clock);
  }

  /**
   * It only checks the queue and the selector. What is sent ahead counts as delivered, so a paused
   * feed must have no consumer. Artemis puts redelivered messages in order by itself.
   */
  @Override
  public void subscribe(@Nullable String selector, boolean ordered) throws BrokerException {
    this.selector = selector;
    try {
      session.consume(queue, selector, 0, false).close();
    } catch (ActiveMQException e) {
      throw new BrokerException(e);
    }
    begin();
  }

  /** Only once, since a freeze must not be forgotten after copies have been received. */
  private void begin() {
    if (!begun) {
      begun = true;
      liveness.answered();
    }
  }

  @Override
  public List<InboundMessage> receive(long waitMillis) throws BrokerException {
    heartbeat();
    if (committer.isBehind()) {
      return List.of();
    }
    try {
      if (consumer == null) {
        consumer = session.consume(queue, selector, WINDOW, false);
      }
      ArtemisMessage message = inbox.next(consumer, allowedWait(waitMillis));
      if (message == null) {
        return List.of();
      }
      prefetchedSince = 0;
      latestReceivedAt.accumulateAndGet(message.receivedAt(), Math::max);
      received.incrementAndGet();
      return List.of(message);
    } catch (ActiveMQException e) {
      liveness.fail(e);
      throw new BrokerException(e);
    }
  }

  /**
   * After a wait in vain the client prompts the broker, and a paging queue can take long to answer.
   * That must not slow a receiver that only looks in here between its reads of the wait queues.
   */
  private long allowedWait(long waitMillis) {
    if (waitMillis > 1) {
      return waitMillis;
    }
    long now = clock.nanos();
    if (now - promptedAt < PROMPT_GAP) {
      return 0;
    }
    promptedAt = now;
    return 1;
  }

  @Override
  public boolean wasOvertaken(String key, InboundMessage message) {
    Headers head = ((ArtemisMessage) message).head();
    return reordering.wasOvertaken(
        key, new PriorityReordering.Arrival(0, head.sequence(), head.priority(), "", false));
  }

  @Override
  public void heartbeat() throws BrokerException {
    if (prefetchedSince == 0
        && consumer instanceof ClientConsumerInternal own
        && own.getBufferSize() > 0) {
      prefetchedSince = clock.millis();
    }
    if (!isAlive()) {
      throw new BrokerException(Objects.requireNonNull(liveness.failure()));
    }
    liveness.beat(); // The client pings the broker by itself.
  }

  @Override
  public boolean isAlive() {
    Exception failure = session.failure();
    if (failure != null) {
      liveness.fail(failure);
    }
    return liveness.failure() == null;
  }

  @Override
  public boolean acknowledge(InboundMessage message) {
    Receipt receipt = ((ArtemisMessage) message).receipt();
    committer.add(() -> inbox.acknowledge(receipt), 0, 0);
    return isAlive();
  }

  @Override
  public boolean confirmAcknowledgements() {
    try {
      return isAlive() && committer.awaitIdle(CONFIRM_MILLIS, clock);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  @Override
  public long received() {
    return received.get();
  }

  @Override
  public long latestReceivedAt() {
    return latestReceivedAt.get();
  }

  @Override
  public long prefetchedSince() {
    return prefetchedSince;
  }

  /** A message that may have run must come back flagged, or a new ledger would run it again. */
  @Override
  public void close() {
    inboxes.remove(queue, inbox);
    committer.end();
    if (isAlive() && committer.isIdle() && inbox.isEmpty()) {
      session.close();
    } else {
      session.drop();
    }
  }
}
