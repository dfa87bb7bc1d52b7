package dev.triage.deadletter.recovery;

import dev.triage.ledger.DeadLetterIndex.Outcome;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.State;
import dev.triage.ledger.sql.SqlDeadLetterIndex;
import dev.triage.policy.Reason;
import dev.triage.util.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

  private static final long POLL_MILLIS = 50;

  private final SqlDeadLetterIndex index;
  private final Job job;
  private final Clock clock;
  private final Duration timeout;
  private List<Revision> waiting = new ArrayList<>();
  private long nextPollAt;
  private boolean timedOut;

  ReplayTracker(SqlDeadLetterIndex index, Job job, Duration timeout) {
    this.index = index;
    this.job = job;
    this.timeout = timeout;
    this.clock = job.clock();
    this.nextPollAt = clock.nanos();
  }

  /** It has left the dead-letter queue, and is on its source queue. */
  void expect(Revision revision) {
    waiting.add(revision);
    timedOut = false;
    job.update(
        counts -> {
          counts.replayed++;
          counts.waiting++;
        });
  }

  /** Updates the job's counts, spending at most a fifth of the time on it. */
  void pollIfDue() {
    long began = clock.nanos();
    if (began - nextPollAt >= 0) {
      poll();
      nextPollAt = began + Math.max(POLL_MILLIS * 1_000_000, 5 * (clock.nanos() - began));
    }
  }

  /** DELIVERED as soon as one is. Otherwise what became of them all, or WAITING after a while. */
  End awaitTrial(List<Revision> trial) {
    long deadline = clock.nanos() + timeout.toNanos();
    while (true) {
      Map<String, Outcome> outcomes = outcomesOf(trial);
      Set<End> ends = EnumSet.noneOf(End.class);
      trial.forEach(revision -> ends.add(endOf(revision, outcomes.get(revision.id()))));
      pollIfDue();
      if (ends.contains(End.DELIVERED)) {
        return End.DELIVERED;
      } else if (!ends.contains(End.WAITING)) {
        return ends.contains(End.FAILED) ? End.FAILED : End.SUPERSEDED;
      } else if (clock.nanos() - deadline >= 0) {
        timedOut = true;
        return End.WAITING;
      }
      job.sleep(POLL_MILLIS);
    }
  }

  /** Returns when all are settled, or none has been for a while. */
  void awaitAll() {
    job.doing("Waiting for the replayed messages to be delivered");
    long deadline = clock.nanos() + (timedOut ? 0 : timeout.toNanos());
    poll();
    while (!waiting.isEmpty() && clock.nanos() - deadline < 0) {
      job.sleep(POLL_MILLIS);
      int before = waiting.size();
      pollIfDue();
      if (waiting.size() < before) {
        deadline = clock.nanos() + timeout.toNanos();
      }
    }
  }

  void poll() {
    Map<String, Outcome> outcomes = outcomesOf(waiting);
    List<Revision> still = new ArrayList<>();
    for (Revision revision : waiting) {
      Outcome outcome = outcomes.get(revision.id());
      End end = endOf(revision, outcome);
      if (outcome == null || end == End.WAITING) {
        still.add(revision);
      } else {
        count(end, outcome.blockedBy());
      }
    }
    waiting = still;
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
