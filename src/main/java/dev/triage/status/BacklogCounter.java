package dev.triage.status;

import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.Feed;
import dev.triage.delivery.FeedPlan;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.QueueCounter;
import dev.triage.messaging.QueueCounter.Browsed;
import dev.triage.messaging.QueueCounter.Depth;
import dev.triage.messaging.Subscription;
import dev.triage.util.Clock;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts a feed's backlog: by the broker's own count, or else by browsing if the feed is paused, or
 * else from what it has received. For one thread.
 */
public final class BacklogCounter {
  /** Acknowledgements take a moment to reach the broker. */
  private static final long IDLE_BEFORE_BROWSING = TimeUnit.SECONDS.toNanos(1);

  /** Another program may have removed messages. */
  private static final long BROWSE_ANEW = TimeUnit.MINUTES.toNanos(1);

  /** A feed that receives messages this new is keeping up. */
  private static final long FRESH_MILLIS = 2_000;

  /** It changes when a message may have left the queue. */
  private record Position(Subscription subscription, long received, long settled) {}

  private record Browse(Position at, long began, Browsed count, boolean complete) {}

  private final QueueCounter broker;
  private final boolean sharedLedger;
  private final Predicate<Feed> isOverdue;
  private final Predicate<String> isTopicBehind;
  private final Clock clock;
  private final Map<Feed, Browse> browses = new WeakHashMap<>();

  /**
   * @param isOverdue whether the broker has a message that it does not send to this feed
   * @param isTopicBehind whether a subscription may have messages for this queue
   */
  public BacklogCounter(
      QueueCounter broker,
      boolean sharedLedger,
      Predicate<Feed> isOverdue,
      Predicate<String> isTopicBehind,
      Clock clock) {
    this.broker = broker;
    this.sharedLedger = sharedLedger;
    this.isOverdue = isOverdue;
    this.isTopicBehind = isTopicBehind;
    this.clock = clock;
  }

  Backlog count(Feed feed) throws BrokerException {
    FeedPlan plan = feed.plan();
    Depth depth = broker.count(plan.queue());
    String why =
        depth == null
            ? "The broker gives no count. Turn on its statistics plugin, or let Triage use it."
            : "The broker's count includes messages that the feed's selector leaves out.";
    if (depth == null || (plan.selector() != null && depth.messages() > 0)) {
      depth = countAlone(feed);
    }
    if (depth.complete() && isTopicBehind.test(plan.queue())) {
      depth = depth.completeIf(false);
      why = "Its subscription may have more messages.";
    }
    return Backlog.of(depth.plus(new Depth(0, true, oldestHere(feed))), clock.millis(), why);
  }

  private Depth countAlone(Feed feed) throws BrokerException {
    Subscription subscription = feed.receiver().subscription();
    long moved = feed.overflow().summary().messages();
    Dispatcher.Counts counts = feed.dispatcher().counts();
    Depth received = new Depth(counts.messages() + moved, true, 0);
    if (subscription == null || (sharedLedger && !feed.plan().isOrdered())) {
      return received.completeIf(false); // Other instances may have messages, and settle them.
    }
    if (!feed.overflow().isInUse() && counts.idleNanos() > IDLE_BEFORE_BROWSING) {
      long settled = counts.delivered() + counts.deadLettered();
      Depth browsed = browse(feed, new Position(subscription, subscription.received(), settled));
      if (browsed != null && browsed.messages() >= received.messages()) {
        return browsed;
      }
    }
    boolean keepsUp =
        feed.receiver().isDrained()
            || Math.abs(clock.millis() - subscription.latestReceivedAt()) < FRESH_MILLIS;
    return received.completeIf(
        keepsUp
            && feed.overflow().mayReceive()
            && feed.dispatcher().expectsMessages()
            && !isOverdue.test(feed));
  }

  /** Null unless the feed is paused. If it is resumed meanwhile, it waits for the browse to end. */
  private @Nullable Depth browse(Feed feed, Position at) throws BrokerException {
    if (!feed.dispatcher().beginBrowsing()) {
      return null;
    }
    try {
      Browse last = browses.remove(feed);
      boolean holds =
          last != null
              && last.at().equals(at)
              && (!last.complete() || clock.nanos() - last.began() < BROWSE_ANEW);
      Browse kept = holds ? last : null;
      Browsed count =
          kept != null ? kept.count() : broker.browse(feed.plan().queue(), feed.plan().selector());
      if (count == null) {
        return null;
      }
      Depth depth = count.update();
      long began = kept != null ? kept.began() : clock.nanos();
      browses.put(feed, new Browse(at, began, count, depth.complete()));
      return depth;
    } finally {
      feed.dispatcher().endBrowsing();
    }
  }

  /**
   * A broker shows only the first message that it has not sent, and of a copy on a wait queue only
   * when that was made.
   */
  private static long oldestHere(Feed feed) {
    Subscription subscription = feed.receiver().subscription();
    LongStream inMemory =
        feed.dispatcher().snapshot().stream()
            .mapToLong(seen -> seen.message().origin.message().receivedAt());
    long prefetched = subscription == null ? 0 : subscription.prefetchedSince();
    return LongStream.concat(
            inMemory, LongStream.of(prefetched, feed.overflow().summary().oldestAt()))
        .filter(at -> at > 0)
        .min()
        .orElse(0);
  }
}
