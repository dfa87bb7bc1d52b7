package dev.triage.messaging.artemis;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.QueueScan;
import dev.triage.messaging.client.GroupCommit;
import dev.triage.messaging.client.JmsQueueClient;
import dev.triage.util.Clock;
import java.util.List;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientSession.AddressQuery;
import org.apache.activemq.artemis.api.core.client.ClientSession.QueueQuery;
import org.apache.activemq.artemis.utils.CompositeAddress;
import org.jspecify.annotations.Nullable;

/** Connects when there is something to do. Each scan and each {@link #sendAll} connects anew. */
final class ArtemisQueueClient extends JmsQueueClient {
  private final GroupCommit<ArtemisMessage> commits = new GroupCommit<>(this::commit);
  private final ArtemisBroker broker;
  private final Clock clock;
  private final SharedSession shared;

  ArtemisQueueClient(ArtemisBroker broker, Clock clock) {
    super(broker.asFactory());
    this.broker = broker;
    this.clock = clock;
    this.shared = new SharedSession(broker);
  }

  @Override
  public void send(String queue, InboundMessage message) throws BrokerException {
    commits.send(queue, (ArtemisMessage) message, message.size());
  }

  private void commit(String queue, List<ArtemisMessage> messages) throws BrokerException {
    shared.use(
        session -> {
          session.queues.forgetIfDeleted(queue);
          for (ArtemisMessage message : messages) {
            session.send(queue, message, true, clock);
          }
          session.commit();
          return messages;
        });
  }

  /** A queue's address can have another name, and other queues that would take their turns. */
  @Override
  protected String addressOf(String queue) throws BrokerException {
    SimpleString name = SimpleString.of(queue);
    QueueQuery found = shared.use(session -> session.core.queueQuery(name));
    if (found.isExists()) {
      return CompositeAddress.toFullyQualified(found.getAddress(), name).toString();
    }
    AddressQuery address = shared.use(session -> session.core.addressQuery(name));
    if (address.isExists() && !address.isSupportsAnycast()) {
      throw new BrokerException(
          queue + " is a topic. Give the name of one of its feeds, as `triage status` lists them.");
    }
    return queue;
  }

  @Override
  public @Nullable QueueScan scan(String queue) throws BrokerException {
    CoreSession leased = broker.lease(LEASE + queue);
    return leased == null ? null : new ArtemisQueueScan(leased, queue, clock);
  }

  @Override
  public boolean isKnownEmpty(String queue) {
    try {
      return shared.use(session -> session.count(queue) == 0);
    } catch (BrokerException e) {
      return false;
    }
  }

  @Override
  public void close() {
    shared.close();
  }
}
