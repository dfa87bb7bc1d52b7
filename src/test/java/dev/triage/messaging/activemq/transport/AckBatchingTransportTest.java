package dev.triage.messaging.activemq.transport;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.PolicyBroker;
import dev.triage.testing.Queues;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.transport.Transport;
import org.junit.jupiter.api.Test;

class AckBatchingTransportTest {
  private final List<Runnable> flushes = new ArrayList<>();

  @Test
  void acknowledgementsAfterTheFirstWaitForTheFlushOrTheNextCommand() throws Exception {
    try (PolicyBroker broker = new PolicyBroker(policy -> {});
        Queues other = new Queues(broker.url());
        Queues batching = new Queues(factoryFor(broker.url()))) {
      other.sendAll("in", 5, (session, n) -> session.createTextMessage("" + n));
      Session session =
          batching.connection().createSession(false, ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE);
      MessageConsumer consumer = session.createConsumer(session.createQueue("in"));

      acknowledge(consumer, 3);
      until("the first", () -> other.browse("in").size() == 4);
      assertThat(flushes).hasSize(1);

      batching.send("out", "a command that has an answer");
      assertThat(other.browse("in")).hasSize(2);

      acknowledge(consumer, 2);
      assertThat(other.browse("in")).hasSize(2);
      flushes.remove(0).run();
      until("the last", () -> other.browse("in").isEmpty());
    }
  }

  private ActiveMQConnectionFactory factoryFor(String url) {
    return new ActiveMQConnectionFactory(url) {
      @Override
      protected Transport createTransport() throws JMSException {
        return AckBatchingTransport.to(brokerURL, flushes::add);
      }
    };
  }

  private static void acknowledge(MessageConsumer consumer, int count) throws JMSException {
    for (int i = 0; i < count; i++) {
      consumer.receive(30_000).acknowledge();
    }
  }
}
