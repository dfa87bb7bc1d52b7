package dev.triage.messaging.artemis;

import dev.triage.messaging.artemis.ArtemisMarks.Stored;
import dev.triage.messaging.artemis.ArtemisMessage.Headers;
import dev.triage.messaging.artemis.ArtemisMessage.Receipt;
import dev.triage.messaging.client.Liveness;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.core.client.impl.ClientConsumerInternal;
import org.jspecify.annotations.Nullable;

/** The messages that one subscription has received, from its own queue or from a wait queue. */
final class Inbox {
  /** For the receiver's thread. */
  @Nullable Stored mark;

  private final CoreSession session;
  private final Liveness liveness;

  /** The queues that they came from, by the broker's own ids. */
  private final Map<Long, SimpleString> unacknowledged = new ConcurrentHashMap<>();

  Inbox(CoreSession session, Liveness liveness) {
    this.session = session;
    this.liveness = liveness;
  }

  /** A large message may take longer to come than a silent process is trusted. */
  @Nullable ArtemisMessage next(ClientConsumer from, long waitMillis) throws ActiveMQException {
    ArtemisMessage message = CoreSession.next(from, waitMillis, liveness::beat);
    if (message == null) {
      return null;
    }
    unacknowledged.put(message.receipt().id(), ((ClientConsumerInternal) from).getQueueName());
    return placed(message, message.head());
  }

  /** The message with these headers, and with its time on the right side of the mark. */
  ArtemisMessage placed(ArtemisMessage message, Headers head) {
    return message.with(head, mark == null ? head.time() : mark.place(head));
  }

  /** For the {@link Committer}'s thread. */
  void acknowledge(Receipt receipt) throws ActiveMQException {
    session.acknowledge(receipt);
    unacknowledged.remove(receipt.id());
  }

  boolean isEmpty() {
    return unacknowledged.isEmpty();
  }

  boolean has(long brokersId) {
    return unacknowledged.containsKey(brokersId);
  }

  int countFrom(String queue) {
    return Collections.frequency(unacknowledged.values(), SimpleString.of(queue));
  }
}
