package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.QueueScan;
import dev.triage.messaging.client.GroupCommit;
import dev.triage.messaging.client.JmsQueueClient;
import dev.triage.messaging.client.SharedConnection;
import dev.triage.util.Clock;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.jspecify.annotations.Nullable;

/** Connects when there is something to do. Each scan and each {@link #sendAll} connects anew. */
public final class ActiveMqQueueClient extends JmsQueueClient {
  private final GroupCommit<ActiveMQMessage> commits = new GroupCommit<>(this::commit);
  private final ActiveMqBroker broker;
  private final Clock clock;
  private final SharedConnection<ActiveMQConnection> connection;

  public ActiveMqQueueClient(ActiveMqBroker broker, Clock clock) {
    super(broker.asFactory());
    this.broker = broker;
    this.clock = clock;
    this.connection = new SharedConnection<>(broker.connector());
  }

  /**
   * Transacted, because a plain send that times out can still arrive. Here only the commit can
   * leave that doubt.
   */
  @Override
  public void send(String queue, InboundMessage original) throws BrokerException {
    ActiveMQMessage message = ActiveMqMessage.unwrap(original);
    commits.send(queue, message, message.getSize());
  }

  private void commit(String queue, List<ActiveMQMessage> messages) throws BrokerException {
    try (TransactedSender sender = new TransactedSender(connection.get(), clock)) {
      for (ActiveMQMessage message : messages) {
        sender.send(queue, message, true);
      }
      sender.commit();
    }
  }

  @Override
  public @Nullable QueueScan scan(String queue) throws BrokerException {
    ActiveMQConnection leased = broker.lease(LEASE + queue, UnaryOperator.identity());
    if (leased == null) {
      return null;
    }
    try {
      return new ActiveMqQueueScan(leased, queue, clock);
    } catch (BrokerException | RuntimeException | Error e) {
      ActiveMqBroker.close(leased);
      throw e;
    }
  }

  @Override
  public boolean isKnownEmpty(String queue) {
    try {
      return ActiveMqQueueScan.isEmpty(connection.get(), queue);
    } catch (BrokerException e) {
      return false;
    }
  }

  @Override
  public void close() {
    connection.close();
  }
}
