package dev.triage.messaging.artemis;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.QueueScan;
import dev.triage.messaging.artemis.ArtemisMessage.Receipt;
import dev.triage.messaging.client.IdSelector;
import dev.triage.util.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQInterruptedException;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A scan in the session that has its lease. It acknowledges only as it commits, and closes in
 * order, so the dead letters that it leaves have used up none of their deliveries.
 */
final class ArtemisQueueScan implements QueueScan {
  private static final int WINDOW = 1 << 20;

  private final CoreSession session;
  private final String name;
  private final Clock clock;
  private final List<Receipt> removed = new ArrayList<>();
  private @Nullable ClientConsumer consumer;
  private long received;

  /** The messages on the queue that this scan has received or sent. */
  private long known;

  private boolean shared;

  ArtemisQueueScan(CoreSession session, String name, Clock clock) {
    this.session = session;
    this.name = name;
    this.clock = clock;
  }

  /** A selector misses what the broker has paged to disk and not read back. */
  @Override
  public boolean lookUp(Set<String> ids) throws BrokerException {
    consumer = consume(IdSelector.of(ids));
    return true;
  }

  private ClientConsumer consume(@Nullable String selector) throws BrokerException {
    return CoreSession.from(() -> session.consume(name, selector, WINDOW, false));
  }

  @Override
  public @Nullable Item next(long waitMillis) throws BrokerException {
    if (consumer == null) {
      consumer = consume(null);
    }
    try {
      ArtemisMessage message = CoreSession.next(consumer, waitMillis, () -> {});
      if (message == null) {
        return null;
      }
      long sentAs = session.numberOf(message.id());
      known += sentAs == 0 ? 1 : 0;
      return new Item(++received, sentAs, (int) message.size(), message);
    } catch (ActiveMQInterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } catch (ActiveMQException e) {
      throw new BrokerException(e);
    }
  }

  @Override
  public long move(Item item, String to, InboundMessage message) throws BrokerException {
    remove(item);
    known += to.equals(name) ? 1 : 0;
    return CoreSession.from(
        () -> session.send(to, (ArtemisMessage) message, to.equals(name), clock));
  }

  @Override
  public void remove(Item item) {
    known--;
    removed.add(((ArtemisMessage) item.message()).receipt());
  }

  @Override
  public void commit() throws BrokerException {
    try {
      for (Receipt receipt : removed) {
        session.acknowledge(receipt);
      }
      removed.clear();
      session.commit();
      noteOtherConsumers();
    } catch (ActiveMQException e) {
      throw new BrokerException(e);
    }
  }

  @Override
  public boolean isEmpty() throws BrokerException {
    return CoreSession.from(() -> session.count(name) == 0);
  }

  /** A browse hides what a consumer has, and the count alone also grows with new dead letters. */
  @Override
  public boolean mayHavePassedOver() throws BrokerException {
    return CoreSession.from(() -> noteOtherConsumers() && session.count(name) > known);
  }

  /** Whether the queue has had any, as far as this scan has seen. */
  private boolean noteOtherConsumers() throws ActiveMQException {
    shared = shared || session.core.queueQuery(SimpleString.of(name)).getConsumerCount() > 1;
    return shared;
  }

  @Override
  public void close() {
    session.close();
  }
}
