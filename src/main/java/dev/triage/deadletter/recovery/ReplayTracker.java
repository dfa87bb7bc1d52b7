package dev.triage.deadletter.recovery;

import dev.triage.ledger.Letters;
import dev.triage.ledger.Letters.Fate;
import dev.triage.ledger.Letters.Life;
import dev.triage.policy.Reason;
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

  private static final int CHUNK = 500;
  private static final long POLL_MILLIS = 50;

  private final Letters letters;
  private final Job job;
  private final Duration patience;
  private List<Life> waiting = new ArrayList<>();
  private long nextLookAt = System.nanoTime();
  private boolean outwaited;

  ReplayTracker(Letters letters, Job job, Duration patience) {
    this.letters = letters;
    this.job = job;
    this.patience = patience;
  }

  /** This life has left the dead-letter queue, and the next is on its source queue. */
  void expect(Life life) {
    waiting.add(life);
    outwaited = false;
    job.update(
        tally -> {
          tally.replayed++;
          tally.waiting++;
        });
  }

  /** Updates the job's counts, spending at most a fifth of the time on it. */
  void lookNowAndThen() {
    long began = System.nanoTime();
    if (began - nextLookAt >= 0) {
      look();
      nextLookAt = began + Math.max(POLL_MILLIS * 1_000_000, 5 * (System.nanoTime() - began));
    }
  }

  /** DELIVERED as soon as one is. Otherwise what became of them all, or WAITING after a while. */
  End awaitTrial(List<Life> trial) {
    long deadline = System.nanoTime() + patience.toNanos();
    while (true) {
      Map<String, Fate> fates = fatesOf(trial);
      Set<End> ends = EnumSet.noneOf(End.class);
      trial.forEach(life -> ends.add(endOf(life, fates.get(life.id()))));
      lookNowAndThen();
      if (ends.contains(End.DELIVERED)) {
        return End.DELIVERED;
      } else if (!ends.contains(End.WAITING)) {
        return ends.contains(End.FAILED) ? End.FAILED : End.SUPERSEDED;
      } else if (System.nanoTime() - deadline >= 0) {
        outwaited = true;
        return End.WAITING;
      }
      job.sleep(POLL_MILLIS);
    }
  }

  /** Returns when all are settled, or none has been for a while. */
  void awaitAll() {
    job.doing("Waiting for the replayed messages to be delivered");
    long deadline = System.nanoTime() + (outwaited ? 0 : patience.toNanos());
    look();
    while (!waiting.isEmpty() && System.nanoTime() - deadline < 0) {
      job.sleep(POLL_MILLIS);
      int before = waiting.size();
      lookNowAndThen();
      if (waiting.size() < before) {
        deadline = System.nanoTime() + patience.toNanos();
      }
    }
  }

  void look() {
    List<Life> still = new ArrayList<>();
    for (int from = 0; from < waiting.size(); from += CHUNK) {
      List<Life> chunk = waiting.subList(from, Math.min(waiting.size(), from + CHUNK));
      Map<String, Fate> fates = fatesOf(chunk);
      for (Life life : chunk) {
        Fate fate = fates.get(life.id());
        End end = endOf(life, fate);
        if (fate == null || end == End.WAITING) {
          still.add(life);
        } else {
          count(end, fate.blockedBy());
        }
      }
    }
    waiting = still;
  }

  private void count(End end, @Nullable String blockedBy) {
    job.update(
        tally -> {
          tally.waiting--;
          tally.delivered += end == End.DELIVERED ? 1 : 0;
          tally.failed += end == End.FAILED ? 1 : 0;
          tally.superseded += end == End.SUPERSEDED ? 1 : 0;
          if (end == End.RETURNED && blockedBy != null) {
            tally.returned++;
            tally.nameBlocker(blockedBy);
          }
        });
  }

  private Map<String, Fate> fatesOf(List<Life> lives) {
    return letters.fates(lives.stream().map(Life::id).toList());
  }

  private static End endOf(Life replayed, @Nullable Fate fate) {
    if (fate == null
        || fate.replays() <= replayed.replays()
        || fate.state().equals(Letters.PENDING)) {
      return End.WAITING;
    } else if (fate.state().equals(Letters.DELIVERED)) {
      return End.DELIVERED;
    } else if (fate.blockedBy() != null) {
      return End.RETURNED;
    }
    return fate.reason().equals(Reason.SUPERSEDED.toString()) ? End.SUPERSEDED : End.FAILED;
  }
}
