package dev.triage.messaging.topics;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.DurableSubscription;
import dev.triage.util.Clock;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves one subscription's messages to its queue, in order. The copies and the acknowledgements
 * share a transaction, so a crash neither loses nor duplicates a message.
 */
final class Relay implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(Relay.class);
  private static final long POLL_MILLIS = 100;
  private static final long RECONNECT = TimeUnit.MILLISECONDS.toNanos(500);

  /** A transaction ends when no message comes for so long, or when it has lasted its longest. */
  private static final long GAP_MILLIS = 2;

  private static final long LONGEST_TRANSACTION = TimeUnit.MILLISECONDS.toNanos(25);

  /** Longer than a reconnection or a takeover takes. */
  private static final long LASTING = TimeUnit.SECONDS.toNanos(5);

  private static final long STALLED = TimeUnit.SECONDS.toNanos(30);

  private record Problem(String why, long since) {}

  /** Counts down when its first try to subscribe has ended. */
  final CountDownLatch tried = new CountDownLatch(1);

  final CountDownLatch ended = new CountDownLatch(1);

  private final TopicBroker broker;
  private final ClientIds clientIds;
  private final Clock clock;

  /** The ids of messages that were moved during an edit, and that the subscription has too. */
  private final Set<String> movedEarly = new HashSet<>();

  private volatile DurableSubscription wanted;
  private volatile boolean stopping;
  private volatile @Nullable Problem problem;
  private volatile long pulse;

  /** Whether a message was in hand at the last failure. Then subscribing again proves nothing. */
  private boolean moving;

  Relay(DurableSubscription wanted, TopicBroker broker, ClientIds clientIds, Clock clock) {
    this.wanted = wanted;
    this.broker = broker;
    this.clientIds = clientIds;
    this.clock = clock;
    this.pulse = clock.nanos();
  }

  /** It must have the same queue. */
  void want(DurableSubscription edited) {
    wanted = edited;
  }

  void stop() {
    stopping = true;
  }

  @Override
  public void run() {
    while (!stopping) {
      DurableSubscription subscription = wanted;
      try (ClientIds.Share share = clientIds.take(subscription)) {
        if (share == null) {
          problem = null;
        } else {
          try (var session =
              new SubscriptionSession(broker, share.connection(), subscription.queue())) {
            serve(session, subscription);
          }
          continue;
        }
      } catch (BrokerException | JMSException | RuntimeException | Error e) {
        report(subscription, e);
      }
      tried.countDown();
      pulse = clock.nanos();
      LockSupport.parkNanos(RECONNECT);
    }
    ended.countDown();
  }

  private void serve(SubscriptionSession session, DurableSubscription subscription)
      throws JMSException {
    session.prepareToForward();
    DurableSubscription recorded = session.recorded();
    MessageConsumer consumer;
    if (recorded == null || recorded.equals(subscription)) {
      consumer = session.subscribe(subscription, false);
    } else {
      consumer = replace(session, recorded, subscription);
    }
    if (recorded == null) {
      session.record(subscription); // Only now, since the broker may refuse it.
    }
    tried.countDown();
    while (!stopping && subscription.equals(wanted)) {
      pulse = clock.nanos();
      Message first = consumer.receive(moving ? 10 * POLL_MILLIS : POLL_MILLIS);
      if (first != null) {
        moveFrom(first, consumer, session);
      }
      moving = false;
      if (problem != null) {
        problem = null;
        LOG.info("The subscription for {} is connected to its topic.", subscription.queue());
      }
    }
  }

  private void moveFrom(Message first, MessageConsumer consumer, SubscriptionSession session)
      throws JMSException {
    moving = true;
    long end = clock.nanos() + LONGEST_TRANSACTION;
    Message message = first;
    while (message != null) {
      if (!movedEarly.contains(broker.idOf(message))) {
        session.forward(message);
      }
      message = end - clock.nanos() > 0 ? consumer.receive(GAP_MILLIS) : null;
    }
    session.commit();
  }

  /**
   * A broker replaces a subscription whose topic or selector changes, so the old one is emptied
   * first. A subscriber that is not durable gets what is published between the two.
   */
  private MessageConsumer replace(
      SubscriptionSession session, DurableSubscription old, DurableSubscription next)
      throws JMSException {
    LOG.info(
        "The subscription for {} keeps its topic and selector until its backlog is on that queue.",
        next.queue());
    MessageConsumer emptied = session.subscribe(old, true);
    empty(emptied, session, null);
    MessageConsumer listener = session.listen(next);
    Set<String> lastOfOld = new HashSet<>();
    empty(emptied, session, lastOfOld);
    emptied.close();
    if (!old.name().equals(next.name())) {
      session.unsubscribe(old);
    }
    session.record(next);
    session.subscribe(next, true).close();

    List<Message> between = new ArrayList<>();
    for (Message heard = listener.receiveNoWait();
        heard != null;
        heard = listener.receiveNoWait()) {
      between.add(heard);
      if (lastOfOld.contains(broker.idOf(heard))) {
        between.clear(); // All up to here were published under the old selector.
      }
    }
    for (Message message : between) {
      session.forward(message);
    }
    session.commit();
    for (Message message : between) {
      movedEarly.add(broker.idOf(message));
    }
    listener.close();
    LOG.info("The subscription for {} has its new topic and selector.", next.queue());
    return session.subscribe(next, false);
  }

  private void empty(
      MessageConsumer onDemand, SubscriptionSession session, @Nullable Set<String> ids)
      throws JMSException {
    for (Message message = onDemand.receiveNoWait();
        message != null;
        message = onDemand.receiveNoWait()) {
      if (ids != null) {
        ids.add(broker.idOf(message));
      }
      if (!movedEarly.contains(broker.idOf(message))) {
        session.forward(message);
      }
      if (clock.nanos() - pulse > LONGEST_TRANSACTION) {
        session.commit();
        pulse = clock.nanos();
      }
      if (stopping && ids == null) {
        throw new JMSException("Triage is stopping");
      }
    }
    session.commit();
  }

  private void report(DurableSubscription subscription, Throwable cause) {
    String why = BrokerException.describe(cause);
    Problem before = problem;
    problem = new Problem(why, before == null ? clock.nanos() : before.since());
    if (before == null && !stopping) {
      LOG.warn(
          "The subscription for {} is disconnected from its topic. It keeps trying: {}",
          subscription.queue(),
          why);
    }
  }

  /** Null if it works, or stands by for another instance. */
  @Nullable String problem(boolean onlyIfLasting) {
    Problem now = problem;
    if (now != null) {
      return onlyIfLasting && clock.nanos() - now.since() < LASTING ? null : now.why();
    }
    return clock.nanos() - pulse > STALLED ? "the broker does not answer, or is full" : null;
  }
}
