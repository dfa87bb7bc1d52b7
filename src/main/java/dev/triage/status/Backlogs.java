package dev.triage.status;

import dev.triage.delivery.Feed;
import dev.triage.delivery.Feeds;
import dev.triage.messaging.BrokerException;
import dev.triage.util.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the backlogs counted when someone asks, one count at a time. Whoever asks waits only briefly,
 * however the broker behaves.
 */
public final class Backlogs {
  private static final Logger LOG = LoggerFactory.getLogger(Backlogs.class);
  private static final long REUSED = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long LONGEST_WAIT_MILLIS = 2_000;

  /** While a count is slow, the one before stands in for so long. */
  private static final long OLDEST_SHOWN = TimeUnit.SECONDS.toNanos(10);

  private record Counted(Backlog backlog, long at) {}

  private final Feeds feeds;
  private final BacklogCounter counter;
  private final Executor thread;
  private final Clock clock;
  private final Map<String, Counted> latest = new ConcurrentHashMap<>();
  private volatile boolean counting;
  private volatile long endedAt;

  /** Ends with the latest count, or when that has been waited for long enough. */
  private @Nullable CompletableFuture<?> wait;

  public Backlogs(Feeds feeds, BacklogCounter counter, Executor thread, Clock clock) {
    this.feeds = feeds;
    this.counter = counter;
    this.thread = thread;
    this.clock = clock;
  }

  /** Counts unless that has just been done. The result gives a feed's backlog by its name. */
  public Function<String, Backlog> count() {
    beginIfDue().join();
    Map<String, Counted> all = new HashMap<>(latest);
    all.values().removeIf(it -> clock.nanos() - it.at() > OLDEST_SHOWN);
    return feed -> all.getOrDefault(feed, new Counted(Backlog.NO_ANSWER, 0)).backlog();
  }

  private synchronized CompletableFuture<?> beginIfDue() {
    if (wait == null || (!counting && clock.nanos() - endedAt > REUSED)) {
      counting = true;
      try {
        wait =
            CompletableFuture.runAsync(this::countAll, thread)
                .completeOnTimeout(null, LONGEST_WAIT_MILLIS, TimeUnit.MILLISECONDS);
      } catch (RejectedExecutionException stopping) {
        wait = CompletableFuture.completedFuture(null);
      }
    }
    return wait;
  }

  private void countAll() {
    try {
      latest.keySet().retainAll(feeds.names());
      feeds.all().forEach(feed -> latest.put(feed.name(), new Counted(count(feed), clock.nanos())));
    } finally {
      endedAt = clock.nanos();
      counting = false;
    }
  }

  private Backlog count(Feed feed) {
    try {
      return counter.count(feed);
    } catch (BrokerException | RuntimeException e) {
      LOG.debug("Cannot count the backlog of {}.", feed.name(), e);
      return Backlog.NO_ANSWER;
    }
  }
}
