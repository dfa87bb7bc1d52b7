package dev.triage.messaging.artemis;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.QueueProbe;
import java.util.Optional;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.jspecify.annotations.Nullable;

/** Finds a message that the broker does not send. A browser sees only those that nobody has. */
final class ArtemisProbe implements QueueProbe {
  private final SharedSession shared;

  ArtemisProbe(ArtemisBroker broker) {
    this.shared = new SharedSession(broker);
  }

  /** The broker keeps no times. One that has only just come is gone at the next look. */
  @Override
  public @Nullable Unsent find(
      String queue, @Nullable String selector, long cameBefore, @Nullable Long cameAfter)
      throws BrokerException {
    Optional<ClientMessage> first =
        shared.use(
            session -> {
              try (ClientConsumer browser = session.consume(queue, selector, 0, true)) {
                return Optional.ofNullable(browser.receiveImmediate());
              }
            });
    return first.map(message -> new Unsent(CoreFormat.idOf(message), 0, 0)).orElse(null);
  }

  @Override
  public @Nullable Unsent findAgain(String queue, @Nullable String selector, Unsent last)
      throws BrokerException {
    return last.equals(find(queue, selector, 0, null)) ? last : null;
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
