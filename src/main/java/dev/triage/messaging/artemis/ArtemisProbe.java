package dev.triage.messaging.artemis;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.QueueCounter;
import dev.triage.messaging.QueueProbe;
import dev.triage.messaging.WaitQueues;
import java.util.Optional;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.jspecify.annotations.Nullable;

/**
 * Counts a queue, and finds a message that the broker does not send. A browser sees those that
 * nobody has, but on a paging queue it also sees those that a consumer has not acknowledged.
 */
final class ArtemisProbe implements QueueProbe, QueueCounter {
  private final ArtemisBroker broker;
  private final SharedSession shared;

  ArtemisProbe(ArtemisBroker broker) {
    this.broker = broker;
    this.shared = new SharedSession(broker);
  }

  /** The broker keeps no times. One that has only just come is gone at the next look. */
  @Override
  public @Nullable Unsent find(
      String queue, @Nullable String selector, long cameBefore, @Nullable Long cameAfter)
      throws BrokerException {
    return shared
        .use(session -> firstNotReceived(session, queue, selector))
        .map(message -> new Unsent(CoreFormat.idOf(message), 0, 0))
        .orElse(null);
  }

  private Optional<ClientMessage> firstNotReceived(
      CoreSession session, String queue, @Nullable String selector) throws ActiveMQException {
    Inbox own = broker.inboxes.get(queue);
    if (own != null && session.count(queue) <= own.countFrom(queue)) {
      return Optional.empty();
    }
    try (ClientConsumer browser = session.consume(queue, selector, 0, true)) {
      ClientMessage message = browser.receiveImmediate();
      while (message != null && own != null && own.has(message.getMessageID())) {
        message = browser.receiveImmediate();
      }
      return Optional.ofNullable(message);
    }
  }

  @Override
  public @Nullable Unsent findAgain(String queue, @Nullable String selector, Unsent last)
      throws BrokerException {
    return last.equals(find(queue, selector, 0, null)) ? last : null;
  }

  /** The wait queues go first, so that a message on its way there is not counted twice. */
  @Override
  public Depth count(String queue) throws BrokerException {
    return shared.use(
        session -> {
          Depth sum = Depth.EMPTY;
          int waitQueues = session.count(WaitQueues.indexOf(queue)) == 0 ? 0 : WaitQueues.COUNT;
          for (int i = 0; i < waitQueues; i++) {
            sum = sum.plus(depthOf(session, WaitQueues.nameOf(queue, i)));
          }
          return sum.plus(depthOf(session, queue));
        });
  }

  private static Depth depthOf(CoreSession session, String queue) throws ActiveMQException {
    long count = session.count(queue);
    if (count == 0) {
      return Depth.EMPTY;
    }
    try (ClientConsumer browser = session.consume(queue, null, 0, true)) {
      ClientMessage first = browser.receiveImmediate();
      return new Depth(count, true, first == null ? 0 : first.getTimestamp());
    }
  }

  @Override
  public @Nullable Browsed browse(String queue, @Nullable String selector) {
    return null;
  }

  @Override
  public String advice(int unacknowledged) {
    return "See whether the queue is paused on the broker, or has another consumer. If its address"
        + " is paging, raise max-read-page-bytes.";
  }

  @Override
  public void close() {
    shared.close();
  }
}
