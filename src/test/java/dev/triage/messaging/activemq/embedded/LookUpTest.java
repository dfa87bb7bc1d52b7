package dev.triage.messaging.activemq.embedded;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.messaging.QueueScan;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.ActiveMqQueueClient;
import dev.triage.testing.Queues;
import dev.triage.util.Clock;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.util.ByteSequence;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LookUpTest {
  private static final String QUEUE = "DLQ.deep";
  private static final int DEPTH = 2_000;

  private EmbeddedBroker broker;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyMessageThatIsNotTakenStaysOnTheQueueOnce(boolean restart, @TempDir Path store)
      throws Exception {
    broker = EmbeddedBroker.start(store, 0, 0, Clock.system());
    try {
      fill();
      if (restart) {
        broker.close();
        broker = EmbeddedBroker.start(store, 0, 0, Clock.system());
      }

      lookUp(Set.of("3", "700", "800", "899"), Set.of("3", "800"));
      lookUp(Set.of("600", "700"), Set.of("700"));
      lookUp(IntStream.range(1_000, DEPTH).mapToObj(String::valueOf).collect(toSet()), Set.of());

      List<String> left = new ArrayList<>(List.of("unreadable", "new"));
      IntStream.range(0, DEPTH).forEach(number -> left.add("" + number));
      left.removeAll(Set.of("3", "700", "800"));
      try (Queues queues = new Queues(broker.url())) {
        queues.send(QUEUE, "new");
        Session session = queues.connection().createSession(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(session.createQueue(QUEUE));
        List<String> read = new ArrayList<>();
        while (read.size() < left.size()) {
          read.add(consumer.receive(30_000).getBody(String.class));
        }
        session.commit();
        assertThat(read).containsExactlyInAnyOrderElementsOf(left).endsWith("new");
        assertThat(queues.browse(QUEUE)).isEmpty();
        assertThat(queues.browse("ActiveMQ.DLQ")).isEmpty();
      }
    } finally {
      broker.close();
    }
  }

  private void fill() {
    try (Queues queues = new Queues(broker.url())) {
      queues.send(
          QUEUE,
          session -> {
            ActiveMQMessage message = (ActiveMQMessage) session.createTextMessage("unreadable");
            message.setMarshalledProperties(new ByteSequence(new byte[] {0, 0, 0, 1, 0, 9}));
            return message;
          });
      queues.sendAll(
          QUEUE,
          DEPTH,
          (session, number) -> {
            Message message = session.createTextMessage("" + number);
            message.setStringProperty("triageId", "" + number);
            return message;
          });
    }
  }

  private void lookUp(Set<String> ids, Set<String> toRemove) throws Exception {
    ActiveMqBroker remote = new ActiveMqBroker(broker.url(), ActiveMqBroker.Access.OPEN);
    try (ActiveMqQueueClient client = new ActiveMqQueueClient(remote, Clock.system());
        QueueScan scan = client.scan(QUEUE)) {
      assertThat(scan.lookUp(ids)).isTrue();
      List<Object> found = new ArrayList<>();
      while (found.size() < ids.size()) {
        QueueScan.Item item = scan.next(30_000);
        found.add(item.message().body());
        if (toRemove.contains(item.message().body())) {
          scan.remove(item);
        }
      }
      scan.commit();
      assertThat(found).containsExactlyInAnyOrderElementsOf(ids);
    }
  }
}
