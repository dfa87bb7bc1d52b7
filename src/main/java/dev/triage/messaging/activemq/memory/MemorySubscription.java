package dev.triage.messaging.activemq.memory;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.Subscription;
import dev.triage.messaging.WaitQueues;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The one subscription that a queue in memory ever has. */
final class MemorySubscription implements Subscription {
  private final Queues queues;
  private final String queue;
  private final boolean selects;
  private @Nullable OwnerMark mark;
  private Predicate<InboundMessage> selector = message -> true;
  private long lastSequence;
  private final AtomicLong received = new AtomicLong();
  private volatile long latestReceivedAt;
  private volatile boolean closed;

  MemorySubscription(Queues queues, String queue, boolean selects) {
    this.queues = queues;
    this.queue = queue;
    this.selects = selects;
  }

  @Override
  public boolean isLeased() {
    return true;
  }

  @Override
  public @Nullable OwnerMark readMark() {
    return mark;
  }

  @Override
  public void writeMark(
      String ledger,
      boolean sharedLedger,
      boolean tookOver,
      String progress,
      @Nullable Long inheritedUntil) {
    long now = queues.clock.millis();
    mark = new OwnerMark(ledger, sharedLedger, tookOver, now, progress, inheritedUntil, null);
  }

  @Override
  public WaitQueues openWaitQueues() throws BrokerException {
    throw new WaitQueues.ForbiddenException(new BrokerException("A sandbox has no wait queues."));
  }

  @Override
  public void subscribe(@Nullable String text, boolean ordered) {
    selector = Messages.selector(selects ? text : null);
  }

  @Override
  public List<InboundMessage> receive(long waitMillis) {
    InboundMessage next;
    while ((next = queues.firstAfter(queue, lastSequence)) != null) {
      lastSequence = next.sequence();
      if (selector.test(next)) {
        received.incrementAndGet();
        latestReceivedAt = next.receivedAt();
        return List.of(next);
      }
    }
    return List.of();
  }

  @Override
  public boolean wasOvertaken(String key, InboundMessage message) {
    return false;
  }

  @Override
  public void heartbeat() {}

  @Override
  public boolean isAlive() {
    return !closed;
  }

  @Override
  public boolean acknowledge(InboundMessage message) {
    queues.remove(queue, message);
    return true;
  }

  @Override
  public boolean confirmAcknowledgements() {
    return true;
  }

  @Override
  public long received() {
    return received.get();
  }

  @Override
  public long latestReceivedAt() {
    return latestReceivedAt;
  }

  @Override
  public void close() {
    closed = true;
  }
}
