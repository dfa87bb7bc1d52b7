package dev.triage.delivery;

import dev.triage.deadletter.Origin;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.messaging.activemq.ActiveMqSubscription;
import dev.triage.messaging.activemq.BrokerMonitor;
import dev.triage.messaging.activemq.PriorityReordering;
import dev.triage.messaging.activemq.Redeliveries;
import dev.triage.status.StallWatch;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.command.ActiveMQMessage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A queue's one consumer in this process: a thread that links to the queue, receives while there is
 * room, and links again when the link ends. It is a loop on receive(), because Spring's listener
 * containers acknowledge when a listener returns and call recover() when they stop.
 */
public final class Feed {
  private static final Logger LOG = LoggerFactory.getLogger(Feed.class);
  private static final long POLL_MILLIS = 100;
  private static final long RELINK_MILLIS = 500;
  private static final long LATELY = TimeUnit.SECONDS.toNanos(15);

  /** A link that failed, and when the one before it did. */
  private record Loss(String why, long at, @Nullable Long before) {}

  /** The messages that were received behind a later one of their key, and when the last was. */
  public record Overtaken(long count, long lastNanos) {}

  public final Dispatcher holding;
  public final StallWatch stalls;
  private final Engine engine;
  private final String queue;
  private final Ownership ownership;
  private final Thread thread;
  private final CountDownLatch closing = new CountDownLatch(1);
  private final CountDownLatch triedOnce = new CountDownLatch(1);
  private volatile @Nullable ActiveMqSubscription link;
  private volatile boolean standby;
  private volatile long offSince;
  private volatile @Nullable String problem;
  private volatile @Nullable Loss loss;
  private volatile Overtaken overtaken = new Overtaken(0, 0);
  private volatile long pulse;

  Feed(Engine engine, FeedPlan plan) {
    this.engine = engine;
    this.queue = plan.queue();
    this.holding = new Dispatcher(engine, plan);
    this.ownership = new Ownership(engine, queue);
    this.stalls = new StallWatch(engine, this);
    this.thread = Workers.daemons("triage-feed-" + queue + "-").newThread(this::loop);
  }

  void start() {
    thread.start();
  }

