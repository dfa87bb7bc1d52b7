package dev.triage.messaging.topics;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.DurableSubscription;
import dev.triage.util.Clock;
import jakarta.jms.Connection;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import java.util.concurrent.CancellationException;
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
  private static final long RECONNECT = TimeUnit.MILLISECONDS.toNanos(450);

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

  private volatile DurableSubscription wanted;
  private volatile boolean stopping;
  private volatile @Nullable Problem problem;
  private volatile long pulse;

  /** Whether the last transaction was ended by its time, with more messages coming. */
  volatile boolean behind;

  /** Whether a message was in hand at the last failure. Then subscribing again proves nothing. */
  private boolean moving;

  /** The latest edit that was logged. One that the broker refuses is tried again and again. */
  private @Nullable DurableSubscription announced;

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
      } catch (ClientIds.TakenException e) {
        report(subscription, e);
        learnFromOtherProgram(subscription);
      } catch (BrokerException | JMSException | RuntimeException | Error e) {
        report(subscription, e);
      }
      tried.countDown();
      pulse = clock.nanos();
      LockSupport.parkNanos(RECONNECT);
    }
    ended.countDown();
  }

  private void learnFromOtherProgram(DurableSubscription subscription) {
    try (Connection any = clientIds.any();
        var session = new SubscriptionSession(broker, any, subscription.queue())) {
      session.recordExisting(subscription);
    } catch (BrokerException | JMSException | RuntimeException e) {
      LOG.debug("Cannot tell how another program has subscribed.", e);
    }
  }

  private void serve(SubscriptionSession session, DurableSubscription subscription)
      throws JMSException {
    session.prepareToForward();
    if (subscription.givenClientId() != null) {
      session.recordExisting(subscription);
    }
    SubscriptionRecord found = session.recorded();
    SubscriptionRecord recorded = found == null ? null : session.removeSpare(found);
    SubscriptionRecord settled = new SubscriptionRecord(subscription);
    MessageConsumer consumer =
        recorded == null || recorded.equals(settled)
            ? session.subscribe(settled)
            : replace(session, recorded, subscription);
    if (recorded == null) {
      session.record(settled); // Only now, since the broker may refuse it.
    }
    tried.countDown();
    while (!stopping && subscription.equals(wanted)) {
      pulse = clock.nanos();
      Message first = consumer.receive(moving ? 10 * POLL_MILLIS : POLL_MILLIS);
      behind = first != null && moveFrom(first, consumer, session);
      moving = false;
      if (problem != null) {
        problem = null;
        LOG.info("The subscription for {} is connected to its topic.", subscription.queue());
      }
    }
  }

  /** Returns whether it ran out of time. */
  private boolean moveFrom(Message first, MessageConsumer consumer, SubscriptionSession session)
      throws JMSException {
    moving = true;
    long end = clock.nanos() + LONGEST_TRANSACTION;
    Message message = first;
    while (message != null) {
      session.forward(message);
      message = end - clock.nanos() > 0 ? consumer.receive(GAP_MILLIS) : null;
    }
    boolean cutShort = end - clock.nanos() <= 0;
    session.commit();
    return cutShort;
  }

  private MessageConsumer replace(
      SubscriptionSession session, SubscriptionRecord old, DurableSubscription next)
      throws JMSException {
    if (!next.equals(announced)) {
      announced = next;
      LOG.info(
          "The subscription for {} keeps its topic and selector until its backlog is on that queue.",
          next.queue());
    }
    Runnable onProgress =
        () -> {
          pulse = clock.nanos();
          if (stopping) {
            throw new CancellationException("Triage is stopping");
          }
        };
    MessageConsumer consumer = new Replacement(session, onProgress).run(old, next);
    LOG.info("The subscription for {} has its new topic and selector.", next.queue());
    return consumer;
  }

  private void report(DurableSubscription subscription, Throwable cause) {
    String why = BrokerException.describe(cause);
    if (cause instanceof InvalidSelectorException) {
      why = "the route's selector is invalid (" + why + "). Correct it";
    }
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
