package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.util.Clock;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.Response;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.transport.FutureResponse;
import org.apache.activemq.transport.Transport;
import org.apache.activemq.transport.TransportFilter;
import org.jspecify.annotations.Nullable;

/**
 * Sends and acknowledges in transactions on a feed's own connection. It never waits for an answer,
 * which may lie behind messages that the feed has no room for: see {@link PrefetchLimit}.
 *
 * <p>A commit is sent only when the one before it has succeeded. No send asks for an answer,
 * because a full broker would then put that send off and let the commit overtake it. A send that
 * the broker refuses makes the commit fail.
 */
final class MoveTransactions {
  /**
   * The connection must have this filter. The client has no call that makes a single
   * acknowledgement part of a transaction, and one sent around the client would leave the message
   * in its list of those delivered.
   */
  static final class AckFilter extends TransportFilter {
    private static final ThreadLocal<TransactionId> TRANSACTION = new ThreadLocal<>();

    AckFilter(Transport next) {
      super(next);
    }

    @Override
    public void oneway(Object command) throws IOException {
      if (command instanceof MessageAck ack && ack.isIndividualAck() && TRANSACTION.get() != null) {
        ack.setTransactionId(TRANSACTION.get());
        // As an individual one in a transaction, it would widen the consumer's prefetch for good.
        ack.setAckType(MessageAck.STANDARD_ACK_TYPE);
        ack.setFirstMessageId(ack.getLastMessageId());
      }
      super.oneway(command);
    }
  }

  private static final long ANSWER_LIMIT = TimeUnit.SECONDS.toNanos(15);
  private static final AtomicLong NUMBERS = new AtomicLong(1L << 32);

  private final ActiveMQConnection connection;
  private final PrefetchLimit readAhead;
  private final Clock clock;
  private final SessionId session;
  private @Nullable ProducerId producer;
  private @Nullable LocalTransactionId open;
  private long sent;
  private long committing;
  private long committed;
  private long deadline;
  private @Nullable FutureResponse answer;

  MoveTransactions(ActiveMQConnection connection, PrefetchLimit readAhead, Clock clock) {
    this.connection = connection;
    this.readAhead = readAhead;
    this.clock = clock;
    this.session = TransactedSender.sessionOf(connection);
  }

  void send(String queue, ActiveMQMessage message) throws JMSException {
    if (producer == null) {
      producer = new ProducerId(session, NUMBERS.incrementAndGet());
      connection.asyncSendPacket(new ProducerInfo(producer));
    }
    TransactedSender.address(message, new MessageId(producer, ++sent), queue, open(), clock);
    connection.asyncSendPacket(message);
  }

  void acknowledge(ActiveMQMessage message) throws JMSException {
    AckFilter.TRANSACTION.set(open());
    try {
      message.acknowledge();
    } finally {
      AckFilter.TRANSACTION.remove();
    }
  }

  private LocalTransactionId open() throws JMSException {
    if (open == null) {
      open = new LocalTransactionId(session.getParentId(), NUMBERS.incrementAndGet());
      connection.asyncSendPacket(
          new TransactionInfo(session.getParentId(), open, TransactionInfo.BEGIN));
    }
    return open;
  }

  /** How many messages have been sent. */
  long sent() {
    return sent;
  }

  /** How many of those are known to be committed. */
  long committed() {
    return committed;
  }

  /** Takes the answer to the last commit, if it has come, and then sends the next. */
  void advance() throws BrokerException, IOException {
    Response response = answer == null ? null : answer.getResult(0);
    if (response != null) {
      answer = null;
      if (response instanceof ExceptionResponse refusal) {
        throw new BrokerException(refusal.getException());
      }
      committed = committing;
    }
    if (committed == committing && open != null) {
      var commit =
          new TransactionInfo(session.getParentId(), open, TransactionInfo.COMMIT_ONE_PHASE);
      open = null;
      committing = sent;
      deadline = clock.nanos() + ANSWER_LIMIT;
      answer = connection.getTransport().asyncRequest(commit, null);
    } else if (committed < committing && readAhead.isReached()) {
      deadline = clock.nanos() + ANSWER_LIMIT;
    } else if (committed < committing && deadline - clock.nanos() < 0) {
      throw new BrokerException("the broker did not commit a move, perhaps because it is full");
    }
  }
}
