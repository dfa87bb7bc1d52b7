package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.Consumers;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.WaitQueues;
import dev.triage.messaging.activemq.transport.FlagOnClose;
import dev.triage.messaging.client.SharedConnection;
import dev.triage.util.Clock;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.transport.Transport;
import org.jspecify.annotations.Nullable;

/** Connects feeds to their queues on ActiveMQ Classic. */
public final class ActiveMqConsumers implements Consumers {
  private final ActiveMqBroker broker;
  private final Clock clock;

  /** A feed's own connection reads nothing, answers included, while the feed is full. */
  private final SharedConnection<ActiveMQConnection> forMarks;

  public ActiveMqConsumers(ActiveMqBroker broker, Clock clock) {
    this.broker = broker;
    this.clock = clock;
    this.forMarks = new SharedConnection<>(broker.connector());
  }

  /** The lease is the JMS client id. */
  @Override
  public @Nullable ActiveMqSubscription lease(String queue) throws BrokerException {
    PrefetchLimit readAhead = new PrefetchLimit(queue);
    ActiveMQConnection leased = broker.lease(LEASE + queue, filters(readAhead));
    return leased == null ? null : new ActiveMqSubscription(leased, readAhead, queue, true, clock);
  }

  @Override
  public ActiveMqSubscription join(String queue) throws BrokerException {
    PrefetchLimit readAhead = new PrefetchLimit(queue);
    ActiveMQConnection joined = BrokerException.from(() -> broker.connect(filters(readAhead)));
    return new ActiveMqSubscription(joined, readAhead, queue, false, clock);
  }

  @Override
  public Backlog backlogOf(String queue) throws BrokerException {
    ActiveMQConnection leased = broker.lease(LEASE + queue, UnaryOperator.identity());
    if (leased == null) {
      return Backlog.LEASED;
    }
    try {
      return BrokerException.from(() -> Browse.all(leased, WaitQueues.indexOf(queue))).isEmpty()
          ? Backlog.NONE
          : Backlog.UNREAD;
    } finally {
      ActiveMqBroker.close(leased);
    }
  }

  private static UnaryOperator<Transport> filters(PrefetchLimit readAhead) {
    return next -> new MoveTransactions.AckFilter(new FlagOnClose(readAhead.filter(next)));
  }

  @Override
  public boolean advanceMark(
      String queue, OwnerMark mark, String progress, BooleanSupplier stillServing)
      throws BrokerException {
    MarkQueue marks = new MarkQueue(forMarks.get(), queue);
    return BrokerException.from(() -> marks.advance(mark, progress, stillServing));
  }

  @Override
  public void close() {
    forMarks.close();
  }
}
