package dev.triage.messaging.artemis;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.Consumers;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.Subscription;
import dev.triage.messaging.WaitQueues;
import dev.triage.util.Clock;
import java.util.function.BooleanSupplier;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.jspecify.annotations.Nullable;

/** Connects feeds to their queues on Artemis. */
final class ArtemisConsumers implements Consumers {
  private final ArtemisBroker broker;
  private final Clock clock;
  private final SharedSession forMarks;

  ArtemisConsumers(ArtemisBroker broker, Clock clock) {
    this.broker = broker;
    this.clock = clock;
    this.forMarks = new SharedSession(broker);
  }

  @Override
  public @Nullable Subscription lease(String queue) throws BrokerException {
    CoreSession leased = broker.lease(LEASE + queue);
    return leased == null
        ? null
        : new ArtemisSubscription(leased, queue, true, broker.inboxes, clock);
  }

  @Override
  public Subscription join(String queue) throws BrokerException {
    return new ArtemisSubscription(broker.connect(), queue, false, broker.inboxes, clock);
  }

  @Override
  public Backlog backlogOf(String queue) throws BrokerException {
    try (CoreSession leased = broker.lease(LEASE + queue)) {
      if (leased == null) {
        return Backlog.LEASED;
      }
      return leased.count(WaitQueues.indexOf(queue)) == 0 ? Backlog.NONE : Backlog.UNREAD;
    } catch (ActiveMQException e) {
      throw new BrokerException(e);
    }
  }

  @Override
  public boolean advanceMark(
      String queue, OwnerMark mark, String progress, BooleanSupplier stillServing)
      throws BrokerException {
    return forMarks.use(
        session ->
            new ArtemisMarks(session, queue, clock)
                .advance(mark.withProgress(progress), stillServing));
  }

  @Override
  public void close() {
    forMarks.close();
  }
}
