package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.Subscription;
import dev.triage.messaging.WaitQueues;
import dev.triage.messaging.client.Liveness;
import dev.triage.messaging.client.PriorityReordering;
import dev.triage.util.Clock;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.FlushCommand;
import org.apache.activemq.command.KeepAliveInfo;
import org.jspecify.annotations.Nullable;

/** A consumer in individual-acknowledge mode, on a connection of its own. */
public final class ActiveMqSubscription implements Subscription {
  private static final int CONFIRM_MILLIS = 2_000;

  private final ActiveMQConnection connection;
  private final PrefetchLimit readAhead;
  private final String queue;
  private final boolean leased;
  private final Clock clock;
  private final PriorityReordering reordering = new PriorityReordering();
  private final AtomicLong received = new AtomicLong();
  private final AtomicLong latestReceivedAt = new AtomicLong();
  private final Liveness liveness;
  private @Nullable HoldingConsumer consumer;
  private boolean begun;
  private boolean mustSortHead;

  ActiveMqSubscription(
      ActiveMQConnection connection,
      PrefetchLimit readAhead,
      String queue,
      boolean leased,
      Clock clock) {
    this.connection = connection;
    this.readAhead = readAhead;
    this.queue = queue;
    this.leased = leased;
    this.clock = clock;
    this.liveness = new Liveness(clock);
  }

  @Override
  public boolean isLeased() {
    return leased;
  }

  @Override
  public @Nullable OwnerMark readMark() throws BrokerException {
    try {
      return new MarkQueue(connection, queue).read();
    } catch (JMSException e) {
      throw markFailure(e);
    }
  }

  @Override
  public void writeMark(
      String ledger,
      boolean sharedLedger,
      boolean tookOver,
      String progress,
      @Nullable Long inheritedUntil)
      throws BrokerException {
    try {
      new MarkQueue(connection, queue)
          .write(ledger, sharedLedger, tookOver, progress, inheritedUntil);
    } catch (JMSException e) {
      throw markFailure(e);
    }
  }

  private static BrokerException markFailure(JMSException e) {
    return e instanceof JMSSecurityException
        ? new MarkForbiddenException(e)
        : new BrokerException(e);
  }

  @Override
  public WaitQueues openWaitQueues() throws BrokerException {
    begin();
    // It hears of a refused send or consumer, which the client otherwise only logs.
    connection.setClientInternalExceptionListener(liveness::fail);
    var transactions = new MoveTransactions(connection, queue, readAhead, clock);
    return new ActiveMqWaitQueues(connection, queue, transactions);
  }

  @Override
  public void subscribe(@Nullable String selector, boolean ordered) throws BrokerException {
    begin();
    consumer = BrokerException.from(() -> new HoldingConsumer(connection, queue, selector));
    mustSortHead = ordered;
  }

  /** Only before anything is received. Later, it would forget a freeze. */
  private void begin() throws BrokerException {
    if (begun) {
      return;
    }
    begun = true;
    try {
      connection.setExceptionListener(liveness::fail);
    } catch (JMSException e) {
      throw new BrokerException(e);
    }
    liveness.answered();
  }

  @Override
  public List<InboundMessage> receive(long waitMillis) throws BrokerException {
    ActiveMQMessage first = next(waitMillis);
    if (first == null) {
      return List.of();
    } else if (!mustSortHead) {
      return List.of(new ActiveMqMessage(first));
    }
    mustSortHead = false;
    return Redeliveries.inOrder(first, this).stream()
        .<InboundMessage>map(ActiveMqMessage::new)
        .toList();
  }

  @Nullable ActiveMQMessage next(long waitMillis) throws BrokerException {
    heartbeat();
    HoldingConsumer from = Objects.requireNonNull(consumer);
    ActiveMQMessage message = BrokerException.from(() -> from.next(waitMillis));
    if (message != null) {
      readAhead.read(message);
      latestReceivedAt.accumulateAndGet(message.getBrokerInTime(), Math::max);
      received.incrementAndGet();
    }
    return message;
  }

  @Override
  public boolean wasOvertaken(String key, InboundMessage message) {
    return reordering.wasOvertaken(key, ActiveMqMessage.arrivalOf(ActiveMqMessage.unwrap(message)));
  }

  @Override
  public long received() {
    return received.get();
  }

  @Override
  public long latestReceivedAt() {
    return latestReceivedAt.get();
  }

  @Override
  public long prefetchedSince() {
    return readAhead.firstUnreadAt();
  }

  @Override
  public void heartbeat() throws BrokerException {
    if (!isAlive()) {
      throw new BrokerException(
          Objects.requireNonNullElse(liveness.failure(), "the connection failed"));
    }
    if (liveness.beat()) {
      try {
        connection.getTransportChannel().oneway(new KeepAliveInfo());
      } catch (IOException e) {
        liveness.fail(e);
      }
    }
  }

  @Override
  public boolean isAlive() {
    return liveness.failure() == null && !connection.isTransportFailed();
  }

  @Override
  public boolean acknowledge(InboundMessage message) {
    try {
      ActiveMqMessage.unwrap(message).acknowledge();
      return true;
    } catch (JMSException e) {
      liveness.fail(e);
      return false;
    }
  }

  /** The broker takes a connection's commands in order, so any answer covers those before it. */
  @Override
  public boolean confirmAcknowledgements() {
    readAhead.close(); // Otherwise the socket may not be read.
    try {
      if (isAlive()) {
        connection.syncSendPacket(new FlushCommand(), CONFIRM_MILLIS);
        return true;
      }
    } catch (JMSException e) {
      liveness.fail(e);
    }
    return false;
  }

  @Override
  public void close() {
    readAhead.close();
    ActiveMqBroker.close(connection);
  }
}
