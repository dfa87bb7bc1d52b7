package dev.triage.messaging.artemis;

import dev.triage.messaging.BrokerException;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.activemq.artemis.api.core.ActiveMQDuplicateMetaDataException;
import org.apache.activemq.artemis.api.core.ActiveMQQueueMaxConsumerLimitReached;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientSession;

/** A lease is a client id. The broker frees that only after it has taken its session's messages. */
final class Leases {
  private static final String TURNS = "triage.lease";
  private static final long PAUSE_MILLIS = 5;

  /** They outlast the connection of a process that froze during its turn. */
  private static final int TRIES = 2_000;

  private Leases() {}

  /** False while another session has it. */
  static boolean take(ClientSession session, String clientId) throws BrokerException {
    return inTurn(
        session,
        () -> {
          try {
            session.addUniqueMetaData(ClientSession.JMS_SESSION_CLIENT_ID_PROPERTY, clientId);
            return true;
          } catch (ActiveMQDuplicateMetaDataException e) {
            return false;
          }
        });
  }

  /**
   * Artemis does not look for a client id and record it in one step. So those who ask for one take
   * turns, as the only consumer of an empty queue.
   */
  static boolean inTurn(ClientSession session, Callable<Boolean> ask) throws BrokerException {
    return CoreSession.from(
        () -> {
          CoreQueues.create(session, QueueConfiguration.of(TURNS).setMaxConsumers(1));
          for (int tries = 0; tries < TRIES; tries++) {
            try (ClientConsumer unused = session.createConsumer(TURNS)) {
              return ask.call();
            } catch (ActiveMQQueueMaxConsumerLimitReached e) {
              LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS));
            }
          }
          throw new BrokerException("another program is consuming the queue " + TURNS);
        });
  }
}
