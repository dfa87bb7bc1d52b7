package dev.triage.messaging.artemis;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.activemq.ActiveMqBroker.Access;
import dev.triage.util.Clock;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQNotConnectedException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ClientSessionFactory;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.apache.activemq.artemis.api.core.client.SessionFailureListener;
import org.apache.activemq.artemis.core.client.impl.ClientConsumerInternal;
import org.apache.activemq.artemis.core.client.impl.ClientSessionInternal;
import org.apache.activemq.artemis.core.message.impl.CoreMessage;
import org.apache.activemq.artemis.jms.client.JMSExceptionHelper;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.apache.activemq.artemis.utils.SelectorTranslator;
import org.apache.activemq.artemis.utils.UUID;
import org.jspecify.annotations.Nullable;

/** A connection with one transacted session. After a failure, only close it. */
final class CoreSession implements AutoCloseable {
  /** A window, in bytes, that lets the broker send all that it has. */
  private static final int UNBOUNDED = -1;

  private static final long ARRIVAL_MILLIS = 100;
  private static final int BROWSES = 20;

  final ClientSession core;

  private final ServerLocator locator;
  private final RemotingConnection connection;
  final CoreQueues queues;
  private final PendingSends pending = new PendingSends();

  /** The ids of its messages begin with these random bytes, and end with their number. */
  private final byte[] sender = new byte[10];

  private long sent;
  private volatile @Nullable ActiveMQException failure;

  CoreSession(ServerLocator locator, Access access) throws Exception {
    new SecureRandom().nextBytes(sender);
    // A move or a dead letter must not wait for room, since it is what makes room.
    this.locator = locator.setProducerWindowSize(UNBOUNDED).addIncomingInterceptor(pending);
    try {
      // The other form waits out its timeout for the cluster's topology, even on a closed socket.
      ClientSessionFactory factory =
          locator.createSessionFactory(locator.getStaticTransportConfigurations()[0]);
      this.connection = factory.getConnection();
      this.core =
          factory.createSession(access.user(), access.password(), false, false, false, false, 0);
      this.queues = new CoreQueues(core);
      core.addFailureListener(
          new SessionFailureListener() {
            @Override
            public void beforeReconnect(ActiveMQException e) {
              failure = e;
            }

            @Override
            public void connectionFailed(ActiveMQException e, boolean failedOver) {
              failure = e;
            }

            @Override
            public void connectionFailed(ActiveMQException e, boolean failedOver, String node) {
              failure = e;
            }
          });
      core.start();
    } catch (Exception e) {
      locator.close();
      throw e;
    }
  }

  /** As {@link BrokerException#from}, with a refusal in the form that JMS gives it. */
  static <T> T from(Callable<T> call) throws BrokerException {
    return BrokerException.from(
        () -> {
          try {
            return call.call();
          } catch (ActiveMQSecurityException e) {
            throw JMSExceptionHelper.convertFromActiveMQException(e);
          }
        });
  }

  @Nullable Exception failure() {
    return failure == null && (core.isClosed() || connection.isDestroyed())
        ? new ActiveMQNotConnectedException("the connection was lost")
        : failure;
  }

  /** Makes the queue if need be. The selector is in JMS's syntax, and the window in bytes. */
  ClientConsumer consume(String queue, @Nullable String selector, int window, boolean browse)
      throws ActiveMQException {
    CoreQueues.create(core, QueueConfiguration.of(queue));
    String filter =
        selector == null || selector.isBlank()
            ? null
            : SelectorTranslator.convertToActiveMQFilterString(selector);
    return core.createConsumer(queue, filter, window, -1, browse);
  }

  /** The next message, with all of its body. Without a wait, only one that has come already. */
  static @Nullable ArtemisMessage next(ClientConsumer from, long waitMillis, Runnable onProgress)
      throws ActiveMQException {
    if (waitMillis <= 0
        && !from.isClosed()
        && ((ClientConsumerInternal) from).getBufferSize() == 0) {
      return null;
    }
    ClientMessage message = waitMillis <= 0 ? from.receiveImmediate() : from.receive(waitMillis);
    return message == null ? null : CoreFormat.read(message, from, onProgress);
  }

  /** Counts those that a consumer has not acknowledged. */
  long count(String queue) throws ActiveMQException {
    return CoreQueues.count(core, queue);
  }

  /**
   * All of a queue that is kept short. A browser can end early, and misses what a consumer has, so
   * the broker's count must agree.
   */
  List<ArtemisMessage> browse(String queue) throws ActiveMQException {
    for (int tries = 0; tries < BROWSES; tries++) {
      List<ArtemisMessage> all = new ArrayList<>();
      try (ClientConsumer browser = consume(queue, null, UNBOUNDED, true)) {
        for (long expected = count(queue); all.size() < expected; expected = count(queue)) {
          ArtemisMessage message = next(browser, ARRIVAL_MILLIS, () -> {});
          if (message == null) {
            break;
          }
          all.add(message);
        }
      }
      long count = count(queue);
      if (all.size() == count) {
        return all;
      }
    }
    throw new ActiveMQException("another consumer has the messages of " + queue);
  }

  /** Removes the messages that match, as far as they are still there, and commits. */
  void removeAndCommit(String queue, String selector, int count) throws ActiveMQException {
    try (ClientConsumer remover = consume(queue, selector, UNBOUNDED, false)) {
      for (int left = count; left > 0; left--) {
        ArtemisMessage message = next(remover, ARRIVAL_MILLIS, () -> {});
        if (message == null) {
          break;
        }
        acknowledge(message.receipt());
      }
      commit();
    }
  }

  /** Sends a new, persistent message that never expires. Returns its number, from 1. */
  long send(String queue, ArtemisMessage message, boolean atTheBack, Clock clock)
      throws ActiveMQException {
    ClientMessage copy = CoreFormat.write(message, core, atTheBack);
    copy.setTimestamp(clock.millis());
    copy.setUserID(idOf(++sent));
    queues.send(queue, copy, pending);
    return sent;
  }

  /** What {@link #send} returned for the message with this id; 0 if another session sent it. */
  long numberOf(String id) {
    String prefix = "ID:" + idOf(0).toString().substring(0, 24);
    return id.startsWith(prefix) ? Long.parseLong(id.substring(prefix.length()), 16) : 0;
  }

  private UUID idOf(long number) {
    byte[] id = ByteBuffer.allocate(16).putLong(8, number).put(sender).array();
    return new UUID(UUID.TYPE_TIME_BASED, id);
  }

  void acknowledge(ArtemisMessage.Receipt receipt) throws ActiveMQException {
    ((ClientSessionInternal) core)
        .individualAcknowledge(receipt.consumer(), new CoreMessage().setMessageID(receipt.id()));
  }

  /** Commits only if the broker has taken every send. If this throws, it may still have. */
  void commit() throws ActiveMQException {
    pending.confirm(() -> failure() == null);
    core.commit();
  }

  /**
   * Ends it as a kill would. Only then does the broker flag what was not acknowledged as
   * redelivered, and count that delivery.
   */
  void drop() {
    connection.fail(new ActiveMQNotConnectedException("the connection was closed"));
    locator.close();
  }

  /** What was not acknowledged goes back as if it had never been sent. */
  @Override
  public void close() {
    locator.close();
  }
}
