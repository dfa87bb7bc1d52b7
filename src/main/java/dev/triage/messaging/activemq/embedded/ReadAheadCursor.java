package dev.triage.messaging.activemq.embedded;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.region.MessageReference;
import org.apache.activemq.broker.region.Queue;
import org.apache.activemq.broker.region.cursors.StoreQueueCursor;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * A queue's cursor that stays only a few megabytes ahead of what its consumer has been sent.
 * ActiveMQ counts its prefetch and its page in messages, so each queue of large ones would take all
 * the memory that it may, and a few such queues would leave none for the others.
 */
class ReadAheadCursor extends StoreQueueCursor {
  private record Unsent(MessageReference message, int bytes) {}

  private static final long MOST_BYTES = 4 << 20;

  private final Broker broker;
  private final Queue queue;
  private final Map<MessageId, Unsent> unsent = new ConcurrentHashMap<>();
  private final AtomicLong unsentBytes = new AtomicLong();

  ReadAheadCursor(Broker broker, Queue queue) {
    super(broker, queue);
    this.broker = broker;
    this.queue = queue;
  }

  @Override
  public synchronized boolean hasNext() {
    if (unsentBytes.get() >= MOST_BYTES) {
      forgetRemoved();
    }
    return (unsentBytes.get() < MOST_BYTES || mayNeedLaterMessages()) && super.hasNext();
  }

  /** A message can leave its queue without being sent, as when it expires. */
  private void forgetRemoved() {
    unsent.forEach(
        (id, entry) -> {
          if (entry.message.getReferenceCount() <= 0) {
            forget(id);
          }
        });
  }

  /** A browser ends where the cursor does, and a selector or a second consumer passes messages. */
  private boolean mayNeedLaterMessages() {
    var filter = (ReadAheadFilter) broker.getRoot().getAdaptor(ReadAheadFilter.class);
    List<ConsumerInfo> consumers = filter.consumersOf(queue.getActiveMQDestination());
    return consumers.size() > 1
        || consumers.stream().anyMatch(it -> it.isBrowser() || it.getSelector() != null);
  }

  @Override
  public synchronized @Nullable MessageReference next() {
    MessageReference message = super.next();
    if (message != null) {
      Unsent entry = new Unsent(message, message.getSize());
      if (unsent.putIfAbsent(message.getMessageId(), entry) == null) {
        unsentBytes.addAndGet(entry.bytes);
      }
    }
    return message;
  }

  /** The message has been sent, or has left the queue. */
  void forget(MessageId id) {
    Unsent entry = unsent.remove(id);
    if (entry != null && unsentBytes.getAndAdd(-entry.bytes) >= MOST_BYTES) {
      queue.wakeup();
    }
  }
}
