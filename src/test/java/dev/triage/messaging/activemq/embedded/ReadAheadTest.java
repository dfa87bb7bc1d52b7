package dev.triage.messaging.activemq.embedded;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.messaging.WaitQueues;
import dev.triage.testing.Queues;
import dev.triage.util.Clock;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How much of a queue of large messages the embedded broker keeps in memory. */
class ReadAheadTest {
  private static final String QUEUE = "large";
  private static final String ONE_AT_A_TIME = QUEUE + "?consumer.prefetchSize=0";
  private static final int MB = 1 << 20;
  private static final int DEPTH = 20;

  private EmbeddedBroker broker;
  private Queues queues;
  private Session session;

  @BeforeEach
  void start(@TempDir Path store) throws Exception {
    broker = EmbeddedBroker.start(store, 0, 0, Clock.system());
    queues = new Queues(broker.url());
    session = queues.connection().createSession(Session.CLIENT_ACKNOWLEDGE);
  }

  @AfterEach
  void stop() throws Exception {
    queues.close();
    broker.close();
  }

  @Test
  void aQueueWithoutAConsumerTakesNoMemory() throws Exception {
    fill();

    assertThat(statisticsOf(QUEUE).getLong("memoryUsage")).isZero();
  }

  @Test
  void theBrokerStaysAFewMegabytesAheadOfAConsumerThatAcknowledgesNothing() throws Exception {
    fill();
    MessageConsumer consumer = session.createConsumer(session.createQueue(ONE_AT_A_TIME));

    for (int number = 0; number < DEPTH; number++) {
      assertThat(numberOfNext(consumer)).isEqualTo(number);
      assertThat(statisticsOf(QUEUE).getLong("memoryUsage")).isLessThan((number + 10L) * MB);
    }
  }

  @Test
  void aConsumerWithPrefetchGetsAllWithoutAcknowledging() throws Exception {
    fill();
    MessageConsumer consumer = session.createConsumer(session.createQueue(QUEUE));

    for (int number = 0; number < DEPTH; number++) {
      assertThat(numberOfNext(consumer)).isEqualTo(number);
    }
  }

  @Test
  void aBrowserSeesTheWholeQueue() {
    fill();

    assertThat(queues.browse(QUEUE)).hasSize(DEPTH);
  }

  @Test
  void aSelectorReachesTheLastMessage() throws Exception {
    fill();
    int last = DEPTH - 1;

    assertThat(numberOfNext(session.createConsumer(session.createQueue(QUEUE), "n = " + last)))
        .isEqualTo(last);
  }

  @Test
  void expiredMessagesDoNotCountAsUnsent() throws Exception {
    MessageProducer producer = session.createProducer(session.createQueue(QUEUE));
    producer.setTimeToLive(1_000);
    for (int number = 0; number < DEPTH; number++) {
      producer.send(large(session, number));
    }
    long expired = System.currentTimeMillis() + 1_000;
    queues.send(QUEUE, own -> large(own, DEPTH));
    until("their expiry", () -> System.currentTimeMillis() > expired);

    assertThat(numberOfNext(session.createConsumer(session.createQueue(QUEUE)))).isEqualTo(DEPTH);
  }

  /** A browse ends at its queue's limit, and the index of 4 million keys is larger than others'. */
  @Test
  void theIndexOfWaitQueuesMayUseAllOfTheBrokersMemory() throws Exception {
    String index = WaitQueues.indexOf(QUEUE);
    queues.send(index, "a record");

    assertThat(statisticsOf(index).getLong("memoryLimit"))
        .isEqualTo(Runtime.getRuntime().maxMemory() * 2 / 5);
  }

  private void fill() {
    queues.sendAll(QUEUE, DEPTH, ReadAheadTest::large);
  }

  private static Message large(Session session, int number) throws JMSException {
    Message message = session.createTextMessage("x".repeat(MB));
    message.setIntProperty("n", number);
    return message;
  }

  private static int numberOfNext(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(30_000);
    assertThat(message).isNotNull();
    return message.getIntProperty("n");
  }

  private MapMessage statisticsOf(String queue) throws JMSException {
    try (Session own = queues.connection().createSession()) {
      Message question = own.createMessage();
      question.setJMSReplyTo(own.createTemporaryQueue());
      MessageConsumer answers = own.createConsumer(question.getJMSReplyTo());
      own.createProducer(own.createQueue("ActiveMQ.Statistics.Destination." + queue))
          .send(question);
      return (MapMessage) answers.receive(30_000);
    }
  }
}
