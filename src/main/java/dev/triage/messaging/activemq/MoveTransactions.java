package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.WaitQueues;
import dev.triage.util.Clock;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ConnectionError;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.MessagePull;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.transport.DefaultTransportListener;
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
 *
 * <p>Nor does the commit ask for an answer. The broker would write that with the thread that reads
 * this connection, so a feed that is full and writes its next moves would wait for a broker that
 * waits for it. Instead, a pull that matches no message follows the commit. The broker queues its
 * empty result behind the error of a commit that failed.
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

  /** Above the ids that browsers and the wait queues' consumers get. */
  private static final long PULLER_ID = 1L << 48;

  private final ActiveMQConnection connection;
  private final String feedQueue;
  private final PrefetchLimit readAhead;
  private final Clock clock;
  private final SessionId session;
  private @Nullable ProducerId producer;
  private @Nullable LocalTransactionId open;
  private long sent;
  private long committing;
  private long committed;
  private long deadline;
  private @Nullable ConsumerInfo puller;

  /** Of the latest commit. It is completed on the transport's thread. */
  private volatile CompletableFuture<Optional<Throwable>> outcome = new CompletableFuture<>();

  MoveTransactions(
      ActiveMQConnection connection, String feedQueue, PrefetchLimit readAhead, Clock clock) {
    this.connection = connection;
    this.feedQueue = feedQueue;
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
  void advance() throws BrokerException, JMSException {
    if (committed < committing && outcome.isDone()) {
      Optional<Throwable> refusal = outcome.join();
      if (refusal.isPresent()) {
        throw new BrokerException(refusal.get());
      }
      committed = committing;
    }
    if (committed == committing && open != null) {
      var commit =
          new TransactionInfo(session.getParentId(), open, TransactionInfo.COMMIT_ONE_PHASE);
      open = null;
      committing = sent;
      deadline = clock.nanos() + ANSWER_LIMIT;
      outcome = new CompletableFuture<>();
      MessagePull pull = new MessagePull();
      pull.configure(puller());
      pull.setTimeout(-1);
      connection.asyncSendPacket(commit);
      connection.asyncSendPacket(pull);
    } else if (committed < committing && readAhead.isReached()) {
      deadline = clock.nanos() + ANSWER_LIMIT;
    } else if (committed < committing && deadline - clock.nanos() < 0) {
      throw new BrokerException("the broker did not commit a move, perhaps because it is full");
    }
  }

  private ConsumerInfo puller() throws JMSException {
    if (puller == null) {
      puller = new ConsumerInfo(new ConsumerId(session, PULLER_ID));
      puller.setDestination(new ActiveMQQueue(WaitQueues.indexOf(feedQueue)));
      puller.setSelector("JMSPriority < 0");
      puller.setPrefetchSize(0);
      puller.setDispatchAsync(true);
      connection.addDispatcher(puller.getConsumerId(), empty -> outcome.complete(Optional.empty()));
      connection.addTransportListener(
          new DefaultTransportListener() {
            @Override
            public void onCommand(Object command) {
              if (command instanceof ConnectionError error) {
                outcome.complete(Optional.of(error.getException()));
              }
            }
          });
      connection.asyncSendPacket(puller);
    }
    return puller;
  }
}
