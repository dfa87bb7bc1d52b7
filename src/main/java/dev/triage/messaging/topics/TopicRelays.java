package dev.triage.messaging.topics;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.DurableSubscription;
import dev.triage.util.Clock;
import dev.triage.util.Threads;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An instance's relays, each on a thread of its own and known by its queue. */
public final class TopicRelays {
  /** How an attempt to remove a subscription ended. */
  public enum Removal {
    REMOVED,
    UNKNOWN,
    /** A feed of this instance has it. */
    IN_USE,
    /** Another instance has its client id. */
    ELSEWHERE,
    HAS_BACKLOG
  }

  private static final long LONGEST_WAIT = TimeUnit.SECONDS.toNanos(3);

  private final TopicBroker broker;
  private final ClientIds clientIds;
  private final Clock clock;
  private final Map<String, Relay> relays = new ConcurrentHashMap<>();

  public TopicRelays(TopicBroker broker, Clock clock) {
    this.broker = broker;
    this.clientIds = new ClientIds(broker);
    this.clock = clock;
  }

  /** Starts or edits a relay, and does not wait for it. */
  public synchronized void start(DurableSubscription subscription) {
    Relay relay = relays.get(subscription.queue());
    if (relay != null) {
      relay.want(subscription);
      return;
    }
    relay = new Relay(subscription, broker, clientIds, clock);
    relays.put(subscription.queue(), relay);
    Threads.daemon("triage-relay-" + subscription.name()).newThread(relay).start();
  }

  /** Stops the other relays, once these have tried to subscribe. Their subscriptions stay. */
  public void keepOnly(Set<String> queues) throws InterruptedException {
    await(queues.stream().map(relays::get).filter(Objects::nonNull).map(it -> it.tried).toList());
    List<Relay> others =
        relays.keySet().stream().filter(it -> !queues.contains(it)).map(relays::remove).toList();
    others.forEach(Relay::stop);
    await(others.stream().map(relay -> relay.ended).toList());
  }

  private void await(Collection<CountDownLatch> latches) throws InterruptedException {
    long end = clock.nanos() + LONGEST_WAIT;
    for (CountDownLatch latch : latches) {
      if (!latch.await(end - clock.nanos(), TimeUnit.NANOSECONDS)) {
        return;
      }
    }
  }

  /** Whether each has its subscription, or stands by for another instance. */
  public boolean areReady() {
    return relays.values().stream()
        .allMatch(it -> it.tried.getCount() == 0 && it.problem(false) == null);
  }

  /** Why this queue gets no messages from its topic. Null if it does, or has no topic. */
  public @Nullable String problem(String queue, boolean onlyIfLasting) {
    Relay relay = relays.get(queue);
    return relay == null ? null : relay.problem(onlyIfLasting);
  }

  /** Whether this queue's subscription may have messages that have not been moved to it yet. */
  public boolean isBehind(String queue) {
    Relay relay = relays.get(queue);
    return relay != null && (relay.behind || relay.problem(false) != null);
  }

  /** The subscription that Triage has made or taken over for this queue, if it is still there. */
  public @Nullable DurableSubscription find(String queue) throws BrokerException {
    if (!DurableSubscription.isQueue(queue)) {
      return null;
    }
    try (Connection own = clientIds.any();
        var session = new SubscriptionSession(broker, own, queue)) {
      SubscriptionRecord recorded = session.recorded();
      return recorded == null ? null : recorded.subscription();
    } catch (JMSException e) {
      throw new BrokerException(e);
    }
  }

  /** With {@code discard}, the messages of the subscription and of its queue go too. */
  public synchronized Removal remove(String queue, boolean discard) throws BrokerException {
    if (relays.containsKey(queue)) {
      return Removal.IN_USE;
    }
    DurableSubscription subscription = find(queue);
    if (subscription == null) {
      return Removal.UNKNOWN;
    }
    try (ClientIds.Share share = clientIds.take(subscription)) {
      if (share == null) {
        return Removal.ELSEWHERE;
      }
      try (var session = new SubscriptionSession(broker, share.connection(), queue)) {
        SubscriptionRecord recorded = session.recorded();
        if (recorded == null) {
          return Removal.UNKNOWN;
        }
        session.removeSpare(recorded);
        if (!discard && session.hasBacklog(recorded)) {
          return Removal.HAS_BACKLOG;
        }
        session.unsubscribe(recorded.name());
        if (discard) {
          session.purgeQueue();
        }
        session.record(null);
        return Removal.REMOVED;
      }
    } catch (JMSException e) {
      throw new BrokerException(e);
    }
  }
}
