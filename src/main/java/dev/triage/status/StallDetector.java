package dev.triage.status;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Decides which of a feed's work has made no progress for too long, for no known reason. It is
 * shown all the work at intervals, so delivering a message never reads a clock for its sake.
 */
final class StallDetector {
  /** The time between two looks counts for no more: the whole process may have been frozen. */
  static final Duration LONGEST_GAP = Duration.ofSeconds(3);

  enum State {
    /** It waits for something that status can name, such as a retry, a gate or its key's turn. */
    WAITING,
    IN_STEP,
    /** It waits for a thread, which is a reason for as long as the threads do any good. */
    QUEUED,
    /** It has no reason to stand still. */
    DUE
  }

  /**
   * One piece of work at one look.
   *
   * @param subject equal at every look. It is kept until the next, so it should be small.
   * @param progress any change of it is progress
   * @param allowed how long it may take before the limit begins, such as a call's timeout
   */
  record Work(Object subject, State state, long progress, Duration allowed) {}

  record Stalled(Work work, Duration lasted) {}

  private record Clock(long progress, Duration still) {}

  private Map<Object, Clock> clocks = Map.of();
  private long lastLook;

  /**
   * Returns what is stalled, in the order given but for work that only lacks a thread, which is
   * last.
   *
   * @param threadsMoved whether one of the feed's threads has finished any task since the last look
   */
  List<Stalled> look(long nanos, List<Work> all, boolean threadsMoved, Duration limit) {
    Duration gap = Duration.ofNanos(Math.min(nanos - lastLook, LONGEST_GAP.toNanos()));
    lastLook = nanos;
    Map<Object, Clock> next = new HashMap<>();
    List<Stalled> stalled = new ArrayList<>();
    boolean threadsDoGood = threadsMoved;
    for (Work work : all) {
      if (work.state() != State.WAITING) {
        Clock before = clocks.get(work.subject());
        Duration still =
            before == null || before.progress() != work.progress()
                ? Duration.ZERO
                : before.still().plus(gap);
        next.put(work.subject(), new Clock(work.progress(), still));
        if (still.minus(limit).compareTo(work.allowed()) >= 0) {
          stalled.add(new Stalled(work, still));
        } else if (work.state() == State.IN_STEP) {
          threadsDoGood = true;
        }
      }
    }
    if (threadsDoGood) {
      all.stream().filter(StallDetector::isQueued).forEach(work -> next.remove(work.subject()));
      stalled.removeIf(it -> isQueued(it.work()));
    }
    clocks = next;
    stalled.sort(Comparator.comparing(it -> isQueued(it.work())));
    return stalled;
  }

  private static boolean isQueued(Work work) {
    return work.state() == State.QUEUED;
  }
}
