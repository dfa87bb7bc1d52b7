package dev.triage.messaging.activemq.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.util.Clock;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.BrokerRegistry;
import org.apache.activemq.broker.MutableBrokerFilter;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.TransactionBroker;
import org.apache.activemq.command.Message;
import org.apache.activemq.transaction.Synchronization;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SubscriptionStoreTest {
  @TempDir Path folder;

  @Test
  void messagesThatAreReadDuringTheirSendersCommitOutlastARestart() throws Exception {
    try (EmbeddedBroker broker = start();
        Connection subscriber = connect(broker, "subscriber")) {
      subscribe(subscriber).close();
      publish(subscriber, "backlog");
    }

    try (EmbeddedBroker broker = start();
        Connection publisher = connect(broker, "publisher");
        Connection subscriber = connect(broker, "subscriber")) {
      CompletableFuture<MessageConsumer> reader = new CompletableFuture<>();
      List<String> early = new CopyOnWriteArrayList<>();
      betweenStoreAndDispatch(
          () -> reader.complete(subscribe(subscriber)) && early.addAll(read(reader.join(), 4)));
      publish(publisher, "a", "b", "c");
      publish(publisher, "later");

      assertThat(early).containsExactly("backlog", "a", "b", "c");
      assertThat(read(reader.join(), 1)).containsExactly("later");
    }

    try (EmbeddedBroker broker = start();
        Connection subscriber = connect(broker, "subscriber")) {
      assertThat(read(subscribe(subscriber), 5)).containsExactly("backlog", "a", "b", "c", "later");
    }
  }

  private EmbeddedBroker start() throws IOException {
    return EmbeddedBroker.start(folder, 0, 0, Clock.system());
  }

  private static void publish(Connection connection, String... texts) throws JMSException {
    try (Session session = connection.createSession(Session.SESSION_TRANSACTED)) {
      var producer = session.createProducer(session.createTopic("news"));
      for (String text : texts) {
        producer.send(session.createTextMessage(text));
      }
      session.commit();
    }
  }

  /** For the first message that is published. */
  private static void betweenStoreAndDispatch(Callable<?> action) throws Exception {
    var front = (MutableBrokerFilter) BrokerRegistry.getInstance().lookup("triage").getBroker();
    front.setNext(
        new BrokerFilter(front.getNext()) {
          @Override
          public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
            front.setNext(getNext());
            var transactions = (TransactionBroker) getAdaptor(TransactionBroker.class);
            transactions
                .getTransaction(exchange.getConnectionContext(), message.getTransactionId(), false)
                .addSynchronization(
                    new Synchronization() {
                      @Override
                      public void afterCommit() throws Exception {
                        action.call();
                      }
                    });
            super.send(exchange, message);
          }
        });
  }

  private static Connection connect(EmbeddedBroker broker, String name) throws JMSException {
    Connection connection = new ActiveMQConnectionFactory(broker.url()).createConnection();
    connection.setClientID(name);
    connection.start();
    return connection;
  }

  private static MessageConsumer subscribe(Connection connection) throws JMSException {
    Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    return session.createDurableSubscriber(session.createTopic("news"), "news");
  }

  /** It acknowledges none. */
  private static List<String> read(MessageConsumer reader, int most) throws JMSException {
    List<String> texts = new ArrayList<>();
    while (texts.size() < most && reader.receive(10_000) instanceof TextMessage message) {
      texts.add(message.getText());
    }
    return texts;
  }
}
