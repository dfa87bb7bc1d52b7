package dev.triage.deadletter.recovery;

import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.DeadLetterIndex.Revision;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Says when a replay may send its next dead letter: after the trial of the first few, at its rate,
 * and not far ahead of the feed. It never waits.
 */
final class ReplayPace {
  /** How long to wait before asking again, and what the job is doing meanwhile. */
  record Wait(long millis, String why) {}

  /** How many go to each source queue before the replay waits to see what becomes of them. */
  static final int TRIAL = 10;

  /** After a delay, at most this much of the pace is made up in a burst. */
  private static final long CATCH_UP_NANOS = 50_000_000;

  private static final long POLL_MILLIS = 20;

  private final Job job;
  private final Options options;
  private final ReplayTracker tracker;
  private final Map<String, List<Revision>> onTrial = new HashMap<>();
  private final Map<String, Boolean> mayContinue = new HashMap<>();
  private final List<String> stops = new ArrayList<>();
  private long nextAt;

  ReplayPace(Job job, Options options, ReplayTracker tracker) {
    this.job = job;
    this.options = options;
    this.tracker = tracker;
    this.nextAt = job.clock().nanos();
  }

  /** Null if the next one of this source may go now, or the source {@link #isStopped}. */
  @Nullable Wait waitFor(String source) {
    tracker.pollIfDue();
    if (awaitsTrial(source)) {
      return new Wait(POLL_MILLIS, "Waiting for the result of the first " + TRIAL + " messages");
    } else if (isStopped(source)) {
      return null;
    }
    long early = (nextAt - job.clock().nanos()) / 1_000_000;
    if (early > 0) {
      return new Wait(Math.min(early, 10 * POLL_MILLIS), "Replaying");
    }
    return tracker.isFarAhead() ? new Wait(POLL_MILLIS, "Replaying") : null;
  }

  private boolean awaitsTrial(String source) {
    List<Revision> trial = onTrial.getOrDefault(source, List.of());
    if (mayContinue.containsKey(source) || trial.size() < TRIAL) {
      return false;
    }
    switch (tracker.endOfTrial(trial)) {
      case DELIVERED -> mayContinue.put(source, true);
      case FAILED -> stop(source, "failed again. Fix the cause, or add --force.");
      // These made no call, so they say nothing about the rest.
      case SUPERSEDED, RETURNED -> onTrial.remove(source);
      case WAITING -> {
        if (!tracker.hasTimedOut()) {
          return true;
        }
        stop(source, "have not been delivered yet. Try again once they are, or add --force.");
      }
    }
    return false;
  }

  private void stop(String source, String why) {
    mayContinue.put(source, false);
    stops.add("Stopped, because the first messages replayed to " + source + " " + why);
  }

  boolean isStopped(String source) {
    return !mayContinue.getOrDefault(source, true);
  }

  /** A sentence for each source that was stopped. */
  List<String> stops() {
    return stops;
  }

  void sending(String source, Revision revision) {
    tracker.sending();
    if (!options.force() && !mayContinue.containsKey(source)) {
      onTrial.computeIfAbsent(source, name -> new ArrayList<>()).add(revision);
    }
    if (options.perSecond() > 0) {
      long earliest = job.clock().nanos() - CATCH_UP_NANOS;
      nextAt = (nextAt - earliest > 0 ? nextAt : earliest) + (long) (1e9 / options.perSecond());
    }
  }
}
