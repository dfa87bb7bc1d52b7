package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.WaitQueues;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQDispatcher;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessagePull;
import org.jspecify.annotations.Nullable;

/**
 * Wait queues on ActiveMQ Classic. Their consumers have no prefetch, so the broker sends only what
 * the feed asks for. They use OpenWire's own commands, since the client's would wait for answers.
 */
final class ActiveMqWaitQueues implements WaitQueues {
  private static final String NUMBER = "triageWaitRecord";
  private static final AtomicLong IDS = new AtomicLong(1L << 40);

  /** After this long the lease may be lost anyway. A full broker stops reading from the socket. */
  private static final int SECONDS_TO_WRITE = 5;

  private record Answer(int queue, MessageDispatch dispatch) {}

  private final ActiveMQConnection connection;
  private final String feedQueue;
  private final MoveTransactions transactions;
  private final Map<Integer, ConsumerInfo> consumers = new HashMap<>();
  private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();

  /** The index's records stay unacknowledged with a consumer, until they are to be removed. */
  private final Map<Long, MessageAck> recordAcks = new ConcurrentHashMap<>();

  /** The records to remove, and how many sends must be committed first. */
  private final Map<Long, Long> obsolete = new HashMap<>();

  private boolean consumesIndex;

  ActiveMqWaitQueues(
      ActiveMQConnection connection, String feedQueue, MoveTransactions transactions) {
    this.connection = connection;
    this.feedQueue = feedQueue;
    this.transactions = transactions;
  }

  @Override
  public List<IndexRecord> readIndex() throws BrokerException {
    try {
      List<IndexRecord> records = new ArrayList<>();
      for (ActiveMQMessage message : Browse.all(connection, WaitQueues.indexOf(feedQueue))) {
        if (message instanceof ActiveMQBytesMessage stored
            && stored.getObjectProperty(NUMBER) instanceof Long number) {
          byte[] bytes = new byte[(int) stored.getBodyLength()];
          stored.readBytes(bytes);
          records.add(new IndexRecord(number, bytes));
          consumeIndex();
        }
      }
      return records;
    } catch (JMSException e) {
      throw e instanceof JMSSecurityException ? new ForbiddenException(e) : new BrokerException(e);
    }
  }

  private void consumeIndex() throws JMSException {
    if (!consumesIndex) {
      consumesIndex = true;
      consume(WaitQueues.indexOf(feedQueue), MOST_RECORDS, this::keepRecord);
    }
  }

  private void keepRecord(MessageDispatch dispatch) {
    try {
      if (dispatch.getMessage().getProperty(NUMBER) instanceof Long number) {
        recordAcks.put(number, ackOf(dispatch));
      }
    } catch (IOException undecodable) {
      // It is not one of the index's records.
    }
  }

  private ConsumerInfo consume(String queue, int prefetch, ActiveMQDispatcher dispatcher)
      throws JMSException {
    ConsumerInfo consumer =
        new ConsumerInfo(
            new ConsumerId(TransactedSender.sessionOf(connection), IDS.incrementAndGet()));
    consumer.setDestination(new ActiveMQQueue(queue));
    consumer.setPrefetchSize(prefetch);
    consumer.setDispatchAsync(true);
    connection.addDispatcher(consumer.getConsumerId(), dispatcher);
    connection.asyncSendPacket(consumer);
    return consumer;
  }

  private static MessageAck ackOf(MessageDispatch dispatch) {
    return new MessageAck(dispatch, MessageAck.INDIVIDUAL_ACK_TYPE, 1);
  }

  @Override
  public void write(List<Move> moves, List<IndexRecord> records) throws BrokerException {
    CommitTimeout.guard(
        connection,
        SECONDS_TO_WRITE,
        () -> {
          consumeIndex();
          for (Move move : moves) {
            ActiveMQMessage message =
                move.message() == null ? null : ActiveMqMessage.unwrap(move.message());
            transactions.send(
                WaitQueues.nameOf(feedQueue, move.queue()), WaitCopy.of(message, move.label()));
            if (message != null) {
              transactions.acknowledge(message);
            }
          }
          for (IndexRecord record : records) {
            ActiveMQMessage message = ActiveMqMessage.create(record.bytes());
            message.setProperty(NUMBER, record.number());
            message.onSend(); // Stores the bytes, as a session would.
            transactions.send(WaitQueues.indexOf(feedQueue), message);
          }
          transactions.advance();
        });
  }

  @Override
  public void removeRecords(Collection<Long> numbers) {
    numbers.forEach(number -> obsolete.put(number, transactions.sent()));
  }

  @Override
  public int uncommitted() {
    return (int) (transactions.sent() - transactions.committed());
  }

  @Override
  public void request(int queue, int count) throws BrokerException {
    CommitTimeout.guard(
        connection,
        SECONDS_TO_WRITE,
        () -> {
          ConsumerInfo consumer = consumers.get(queue);
          if (consumer == null) {
            String name = WaitQueues.nameOf(feedQueue, queue);
            consumer = consume(name, 0, dispatch -> answers.add(new Answer(queue, dispatch)));
            consumers.put(queue, consumer);
          }
          for (int i = 0; i < count; i++) {
            MessagePull pull = new MessagePull();
            pull.configure(consumer);
            pull.setTimeout(-1); // The broker answers at once, if need be with no message.
            connection.asyncSendPacket(pull);
          }
        });
  }

  @Override
  public List<Arrival> poll() throws BrokerException {
    try {
      transactions.advance();
      if (!obsolete.isEmpty()) {
        removeObsoleteRecords();
      }
      List<Arrival> arrivals = new ArrayList<>();
      for (Answer answer = answers.poll(); answer != null; answer = answers.poll()) {
        arrivals.add(arrivalOf(answer.queue(), answer.dispatch()));
      }
      return arrivals;
    } catch (JMSException | IOException e) {
      throw new BrokerException(e);
    }
  }

  private void removeObsoleteRecords() throws JMSException {
    for (var each = obsolete.entrySet().iterator(); each.hasNext(); ) {
      Map.Entry<Long, Long> record = each.next();
      if (record.getValue() <= transactions.committed()) {
        MessageAck ack = recordAcks.remove(record.getKey());
        if (ack != null) {
          connection.asyncSendPacket(ack);
          each.remove();
        }
      }
    }
  }

  private Arrival arrivalOf(int queue, MessageDispatch dispatch) throws JMSException, IOException {
    if (!(dispatch.getMessage() instanceof ActiveMQMessage copy)) {
      return new Arrival(queue, null, null, false, 0);
    }
    MessageAck ack = ackOf(dispatch);
    copy.setAcknowledgeCallback(() -> connection.asyncSendPacket(ack));
    boolean redelivered = copy.isRedelivered();
    long storedAt = copy.getBrokerInTime();
    @Nullable String label = WaitCopy.labelOf(copy);
    if (label == null || WaitCopy.restore(copy, feedQueue)) {
      return new Arrival(queue, new ActiveMqMessage(copy), label, redelivered, storedAt);
    }
    copy.acknowledge();
    return new Arrival(queue, null, label, redelivered, storedAt);
  }
}
