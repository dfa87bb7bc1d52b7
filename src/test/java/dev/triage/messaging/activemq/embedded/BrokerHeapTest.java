package dev.triage.messaging.activemq.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.messaging.activemq.Browse;
import dev.triage.testing.Queues;
import dev.triage.testing.SuppliedClock;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.MutableBrokerFilter;
import org.apache.activemq.broker.SuppressReplyException;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.store.MessageRecoveryListener;
import org.apache.activemq.store.MessageStore;
import org.apache.activemq.store.TopicMessageStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** After an OutOfMemoryError, ActiveMQ by itself leaves out a message and goes on with the next. */
class BrokerHeapTest {
  private static final List<String> SENT = List.of("1", "2", "3", "4", "5");

  @TempDir Path folder;
  private final AtomicLong now = new AtomicLong(System.currentTimeMillis());
  private EmbeddedBroker broker;

  @BeforeEach
  void start() throws Exception {
    broker = EmbeddedBroker.start(folder, 0, 0, new SuppliedClock(now::get));
    try (Queues queues = new Queues(broker.url())) {
      SENT.forEach(text -> queues.send("in", text));
    }
  }

  @AfterEach
  void stop() throws Exception {
    broker.close();
  }

  @Test
  void noMessagePassesOneThatCouldNotBeSent() throws Exception {
    var root = (MutableBrokerFilter) broker.service().getBroker();
    AtomicInteger dispatches = new AtomicInteger();
    root.setNext(
        new BrokerFilter(root.getNext()) {
          @Override
          public void preProcessDispatch(MessageDispatch dispatch) {
            if (dispatches.incrementAndGet() == 3) {
              throw new OutOfMemoryError("Java heap space");
            }
            super.preProcessDispatch(dispatch);
          }
        });

    assertThat(receiveUntilTheLastOrACut()).isSubsetOf("1", "2");
    assertThatARestartBringsAllInOrder();
  }

  @Test
  void aQueueThatCouldNotBeReadIsNotReadFurther() throws Exception {
    MessageStore store = broker.service().getDestination(new ActiveMQQueue("in")).getMessageStore();
    FailsAtTheThird cursor = new FailsAtTheThird();

    assertThatThrownBy(() -> store.recoverNextMessages(10, cursor))
        .isInstanceOf(OutOfMemoryError.class);
    store.recoverNextMessages(10, cursor);

    assertThat(cursor.read).as("a second copy would be deleted as a duplicate").isEqualTo(3);
    assertThatThrownBy(this::browse).as("it must not look empty").isInstanceOf(JMSException.class);
    assertThatARestartBringsAllInOrder();
  }

  @Test
  void norIsASubscription() throws Exception {
    ActiveMQTopic topic = new ActiveMQTopic("news");
    try (Connection connection = connect()) {
      connection.setClientID("client");
      Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      session.createDurableSubscriber(topic, "name").close();
      for (String text : SENT) {
        session.createProducer(topic).send(session.createTextMessage(text));
      }
    }
    var store = (TopicMessageStore) broker.service().getDestination(topic).getMessageStore();
    FailsAtTheThird cursor = new FailsAtTheThird();

    assertThatThrownBy(() -> store.recoverNextMessages("client", "name", 10, cursor))
        .isInstanceOf(OutOfMemoryError.class);
    store.recoverNextMessages("client", "name", 10, cursor);

    assertThat(cursor.read).isEqualTo(3);
    assertThatARestartBringsAllInOrder();
  }

  @Test
  void theStoreIsNotTakenForCorruptHoweverOftenItHappens() throws Exception {
    IOException asKahaDbHasIt = new IOException(new OutOfMemoryError("Java heap space"));
    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(() -> broker.service().handleIOException(asKahaDbHasIt))
          .isInstanceOf(SuppressReplyException.class);
      assertThatARestartBringsAllInOrder();
    }
  }

  private void assertThatARestartBringsAllInOrder() throws JMSException {
    assertThat(broker.problem()).contains("ran out of heap", "-Xmx");
    now.addAndGet(10_000);
    broker.check();
    assertThat(broker.problem()).isNull();
    assertThat(receiveUntilTheLastOrACut()).isEqualTo(SENT);
  }

  private void browse() throws JMSException {
    try (ActiveMQConnection connection = connect()) {
      connection.start();
      Browse.all(connection, "in");
    }
  }

  private ActiveMQConnection connect() throws JMSException {
    return (ActiveMQConnection) new ActiveMQConnectionFactory(broker.url()).createConnection();
  }

  /** It acknowledges nothing. */
  private List<String> receiveUntilTheLastOrACut() {
    List<String> received = new ArrayList<>();
    try (Connection connection = connect()) {
      connection.start();
      Session session = connection.createSession(false, Session.CLIENT_ACKNOWLEDGE);
      MessageConsumer consumer = session.createConsumer(session.createQueue("in"));
      while (!received.contains("5")) {
        var next = consumer.receive(60_000);
        if (next == null) {
          break;
        }
        received.add(next.getBody(String.class));
      }
    } catch (JMSException cut) {
      // What came before it is the result.
    }
    return received;
  }

  private static final class FailsAtTheThird implements MessageRecoveryListener {
    int read;

    @Override
    public boolean recoverMessage(Message message) {
      if (++read == 3) {
        throw new OutOfMemoryError("Java heap space");
      }
      return true;
    }

    @Override
    public boolean recoverMessageReference(MessageId id) {
      return true;
    }

    @Override
    public boolean hasSpace() {
      return true;
    }

    @Override
    public boolean isDuplicate(MessageId id) {
      return false;
    }
  }
}
