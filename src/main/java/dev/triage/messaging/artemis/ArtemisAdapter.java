package dev.triage.messaging.artemis;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.Consumers;
import dev.triage.messaging.QueueClient;
import dev.triage.messaging.QueueCounter;
import dev.triage.messaging.QueueProbe;
import dev.triage.messaging.activemq.ActiveMqAdapter;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.client.BrokerAdapter;
import dev.triage.messaging.client.Connector;
import dev.triage.messaging.client.JmsQueueClient;
import dev.triage.messaging.topics.TopicBroker;
import dev.triage.util.Clock;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;

/** ActiveMQ Artemis. */
public record ArtemisAdapter(ArtemisBroker broker) implements BrokerAdapter {
  /**
   * While a queue is paged, Artemis stops sending at 20 MB that are unacknowledged. A feed must be
   * full before that, also with what is sent ahead.
   */
  private static final long PAGED_BYTES = 16L << 20;

  /**
   * Asks the broker what it is, and throws if it cannot be asked. OpenWire goes first, since
   * Artemis can answer it, whereas Classic logs Core as a broken connection.
   */
  public static BrokerAdapter orClassic(ActiveMqBroker classic) throws BrokerException {
    JMSException overOpenWire = null;
    try {
      if (classic.isSurelyClassic()) {
        return new ActiveMqAdapter(classic);
      }
    } catch (JMSException e) {
      overOpenWire = e;
    }
    ArtemisBroker artemis = new ArtemisBroker(classic);
    try {
      artemis.connect().close();
      return new ArtemisAdapter(artemis);
    } catch (BrokerException overCore) {
      if (overOpenWire == null) {
        return new ActiveMqAdapter(classic);
      }
      throw JmsQueueClient.isRefusal(overCore) ? overCore : new BrokerException(overOpenWire);
    }
  }

  @Override
  public Consumers consumers(Clock clock) {
    return new ArtemisConsumers(broker, clock);
  }

  @Override
  public QueueClient queues(Clock clock) {
    return new ArtemisQueueClient(broker, clock);
  }

  @Override
  public QueueProbe probe() {
    return new ArtemisProbe(broker);
  }

  @Override
  public QueueCounter counter() {
    return new ArtemisProbe(broker);
  }

  @Override
  public TopicBroker topics() {
    return new ArtemisTopics(broker);
  }

  @Override
  public ConnectionFactory asFactory() {
    return broker.asFactory();
  }

  @Override
  public Connector<?> connector() {
    return broker.connector();
  }

  @Override
  public long mostUnacknowledgedBytes() {
    return PAGED_BYTES;
  }

  @Override
  public String toString() {
    return broker.toString();
  }
}
