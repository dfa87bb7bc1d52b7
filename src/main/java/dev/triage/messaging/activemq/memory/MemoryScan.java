package dev.triage.messaging.activemq.memory;

import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.QueueScan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A scan of a queue in memory. */
final class MemoryScan implements QueueScan {
  private final Queues queues;
  private final String queue;
  private final List<Runnable> uncommitted = new ArrayList<>();
  private final Map<Long, Long> movesBySequence = new HashMap<>();
  private long lastSequence;
  private long read;
  private long moves;

  MemoryScan(Queues queues, String queue) {
    this.queues = queues;
    this.queue = queue;
  }

  @Override
  public @Nullable Item next(long waitMillis) {
    InboundMessage message = queues.firstAfter(queue, lastSequence);
    if (message == null) {
      return null;
    }
    lastSequence = message.sequence();
    long sentAs = movesBySequence.getOrDefault(lastSequence, 0L);
    return new Item(++read, sentAs, (int) message.size(), message);
  }

  @Override
  public long move(Item item, String to, InboundMessage message) {
    long number = ++moves;
    remove(item);
    uncommitted.add(() -> movesBySequence.put(queues.add(to, message).sequence(), number));
    return number;
  }

  @Override
  public void remove(Item item) {
    uncommitted.add(() -> queues.remove(queue, item.message()));
  }

  @Override
  public void commit() {
    synchronized (queues) {
      uncommitted.forEach(Runnable::run);
    }
    uncommitted.clear();
  }

  @Override
  public boolean isEmpty() {
    return queues.firstAfter(queue, 0) == null;
  }

  @Override
  public boolean mayHavePassedOver() {
    return false;
  }

  @Override
  public void close() {}
}
