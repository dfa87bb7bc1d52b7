package dev.triage.messaging.activemq;

import dev.triage.messaging.Broker;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.OwnerMark;
import dev.triage.util.Clock;
import jakarta.jms.JMSException;
import java.util.function.BooleanSupplier;
import org.apache.activemq.ActiveMQConnection;
import org.jspecify.annotations.Nullable;

/** Connects feeds to their queues on ActiveMQ Classic. */
public final class ActiveMqConsumers implements Broker, AutoCloseable {
  private final ActiveMqBroker broker;
  private final Clock clock;

  /** A feed's own connection reads nothing, answers included, while the feed is full. */
  private volatile @Nullable ActiveMQConnection forMarks;

  public ActiveMqConsumers(ActiveMqBroker broker, Clock clock) {
    this.broker = broker;
    this.clock = clock;
  }

  /** The lease is the JMS client id. */
  @Override
  public @Nullable ActiveMqSubscription lease(String queue) throws BrokerException {
    try {
      return new ActiveMqSubscription(broker, queue, true, clock);
    } catch (JMSException e) {
      if (ActiveMqBroker.isTaken(e)) {
        return null;
      }
      throw new BrokerException(e);
    }
  }

  @Override
  public ActiveMqSubscription join(String queue) throws BrokerException {
    try {
      return new ActiveMqSubscription(broker, queue, false, clock);
    } catch (JMSException e) {
      throw new BrokerException(e);
    }
  }

  @Override
  public boolean advanceMark(
      String queue, OwnerMark mark, String progress, BooleanSupplier stillServing)
      throws BrokerException {
    try {
      return new MarkQueue(forMarks(), queue).advance(mark, progress, stillServing);
    } catch (JMSException e) {
      throw new BrokerException(e);
    }
  }

  private synchronized ActiveMQConnection forMarks() throws JMSException {
    ActiveMQConnection open = broker.reconnect(forMarks);
    forMarks = open;
    return open;
  }

  @Override
  public void close() {
    ActiveMqBroker.close(forMarks);
  }
}