  private void loop() {
    try {
      do {
        try {
          pulse = System.nanoTime();
          serve();
        } catch (JMSException | RuntimeException | Error e) {
          report(BrokerMonitor.describe(e));
        }
        triedOnce.countDown();
      } while (!closing.await(RELINK_MILLIS, TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void report(String why) {
    if (problem == null) {
      offSince = System.nanoTime();
      LOG.warn(
          "Feed {} is off its queue, where its messages stay. It keeps trying: {}", name(), why);
    }
    problem = why;
    standby = false;
  }

  private void serve() throws JMSException, InterruptedException {
    FeedPlan plan = holding.plan();
    try (ActiveMqSubscription acquired = ownership.acquire(plan)) {
      if (acquired == null) {
        standBy(plan);
        return;
      }
      engine.deadLetters().watch(queue, plan.deadLetterQueue(), plan.keyScheme());
      // A broker that restarts forgets which messages it has delivered before.
      Set<String> tried = new HashSet<>(engine.attempts().messagesOn(queue));
      tried.addAll(engine.deadLetters().recent(queue));
      tried.addAll(holding.keyJournal.messagesWithUses());
      acquired.subscribe(plan.selector());
      linked(acquired);
      try {
        receive(acquired, plan, tried);
      } catch (JMSException | RuntimeException | Error e) {
        lost(e);
        throw e;
      } finally {
        unlink(acquired);
      }
    } finally {
      ownership.release();
    }
  }

  private void lost(Throwable cause) {
    Loss last = loss;
    loss =
        new Loss(BrokerMonitor.describe(cause), System.nanoTime(), last == null ? null : last.at());
    if (!(cause instanceof JMSException) && recurringFailure() == null) {
      LOG.error(
          "Feed {} failed while receiving. Its messages go back to their queue.", name(), cause);
    }
  }

  private void standBy(FeedPlan plan) {
    if (!standby) {
      LOG.info("Feed {} stands by: {}", name(), standbyReason(plan));
    }
    standby = true;
    problem = null;
  }

  public String standbyReason(FeedPlan plan) {
    return plan.isOrdered()
        ? "another instance owns its queue, and an ordered feed has one owner at a time."
        : "another instance owns its queue, and has not been seen to share this ledger.";
  }

  private void linked(ActiveMqSubscription acquired) {
    if (problem != null || standby) {
      LOG.info("Feed {} is on its queue.", name());
    }
    problem = null;
    standby = false;
    link = acquired;
    ownership.beginServing(acquired);
    triedOnce.countDown();
  }

  private void receive(ActiveMqSubscription from, FeedPlan linkedFor, Set<String> tried)
      throws JMSException, InterruptedException {
    boolean headInOrder = !linkedFor.isOrdered();
    PriorityReordering overtaking = new PriorityReordering();
    while (closing.getCount() > 0
        && sameLink(linkedFor, holding.plan())
        && ownership.mayServe(from)) {
      pulse = System.nanoTime();
      from.beat();
      holding.pace.keep();
      ActiveMQMessage message = holding.awaitRoom(POLL_MILLIS) ? from.receive(POLL_MILLIS) : null;
      if (message != null && headInOrder) {
        hold(from, message, tried, overtaking);
      } else if (message != null) {
        headInOrder = true;
        // All that the last two owners held may have come back mixed up.
        for (ActiveMQMessage next :
            Redeliveries.inOrder(
                message, from, 2 * Dispatcher.MOST_MESSAGES, 2 * Dispatcher.MOST_BYTES)) {
          from.beat();
          pulse = System.nanoTime();
          hold(from, next, tried, overtaking);
        }
      }
    }
  }

  private static boolean sameLink(FeedPlan before, FeedPlan now) {
    return before.isOrdered() == now.isOrdered()
        && Objects.equals(before.selector(), now.selector())
        && before.deadLetterQueue().equals(now.deadLetterQueue());
  }

  private void hold(
      ActiveMqSubscription from,
      ActiveMQMessage received,
      Set<String> tried,
      PriorityReordering overtaking) {
    InboundMessage message = new ActiveMqMessage(received);
    Origin origin = Origin.of(message, queue);
    PendingMessage.Past past = PendingMessage.Past.NONE;
    if (ownership.mayKnowStrangers(message)) {
      past = PendingMessage.Past.UNKNOWN;
    } else if (message.redelivered()
        || origin.isReplay()
        || (!tried.isEmpty() && tried.remove(origin.messageId()))) {
      past = PendingMessage.Past.IN_LEDGER;
    }
    PendingMessage held = new PendingMessage(from, message, origin, message.size(), past);
    holding.add(held);
    String lane = held.keys.lane();
    if (lane != null && overtaking.wasOvertaken(lane, received)) {
      overtaken = new Overtaken(overtaken.count() + 1, System.nanoTime());
    }
  }

  /**
   * Calls in flight finish first: they may yet be acknowledged, and a new link would repeat them.
   */
  private void unlink(ActiveMqSubscription ending) throws InterruptedException {
    holding.stop(Dispatcher.Stop.UNLINKING);
    try {
      long deadline = System.nanoTime() + patience().toNanos();
      int left;
      do {
        pulse = System.nanoTime();
        keepAlive(ending);
        left = holding.awaitStill(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
      } while (left > 0 && deadline - System.nanoTime() > 0);
      if (left > 0) {
        LOG.warn("Feed {} lets go of {} messages that are still in their route.", name(), left);
      }
      holding.keyJournal.saveAll();
      ownership.endServing();
    } finally {
      boolean acknowledgementsStand = ending.isSound();
      link = null;
      ending.close();
      holding.clear();
      holding.proceed(Dispatcher.Stop.UNLINKING);
      holding.keyJournal.unlinked(acknowledgementsStand);
      if (!acknowledgementsStand) {
        holding.leftovers.doubt();
      }
    }
  }

  private static void keepAlive(ActiveMqSubscription link) {
    if (link.isSound()) {
      try {
        link.beat();
      } catch (JMSException e) {
        LOG.debug("The link failed while its last calls were finishing.", e);
      }
    }
  }

  /** How long a call in flight may yet take. */
  Duration patience() {
    return holding.plans().stream()
        .flatMap(plan -> plan.partners().known().stream())
        .map(partner -> partner.config().timeout())
        .max(Duration::compareTo)
        .orElse(Duration.ofSeconds(30))
        .plusSeconds(5);
  }

  /** Once a second, on a thread that may wait for the ledger. */
  void tick() {
    ActiveMqSubscription current = link;
    if (!holding.plan().isOrdered()) {
      ownership.tick(current != null && current.isLeased());
    }
    holding.keyJournal.tick(System.currentTimeMillis());
    holding.leftovers.tick();
  }

  public String name() {
    return holding.plan().name();
  }

  /** Null while it is off its queue. */
  public @Nullable ActiveMqSubscription link() {
    return link;
  }

  /** Changes for as long as the receiving thread gets on. */
  public long pulse() {
    ActiveMqSubscription current = link;
    return pulse + (current == null ? 0 : current.received());
  }

  /** Why it lost its link, if that has lately happened more than once. */
  public @Nullable String recurringFailure() {
    Loss last = loss;
    return last != null && last.before() != null && System.nanoTime() - last.before() < LATELY
        ? last.why()
        : null;
  }

  public Overtaken overtaken() {
    return overtaken;
  }

  public boolean isStandby() {
    return standby;
  }

  /** Why the feed is off its queue; null if it is on it, or stands by. */
  public @Nullable String problem() {
    return problem;
  }

  /** Whether the problem has outlasted a mere reconnection. */
  public boolean hasBeenOffItsQueue() {
    return problem != null && System.nanoTime() - offSince > TimeUnit.SECONDS.toNanos(5);
  }

  void awaitFirstTry(long deadlineNanos) throws InterruptedException {
    if (!triedOnce.await(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)) {
      LOG.info("Feed {} is still joining its queue.", name());
    }
  }

  void beginClosing() {
    closing.countDown();
    holding.stop(Dispatcher.Stop.CLOSING);
  }

  void awaitClosed() throws InterruptedException {
    thread.join(patience().plusSeconds(5).toMillis());
    holding.leftovers.clearAll();
  }
}
