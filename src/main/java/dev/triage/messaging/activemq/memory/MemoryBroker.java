package dev.triage.messaging.activemq.memory;

import dev.triage.messaging.Broker;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.DurableSubscription;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.QueueClient;
import dev.triage.messaging.QueueProbe;
import dev.triage.messaging.QueueScan;
import dev.triage.messaging.Subscription;
import dev.triage.util.Clock;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.filter.DestinationFilter;
import org.jspecify.annotations.Nullable;

/** A broker for one instance, which never fails, never waits and has no thread of its own. */
public final class MemoryBroker implements Broker, QueueClient, QueueProbe {
  private final Queues queues;
  private final boolean selects;

  /** Without {@code selects}, a subscription gets every message, whatever its selector. */
  public MemoryBroker(Clock clock, boolean selects, Runnable onArrival) {
    this.queues = new Queues(clock, onArrival);
    this.selects = selects;
  }

  /**
   * Sends a new message, and returns it as a consumer gets it.
   *
   * @param body a String, a byte array or a Map
   * @param headers properties, and JMS headers such as JMSXGroupID
   * @throws IllegalArgumentException for what JMS cannot carry
   */
  public InboundMessage put(String queue, Object body, Map<String, ?> headers) {
    return queues.add(queue, Messages.create(body, headers));
  }

  /** The same for a message of a subscription's topic, which no other subscription gets. */
  public InboundMessage put(DurableSubscription to, Object body, Map<String, ?> headers) {
    return queues.add(
        new ActiveMQTopic(to.topic()), List.of(to.queue()), Messages.create(body, headers));
  }

  /**
   * Puts a message on the queue of each subscription that it matches. False if none has its topic.
   */
  public boolean publish(
      String topic, Object body, Map<String, ?> headers, List<DurableSubscription> all) {
    ActiveMQTopic to = new ActiveMQTopic(topic);
    InboundMessage message = Messages.create(body, headers);
    List<DurableSubscription> ofTopic =
        all.stream()
            .filter(it -> DestinationFilter.parseFilter(new ActiveMQTopic(it.topic())).matches(to))
            .toList();
    List<String> selecting =
        ofTopic.stream()
            .filter(it -> Messages.selector(it.selector()).test(message))
            .map(DurableSubscription::queue)
            .toList();
    queues.add(to, selecting, message);
    return !ofTopic.isEmpty();
  }

  /** All that is not acknowledged, oldest first. */
  public List<InboundMessage> browse(String queue) {
    return queues.browse(queue);
  }

  @Override
  public Subscription lease(String queue) {
    return new MemorySubscription(queues, queue, selects);
  }

  @Override
  public Subscription join(String queue) {
    throw new IllegalStateException("The only instance always has the lease.");
  }

  /** Only another ledger would read the progress. */
  @Override
  public boolean advanceMark(
      String queue, OwnerMark mark, String progress, BooleanSupplier stillServing) {
    return true;
  }

  @Override
  public void send(String queue, InboundMessage message) {
    queues.add(queue, message);
  }

  @Override
  public void sendAll(String queue, List<?> bodies, Map<String, String> headers) {
    bodies.forEach(body -> put(queue, body, headers));
  }

  @Override
  public boolean isKnownEmpty(String queue) {
    return browse(queue).isEmpty();
  }

  @Override
  public boolean isForbidden(BrokerException failure) {
    return false;
  }

  @Override
  public QueueScan scan(String queue) {
    return new MemoryScan(queues, queue);
  }

  @Override
  public @Nullable Unsent find(
      String queue, @Nullable String selector, long cameBefore, @Nullable Long cameAfter) {
    return null;
  }

  @Override
  public @Nullable Unsent findAgain(String queue, @Nullable String selector, Unsent last) {
    return null;
  }

  @Override
  public String advice(int unacknowledged) {
    return "";
  }

  @Override
  public void close() {}
}
