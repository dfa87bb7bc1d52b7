package dev.triage.messaging.artemis;

import dev.triage.messaging.artemis.ArtemisMarks.Stored;
import dev.triage.messaging.artemis.ArtemisMessage.Headers;
import dev.triage.messaging.artemis.ArtemisMessage.Receipt;
import dev.triage.messaging.client.Liveness;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.jspecify.annotations.Nullable;

/** The messages that one subscription has received, from its own queue or from a wait queue. */
final class Inbox {
  /** For the receiver's thread. */
  @Nullable Stored mark;

  private final CoreSession session;
  private final Liveness liveness;
  private final AtomicLong unacknowledged = new AtomicLong();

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
    unacknowledged.incrementAndGet();
    return placed(message, message.head());
  }

  /** The message with these headers, and with its time on the right side of the mark. */
  ArtemisMessage placed(ArtemisMessage message, Headers head) {
    return message.with(head, mark == null ? head.time() : mark.place(head));
  }

  /** For the {@link Committer}'s thread. */
  void acknowledge(Receipt receipt) throws ActiveMQException {
    session.acknowledge(receipt);
    unacknowledged.decrementAndGet();
  }

  boolean isEmpty() {
    return unacknowledged.get() == 0;
  }
}
