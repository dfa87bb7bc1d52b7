package dev.triage.messaging.client;

import dev.triage.messaging.Consumers;
import dev.triage.messaging.QueueClient;
import dev.triage.messaging.QueueCounter;
import dev.triage.messaging.QueueProbe;
import dev.triage.messaging.topics.TopicBroker;
import dev.triage.util.Clock;
import jakarta.jms.ConnectionFactory;

/** Makes all that an instance needs of one kind of broker. Its text is fit for a log. */
public interface BrokerAdapter {
  Consumers consumers(Clock clock);

  QueueClient queues(Clock clock);

  QueueProbe probe();

  QueueCounter counter();

  TopicBroker topics();

  /** For Spring and Camel, which want a factory. */
  ConnectionFactory asFactory();

  Connector<?> connector();

  /** How many bytes of unacknowledged messages a feed can count on being sent. */
  long mostUnacknowledgedBytes();
}
