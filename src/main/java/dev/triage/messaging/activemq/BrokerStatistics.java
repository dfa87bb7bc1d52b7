package dev.triage.messaging.activemq;

import dev.triage.messaging.QueueCounter.Depth;
import dev.triage.messaging.WaitQueues;
import dev.triage.messaging.activemq.transport.RequestTimeout;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.function.Predicate;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.util.JMSExceptionSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks Classic's statistics plugin, which answers messages that are sent to certain names. */
final class BrokerStatistics {
  private static final Logger LOG = LoggerFactory.getLogger(BrokerStatistics.class);
  private static final String OF_BROKER = "ActiveMQ.Statistics.Broker";
  private static final String OF_QUEUE = "ActiveMQ.Statistics.Destination.";
  private static final String END_WITH_EMPTY_ANSWER = OF_QUEUE + "List.End.With.Null";
  private static final String WITH_FIRST_MESSAGE = OF_QUEUE + "Include.First.Message.Timestamp";
  private static final Duration LIMIT = Duration.ofSeconds(5);

  private final Session session;
  private final MessageProducer questions;
  private final MessageConsumer answers;
  private final Destination replyTo;

  private BrokerStatistics(ActiveMQConnection connection) throws JMSException {
    session = connection.createSession(Session.AUTO_ACKNOWLEDGE);
    replyTo = session.createTemporaryQueue();
    answers = session.createConsumer(replyTo);
    questions = session.createProducer(null);
    questions.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
  }

  /** Once for a connection. Null if the broker has no such plugin, or the user may not ask it. */
  static @Nullable BrokerStatistics on(ActiveMQConnection connection) throws JMSException {
    try {
      BrokerStatistics statistics = new BrokerStatistics(connection);
      return statistics.hasPlugin(connection) ? statistics : null;
    } catch (JMSSecurityException | InvalidDestinationException e) {
      LOG.debug("The broker's user may not use a temporary queue.", e);
      return null;
    }
  }

  /**
   * Without the plugin, a question would make a queue of its name and stay there. So this one goes
   * to a temporary queue with such a name. A message of our own then follows the answer, if any.
   */
  private boolean hasPlugin(ActiveMQConnection connection) throws JMSException {
    var id = connection.getConnectionInfo().getConnectionId();
    var trial = new ActiveMQTempQueue(OF_BROKER + "." + id + ":1");
    connection.syncSendPacket(new DestinationInfo(id, DestinationInfo.ADD_OPERATION_TYPE, trial));
    ask(trial);
    questions.send(replyTo, session.createMessage());
    boolean answered = false;
    while (answer() instanceof MapMessage) {
      answered = true;
    }
    return answered;
  }

  /** The wait queues go first, so that a message on its way there is not counted twice. */
  Depth count(String queue) throws JMSException {
    String index = WaitQueues.indexOf(queue);
    Depth waiting = count(WaitQueues.patternOf(queue), name -> !name.equals(index));
    return waiting.plus(count(queue, queue::equals));
  }

  private Depth count(String pattern, Predicate<String> counted) throws JMSException {
    ask(new ActiveMQQueue(OF_QUEUE + pattern + END_WITH_EMPTY_ANSWER));
    Depth sum = Depth.EMPTY;
    while (answer() instanceof MapMessage queue && queue.itemExists("size")) {
      if (counted.test(queue.getString("destinationName").replaceFirst("^queue://", ""))) {
        long first = queue.getObject("firstMessageTimestamp") instanceof Long at ? at : 0;
        sum = sum.plus(new Depth(Math.max(0, queue.getLong("size")), true, first));
      }
    }
    return sum;
  }

  private void ask(Destination about) throws JMSException {
    Message question = session.createMessage();
    question.setJMSReplyTo(replyTo);
    question.setBooleanProperty(WITH_FIRST_MESSAGE, true);
    questions.send(about, question);
  }

  private Message answer() throws JMSException {
    Message answer = answers.receive(LIMIT.toMillis());
    if (answer == null) {
      throw JMSExceptionSupport.create(RequestTimeout.exceeded(LIMIT));
    }
    return answer;
  }
}
