package dev.triage.messaging.activemq.memory;

import dev.triage.messaging.InboundMessage;
import dev.triage.util.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.jspecify.annotations.Nullable;

/** The messages of every queue, by their sequence numbers. Its lock makes a commit atomic. */
final class Queues {
  final Clock clock;
  private final Runnable onArrival;
  private final Map<String, NavigableMap<Long, InboundMessage>> byName = new HashMap<>();
  private long sequence;

  Queues(Clock clock, Runnable onArrival) {
    this.clock = clock;
    this.onArrival = onArrival;
  }

  InboundMessage add(String queue, InboundMessage message) {
    return add(new ActiveMQQueue(queue), List.of(queue), message);
  }

  /** Puts one message, which was sent to this destination, on each of the queues. */
  synchronized InboundMessage add(
      ActiveMQDestination to, List<String> queues, InboundMessage message) {
    InboundMessage stored = Messages.stored(message, to, ++sequence, clock.millis());
    queues.forEach(queue -> named(queue).put(sequence, stored));
    onArrival.run();
    return stored;
  }

  synchronized @Nullable InboundMessage firstAfter(String queue, long sequence) {
    var next = named(queue).higherEntry(sequence);
    return next == null ? null : next.getValue();
  }

  synchronized void remove(String queue, InboundMessage message) {
    named(queue).remove(message.sequence());
  }

  synchronized List<InboundMessage> browse(String queue) {
    return List.copyOf(named(queue).values());
  }

  private NavigableMap<Long, InboundMessage> named(String queue) {
    return byName.computeIfAbsent(queue, name -> new TreeMap<>());
  }
}
