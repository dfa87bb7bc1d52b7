package dev.triage.messaging.artemis;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQQueueExistsException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ClientSession.QueueQuery;
import org.apache.activemq.artemis.core.client.impl.ClientProducerImpl;
import org.apache.activemq.artemis.core.client.impl.ClientSessionInternal;
import org.apache.activemq.artemis.utils.CompositeAddress;
import org.jspecify.annotations.Nullable;

/** Makes queues, and sends to them in one session's transaction. For one thread. */
final class CoreQueues {
  /** Above the ids that a session gives to its producers. */
  private static final AtomicInteger PRODUCER_IDS = new AtomicInteger(1 << 30);

  /**
   * A queue that is being sent to.
   *
   * @param guard a consumer that asks for nothing. Artemis drops without a word what is sent to a
   *     queue that it has just deleted, and it deletes none that has a consumer.
   */
  private record Target(SimpleString address, RoutingType type, @Nullable ClientConsumer guard) {}

  private final ClientSession session;
  private final ClientProducerImpl producer;
  private final Map<String, Target> targets = new HashMap<>();

  CoreQueues(ClientSession session) {
    this.session = session;
    // A session's own producers wait for no answer in a transaction. The broker then only logs
    // some refusals, such as a plug-in's, and commits the acknowledgement of the original.
    ClientSessionInternal internal = (ClientSessionInternal) session;
    this.producer =
        new ClientProducerImpl(
            internal,
            null,
            null,
            /* blockOnNonDurableSend= */ true,
            /* blockOnDurableSend= */ true,
            /* autoGroup= */ false,
            null,
            ActiveMQClient.DEFAULT_MIN_LARGE_MESSAGE_SIZE,
            internal.getSessionContext(),
            PRODUCER_IDS.incrementAndGet());
    internal.addProducer(producer);
    internal.getSessionContext().createProducer(producer);
  }

  /** Makes an anycast queue that the broker never deletes, unless the name is in use. */
  static QueueQuery create(ClientSession session, QueueConfiguration queue)
      throws ActiveMQException {
    QueueQuery found = session.queueQuery(queue.getName());
    if (found.isExists()) {
      return found;
    }
    try {
      session.createQueue(
          queue.setRoutingType(RoutingType.ANYCAST).setDurable(true).setAutoDelete(false));
    } catch (ActiveMQQueueExistsException e) {
      // Another client was quicker.
    }
    return session.queueQuery(queue.getName());
  }

  static long count(ClientSession session, String queue) throws ActiveMQException {
    QueueQuery found = session.queueQuery(SimpleString.of(queue));
    return found.isExists() ? found.getMessageCount() : 0;
  }

  /** Returns when the broker has taken it into the transaction, or it is among the pending. */
  void send(String queue, ClientMessage message, @Nullable PendingSends pending)
      throws ActiveMQException {
    Target target = targets.get(queue);
    if (target == null || target.guard() == null || target.guard().isClosed()) {
      target = find(queue);
      targets.put(queue, target);
    }
    message.setRoutingType(target.type()).setAddress(target.address());
    if (pending == null || !pending.trySend(session, message, producer.getID())) {
      producer.send(target.address(), message);
    }
  }

  /** The client closes a guard some time after an operator has deleted its queue by force. */
  void forgetIfDeleted(String queue) throws ActiveMQException {
    if (targets.containsKey(queue) && !session.queueQuery(SimpleString.of(queue)).isExists()) {
      targets.remove(queue);
    }
  }

  /** By address and name, so that no other queue of the address gets the message. */
  private Target find(String queue) throws ActiveMQException {
    QueueQuery found = create(session, QueueConfiguration.of(queue));
    return new Target(
        CompositeAddress.toFullyQualified(found.getAddress(), found.getName()),
        found.getRoutingType(),
        found.getMaxConsumers() < 0 ? session.createConsumer(queue, null, 0, -1, false) : null);
  }
}
