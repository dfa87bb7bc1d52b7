package dev.triage.messaging.activemq;

import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.KeepAliveInfo;
import org.apache.activemq.command.Message;
import org.jspecify.annotations.Nullable;

/**
 * One connection's hold on a queue. Messages are acknowledged one by one, from any thread; the rest
 * go back to the queue when the link ends. A link that has failed stays failed.
 */
public final class ActiveMqSubscription implements AutoCloseable {
  private static final long BEAT = TimeUnit.MILLISECONDS.toNanos(500);

  /** The broker gives a lease away after 5 s of silence, at the soonest. */
  private static final long LONGEST_SILENCE = TimeUnit.SECONDS.toNanos(4);

  private final ActiveMQConnection connection;
  private final PrefetchLimit readAhead;
  private final String queue;
  private final boolean leased;
  private @Nullable MessageConsumer consumer;
  private volatile long lastBeat = System.nanoTime();
  private volatile @Nullable String failure;
  private final AtomicLong received = new AtomicLong();
  private final AtomicLong latestInTime = new AtomicLong();

  private ActiveMqSubscription(ActiveMqBroker broker, String queue, boolean leased)
      throws JMSException {
    this.queue = queue;
    this.leased = leased;
    this.readAhead = new PrefetchLimit(queue);
    this.connection =
        broker.connect(
            leased ? "triage.feed." + queue : null,
            next -> new FlagOnClose(readAhead.filter(next)));
  }

  /**
   * The link of the queue's one owner, or null if another has it. The lease is the JMS client id,
   * which the broker frees only after it has put the last owner's messages back.
   */
  public static @Nullable ActiveMqSubscription lease(ActiveMqBroker broker, String queue)
      throws JMSException {
    try {
      return new ActiveMqSubscription(broker, queue, true);
    } catch (JMSException e) {
      if (ActiveMqBroker.isTaken(e)) {
        return null;
      }
      throw e;
    }
  }

  /** A link beside the owner's. */
  public static ActiveMqSubscription join(ActiveMqBroker broker, String queue) throws JMSException {
    return new ActiveMqSubscription(broker, queue, false);
  }

  public boolean isLeased() {
    return leased;
  }

  /** To be used before {@link #subscribe}. */
  public OwnerMark ownerMark() {
    return new OwnerMark(connection, queue);
  }

  public void subscribe(@Nullable String selector) throws JMSException {
    connection.setExceptionListener(e -> fail(String.valueOf(e.getMessage())));
    Session session = connection.createSession(false, ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE);
    consumer = session.createConsumer(session.createQueue(queue), selector);
    lastBeat = System.nanoTime();
  }

  public @Nullable ActiveMQMessage receive(long timeoutMillis) throws JMSException {
    beat();
    ActiveMQMessage message =
        (ActiveMQMessage) Objects.requireNonNull(consumer).receive(timeoutMillis);
    if (message != null) {
      readAhead.read(message);
      latestInTime.accumulateAndGet(message.getBrokerInTime(), Math::max);
      received.incrementAndGet();
    }
    return message;
  }

  public long received() {
    return received.get();
  }

  /** When the broker got the newest of the messages received, by its clock; 0 if there is none. */
  public long latestInTime() {
    return latestInTime.get();
  }

  /** Keeps the lease. Its holder calls this, or {@link #receive}, several times a second. */
  public void beat() throws JMSException {
    long now = System.nanoTime();
    if (!isSound()) {
      throw new JMSException(Objects.requireNonNullElse(failure, "the connection failed"));
    }
    if (now - lastBeat > BEAT) {
      try {
        connection.getTransportChannel().oneway(new KeepAliveInfo());
      } catch (IOException e) {
        fail(String.valueOf(e.getMessage()));
      }
      lastBeat = now;
    }
  }

  /**
   * Whether the messages received are still ours. A process that wakes from a freeze has not yet
   * heard that its connection is gone, and another instance may have delivered past them.
   */
  public boolean isSound() {
    if (System.nanoTime() - lastBeat > LONGEST_SILENCE) {
      fail("this process stood still for so long that the broker may have dropped it");
    }
    return failure == null && !connection.isTransportFailed();
  }

  /** False if the link failed, in which case the message may or may not come back. */
  public boolean acknowledge(ActiveMQMessage message) {
    try {
      message.acknowledge();
      return true;
    } catch (JMSException e) {
      fail(String.valueOf(e.getMessage()));
      return false;
    }
  }

  private synchronized void fail(String why) {
    if (failure == null) {
      failure = why;
    }
  }

  /** A message's size as it came over the wire, without its fixed headers. */
  public static long bytesOf(Message message) {
    long body = message.getContent() == null ? 0 : message.getContent().getLength();
    return message.getMarshalledProperties() == null
        ? body
        : body + message.getMarshalledProperties().getLength();
  }

  @Override
  public void close() {
    readAhead.close();
    ActiveMqBroker.close(connection);
  }
}
