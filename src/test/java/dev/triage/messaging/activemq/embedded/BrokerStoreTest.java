package dev.triage.messaging.activemq.embedded;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.ActiveMqConsumers;
import dev.triage.messaging.activemq.ActiveMqSubscription;
import dev.triage.testing.Queues;
import dev.triage.util.Clock;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BrokerStoreTest {
  private static final long GB = 1L << 30;

  @TempDir Path folder;

  @Test
  void aNearlyFullDiskRefusesOrHoldsUpSendersButNotTriage() throws Exception {
    AtomicLong free = new AtomicLong(GB);
    AtomicInteger looks = new AtomicInteger();
    StoreDisk disk =
        new StoreDisk(
            folder,
            () -> {
              looks.incrementAndGet();
              return free.get();
            },
            10 * GB);
    try (EmbeddedBroker broker = EmbeddedBroker.start(disk, 0, 0, Clock.system());
        Queues queues = new Queues(broker.url());
        Connection sender = new ActiveMQConnectionFactory(broker.url()).createConnection();
        Connection triage =
            new ActiveMqBroker(broker.ownUrl(), ActiveMqBroker.Access.OPEN).connect()) {
      assertThat(broker.problem()).isNull();

      free.set(GB / 10);
      assertThat(broker.problem()).contains(folder.toString(), "less than 128 MB free");
      assertThatThrownBy(() -> send(sender, "refused", DeliveryMode.PERSISTENT))
          .isInstanceOf(ResourceAllocationException.class);
      looks.set(0);
      send(sender, "sent with no wait for an answer", DeliveryMode.NON_PERSISTENT);
      until("the broker to hold it up", () -> looks.get() >= 2);
      send(triage, "a dead letter", DeliveryMode.PERSISTENT);

      free.set(GB);
      assertThat(broker.problem()).isNull();
      until("the message that was held up", () -> queues.peek("in").size() == 2);
      assertThat(queues.peek("in"))
          .extracting(message -> message.getBody(String.class))
          .containsExactly("a dead letter", "sent with no wait for an answer");
    }
  }

  @Test
  void aCorruptJournalIsNamedAndTheAdviceRecoversTheOtherMessages() throws Exception {
    storeMessages(20);
    Path store = folder.resolve("kahadb");
    try (RandomAccessFile journal = new RandomAccessFile(store + "/db-1.log", "rw")) {
      byte[] garbage = new byte[12_000];
      Arrays.fill(garbage, (byte) 0x7f);
      journal.seek(100_000);
      journal.write(garbage);
    }
    try (EmbeddedBroker broker = EmbeddedBroker.start(folder, 0, 0, Clock.system())) {
      try (ActiveMqSubscription link =
          new ActiveMqConsumers(
                  new ActiveMqBroker(broker.url(), ActiveMqBroker.Access.OPEN), Clock.system())
              .lease("in")) {
        link.subscribe(null, false);
        until("the failure", () -> broker.problem() != null);
      } catch (BrokerException stoppedFirst) {
        assertThat(broker.problem()).as(stoppedFirst.toString()).isNotNull();
      }
      assertThat(broker.problem()).contains(store.toString(), "corrupt", "db.data and db.redo");
    }

    Files.delete(store.resolve("db.data"));
    Files.delete(store.resolve("db.redo"));
    try (EmbeddedBroker broker = EmbeddedBroker.start(folder, 0, 0, Clock.system());
        Queues queues = new Queues(broker.url())) {
      assertThat(queues.peek("in")).hasSizeBetween(17, 19);
    }
  }

  @Test
  void aStoreThatCannotBeOpenedIsNamed() throws Exception {
    storeMessages(1);
    Path store = folder.resolve("kahadb");
    Files.move(store.resolve("db-1.log"), store.resolve("db-2.log"));
    assertThatThrownBy(() -> EmbeddedBroker.start(folder, 0, 0, Clock.system()).close())
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(store.toString(), "corrupt", "backup");
  }

  private void storeMessages(int count) throws IOException {
    try (EmbeddedBroker broker = EmbeddedBroker.start(folder, 0, 0, Clock.system());
        Queues queues = new Queues(broker.url())) {
      for (int i = 0; i < count; i++) {
        queues.send("in", "x".repeat(10_000));
      }
    }
  }

  private static void send(Connection connection, String text, int mode) throws JMSException {
    Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(session.createQueue("in"));
    producer.setDeliveryMode(mode);
    producer.send(session.createTextMessage(text));
  }
}
