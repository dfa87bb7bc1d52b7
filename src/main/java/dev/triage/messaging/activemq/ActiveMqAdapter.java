package dev.triage.messaging.activemq;

import dev.triage.messaging.Consumers;
import dev.triage.messaging.QueueClient;
import dev.triage.messaging.QueueCounter;
import dev.triage.messaging.QueueProbe;
import dev.triage.messaging.activemq.topics.ActiveMqTopics;
import dev.triage.messaging.client.BrokerAdapter;
import dev.triage.messaging.client.Connector;
import dev.triage.messaging.topics.TopicBroker;
import dev.triage.util.Clock;
import jakarta.jms.ConnectionFactory;

/** ActiveMQ Classic. */
public record ActiveMqAdapter(ActiveMqBroker broker) implements BrokerAdapter {

  @Override
  public Consumers consumers(Clock clock) {
    return new ActiveMqConsumers(broker, clock);
  }

  @Override
  public QueueClient queues(Clock clock) {
    return new ActiveMqQueueClient(broker, clock);
  }

  @Override
  public QueueProbe probe() {
    return new ActiveMqProbe(broker);
  }

  @Override
  public QueueCounter counter() {
    return new ActiveMqCounter(broker);
  }

  @Override
  public TopicBroker topics() {
    return new ActiveMqTopics(broker);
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
    return Long.MAX_VALUE;
  }

  @Override
  public String toString() {
    return broker.toString();
  }
}
