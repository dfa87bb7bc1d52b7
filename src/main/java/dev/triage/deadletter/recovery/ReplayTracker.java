package dev.triage.deadletter.recovery;

import dev.triage.ledger.DeadLetterIndex.Outcome;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.State;
import dev.triage.ledger.sql.SqlDeadLetterIndex;
import dev.triage.policy.Reason;
import dev.triage.util.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows replayed messages through the ledger, since any instance may be the one to settle them.
 */
final class ReplayTracker {
  enum End {
    DELIVERED,
    FAILED,
    SUPERSEDED,
    RETURNED,
    WAITING
  }

  /** A message on its source queue, and when it got there. */
  private record Sent(Revision revision, long at) {}

  /**
   * How many replayed messages may be unsettled: those that the feed is working on, and about a
   * second's work more. The quickest one so far shows how long the work itself takes.
   */
  static final class Window {
    private static final int LEAST = 20;
    private static final long AHEAD_NANOS = 1_000_000_000;

    private final Deque<Long> settledAt = new ArrayDeque<>();
    private long quickest = Long.MAX_VALUE;

    void settled(long sentAt, long now) {
      quickest = Math.min(quickest, now - sentAt);
      settledAt.add(now);
    }

    int size(long now) {
      while (!settledAt.isEmpty() && now - settledAt.peek() - AHEAD_NANOS > quickest) {
        settledAt.poll();
      }
      return LEAST + settledAt.size();
    }
  }

  private static final long POLL_MILLIS = 50;

  private final SqlDeadLetterIndex index;
  private final Job job;
  private final Clock clock;
  private final long timeoutNanos;
  private final Window window = new Window();
  private List<Sent> waiting = new ArrayList<>();
  private int uncommitted;

  /** Of those waiting, how many have waited for the whole timeout. */
  private int overdue;

  private long nextPollAt;

  /** When one was last settled, and when one was last sent. */
  private long settledAt;

  private long sentAt;

  ReplayTracker(SqlDeadLetterIndex index, Job job, Duration timeout) {
    this.index = index;
    this.job = job;
    this.timeoutNanos = timeout.toNanos();
    this.clock = job.clock();
    this.nextPollAt = clock.nanos();
  }

  /** One more is about to be moved. */
  void sending() {
    sentAt = clock.nanos();
    if (uncommitted++ == 0 && waiting.isEmpty()) {
      settledAt = sentAt;
    }
  }

  /** It has left the dead-letter queue, and is on its source queue. */
  void expect(Revision revision) {
    uncommitted--;
    sentAt = clock.nanos();
    waiting.add(new Sent(revision, sentAt));
    job.update(
        counts -> {
          counts.replayed++;
          counts.waiting++;
        });
  }

  /**
   * Whether the {@link Window} is full. A cancel cannot call those messages back. Messages that are
   * stuck must not hold up the rest for ever, so they count only until the timeout.
   */
  boolean isFarAhead() {
    return uncommitted + waiting.size() - overdue >= window.size(clock.nanos())
        && clock.nanos() - settledAt < timeoutNanos;
  }

  /** Whether the timeout has passed since the last one was sent. */
  boolean hasTimedOut() {
    return clock.nanos() - sentAt >= timeoutNanos;
  }

  /** Updates the job's counts, spending at most a fifth of the time on it. */
  void pollIfDue() {
    long began = clock.nanos();
    if (began - nextPollAt >= 0) {
      poll();
      nextPollAt = began + Math.max(POLL_MILLIS * 1_000_000, 5 * (clock.nanos() - began));
    }
  }

  /** DELIVERED as soon as one is. Otherwise what became of them all, or WAITING. */
  End endOfTrial(List<Revision> trial) {
    Map<String, Outcome> outcomes = outcomesOf(trial);
    Set<End> ends = EnumSet.noneOf(End.class);
    trial.forEach(revision -> ends.add(endOf(revision, outcomes.get(revision.id()))));
    return Stream.of(End.DELIVERED, End.WAITING, End.FAILED)
        .filter(ends::contains)
        .findFirst()
        .orElse(End.SUPERSEDED);
  }

  /** Returns when all are settled, or none has been sent or settled for a while. */
  void awaitAll() {
    job.doing("Waiting for the replayed messages to be delivered");
    poll();
    while (!waiting.isEmpty() && !(hasTimedOut() && clock.nanos() - settledAt >= timeoutNanos)) {
      job.sleep(POLL_MILLIS);
      pollIfDue();
    }
  }

  void poll() {
    Map<String, Outcome> outcomes = outcomesOf(waiting.stream().map(Sent::revision).toList());
    long now = clock.nanos();
    List<Sent> still = new ArrayList<>();
    for (Sent sent : waiting) {
      Outcome outcome = outcomes.get(sent.revision().id());
      End end = endOf(sent.revision(), outcome);
      if (outcome == null || end == End.WAITING) {
        still.add(sent);
      } else {
        count(end, outcome.blockedBy());
        settledAt = now;
        window.settled(sent.at(), now);
      }
    }
    waiting = still;
    overdue = (int) still.stream().filter(sent -> now - sent.at() >= timeoutNanos).count();
  }

  private void count(End end, @Nullable String blockedBy) {
    job.update(
        counts -> {
          counts.waiting--;
          counts.delivered += end == End.DELIVERED ? 1 : 0;
          counts.failed += end == End.FAILED ? 1 : 0;
          counts.superseded += end == End.SUPERSEDED ? 1 : 0;
          if (end == End.RETURNED && blockedBy != null) {
            counts.returned++;
            counts.nameBlocker(blockedBy);
          }
        });
  }

  private Map<String, Outcome> outcomesOf(List<Revision> revisions) {
    return index.outcomes(revisions.stream().map(Revision::id).toList());
  }

  private static End endOf(Revision replayed, @Nullable Outcome outcome) {
    if (outcome == null
        || outcome.replays() <= replayed.replays()
        || outcome.state() == State.PENDING) {
      return End.WAITING;
    } else if (outcome.state() == State.DELIVERED) {
      return End.DELIVERED;
    } else if (outcome.blockedBy() != null) {
      return End.RETURNED;
    }
    return outcome.reason().equals(Reason.SUPERSEDED.toString()) ? End.SUPERSEDED : End.FAILED;
  }
}
