package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.util.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.command.FlushCommand;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.transport.FutureResponse;
import org.jspecify.annotations.Nullable;

/**
 * Sends and acknowledges in transactions, with OpenWire's own commands. A JMS session will not do:
 * its commit acknowledges all that it has received, and a replay must keep some messages back to
 * put them in order. For one thread. After a failure, only close it.
 */
final class TransactedSender implements AutoCloseable {
  private static final AtomicLong NUMBERS = new AtomicLong();
  private static final int STRIDE_BYTES = 24 << 10;

  private final ActiveMQConnection connection;
  private final Clock clock;
  private final ConnectionId connectionId;
  private final ProducerInfo producer;
  private final List<FutureResponse> unconfirmed = new ArrayList<>();
  private final Set<String> tried = new HashSet<>();
  private @Nullable LocalTransactionId transaction;
  private long sent;
  private long stride;

  TransactedSender(ActiveMQConnection connection, Clock clock) throws BrokerException {
    this.clock = clock;
    this.connection = connection;
    SessionId session = sessionOf(connection);
    this.connectionId = session.getParentId();
    this.producer = new ProducerInfo(new ProducerId(session, NUMBERS.incrementAndGet()));
    request(producer);
  }

  /** The session that the broker gives every connection. */
  static SessionId sessionOf(ActiveMQConnection connection) {
    return new SessionId(connection.getConnectionInfo().getConnectionId(), -1);
  }

  /** Overwrites the message's id, so give a copy if it is shared. Returns its number, from 1. */
  long send(String queue, ActiveMQMessage message, boolean deadLetter) throws BrokerException {
    address(message, new MessageId(producer.getProducerId(), ++sent), queue, transaction(), clock);
    // With persistJMSRedelivered, a broker syncs its disk before it first dispatches a message that
    // is not flagged as redelivered. A scan would pay that for every dead letter.
    message.setRedeliveryCounter(deadLetter ? 1 : 0);
    // The broker syncs its disk for each send that asks for an answer. So only the first to a queue
    // asks, which gives a refusal its own words. A later one that fails makes the commit fail.
    if (tried.add(queue)) {
      request(message);
      confirm();
    } else {
      post(message);
      limitUnread(message.getSize());
    }
    return sent;
  }

  /** Makes a message a new, persistent one that never expires and asks for no answer. */
  static void address(
      ActiveMQMessage message, MessageId id, String queue, LocalTransactionId in, Clock clock) {
    message.setProducerId(id.getProducerId());
    message.setMessageId(id);
    message.setDestination(new ActiveMQQueue(queue));
    message.setTransactionId(in);
    message.setPersistent(true);
    message.setExpiration(0);
    message.setTimestamp(clock.millis());
    message.setBrokerPath(null);
    message.setResponseRequired(false);
    message.setRedeliveryCounter(0);
  }

  /** What {@link #send} returned for the message with this id; 0 if another sender sent it. */
  long numberOf(MessageId id) {
    return producer.getProducerId().equals(id.getProducerId()) ? id.getProducerSequenceId() : 0;
  }

  /**
   * ActiveMQ gives its sockets small, fixed buffers. When many short writes fill one, Linux drops
   * packets, and each retransmission costs 200 ms. So this stays at most two strides ahead.
   */
  private void limitUnread(int bytes) throws BrokerException {
    stride += bytes;
    if (stride >= STRIDE_BYTES) {
      stride = 0;
      confirm();
      request(new FlushCommand());
    }
  }

  void acknowledge(MessageAck ack) throws BrokerException {
    ack.setTransactionId(transaction());
    post(ack);
  }

  /**
   * Commits only if the broker accepted every part. If this throws, it may still have committed.
   */
  void commit() throws BrokerException {
    if (transaction != null) {
      confirm();
      request(new TransactionInfo(connectionId, transaction, TransactionInfo.COMMIT_ONE_PHASE));
      transaction = null;
      confirm();
    }
  }

  private LocalTransactionId transaction() throws BrokerException {
    LocalTransactionId current = transaction;
    if (current == null) {
      current = new LocalTransactionId(connectionId, NUMBERS.incrementAndGet());
      request(new TransactionInfo(connectionId, current, TransactionInfo.BEGIN));
      transaction = current;
    }
    return current;
  }

  private void post(Command command) throws BrokerException {
    CommitTimeout.guard(connection, () -> connection.getTransport().oneway(command));
  }

  private void request(Command command) throws BrokerException {
    CommitTimeout.guard(
        connection, () -> unconfirmed.add(connection.getTransport().asyncRequest(command, null)));
  }

  private void confirm() throws BrokerException {
    CommitTimeout.guard(
        connection,
        () -> {
          for (FutureResponse answer : unconfirmed) {
            if (answer.getResult() instanceof ExceptionResponse refusal) {
              throw new BrokerException(refusal.getException());
            }
          }
        });
    unconfirmed.clear();
  }

  /** Rolls back what is not committed. */
  @Override
  public void close() {
    try {
      if (transaction != null) {
        request(new TransactionInfo(connectionId, transaction, TransactionInfo.ROLLBACK));
      }
      request(producer.createRemoveCommand());
    } catch (BrokerException lost) {
      // The broker does both by itself when a connection ends.
    }
  }
}
