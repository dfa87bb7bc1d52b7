package dev.triage.delivery.waiting;

import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.waiting.WaitIndex.Span;
import dev.triage.messaging.WaitQueues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How many copies of each span the feed can use, from one {@link MemoryScan} to the next. A cause
 * that has ended gets one copy at first, and twice as many with each scan, since they may all meet
 * a new wait. It does not keep the scan, whose messages would stay in memory with it.
 */
final class Demand {
  /** Looking for a fresher trial call may mean moving many other copies, and can take its time. */
  private static final int MOST_FOR_FRESH_TRIAL = 4;

  private static final class Want {
    final Span span;
    final boolean unhurried;

    /** By how much the copies that stay may go beyond the room. */
    final int tolerance;

    int room;

    Want(Span span, int room, int tolerance, boolean unhurried) {
      this.span = span;
      this.room = room;
      this.tolerance = tolerance;
      this.unhurried = unhurried;
    }
  }

  private final WaitIndex index;
  private final WaitLimits limits;
  private final Map<Span, Want> wants = new HashMap<>();
  private final List<List<Want>> byQueue = new ArrayList<>();

  /** By cause, the weight in memory that waits for it or came back under it. */
  private final Map<WaitCause, Integer> present = new HashMap<>();

  private final Set<WaitCause> haveTrial = new HashSet<>();
  private final Map<Span, Integer> outOfTurn = new HashMap<>();
  private final Map<WaitCause, Integer> admitted = new HashMap<>();

  /** For each cause that has ended, the most that it may be given between two scans. */
  private final Map<WaitCause, Integer> windows = new HashMap<>();

  private final int[] readSinceScan = new int[WaitQueues.COUNT];
  private final int share;
  private int atClosedGates;
  private int busyCopies;
  private int weight;

  Demand(MemoryScan scan, @Nullable Demand before) {
    this.index = scan.index;
    this.limits = scan.limits;
    scan.lines.forEach(line -> count(line, scan.breaks));
    List<Span> spans = List.copyOf(index.spans());
    long ended = spans.stream().map(span -> span.cause).distinct().filter(scan::hasEnded).count();
    this.share = MovePlan.shareOf(limits, (int) ended);
    for (int i = 0; i < WaitQueues.COUNT; i++) {
      byQueue.add(new ArrayList<>());
    }
    for (Span span : spans) {
      scan.breaks.count();
      Want want = wantOf(span, scan, before == null ? 1 : before.nextWindow(span.cause));
      if (want != null) {
        wants.put(span, want);
        byQueue.get(span.queue).add(want);
      }
    }
  }

  private void count(Line line, ScanBreaks breaks) {
    breaks.count();
    if (line.waitsFor != null) {
      present.merge(line.waitsFor, line.weight, Integer::sum);
    }
    if (line.blocked && line.waitsFor != null && line.waitsFor.kind() == WaitCause.Kind.GATE) {
      atClosedGates += line.weight;
      if (line.canBeTrial() && !line.inBackoff) {
        haveTrial.add(line.waitsFor);
      }
    }
    for (int i = 0; i < line.messages.size(); i++) {
      PendingMessage message = line.messages.get(i);
      int own = limits.weightOf(message.bytes);
      weight += own;
      WaitCause cause = message.waiting.label == null ? null : message.waiting.label.cause();
      if (cause == null || message.waiting.leaving != null) {
        continue;
      }
      if (i >= line.front) {
        Span span = index.findSpan(cause, message.waiting.queue);
        if (span != null) {
          outOfTurn.merge(span, own, Integer::sum);
        }
      } else if (!line.blocked) {
        busyCopies += own;
        if (line.waitsFor == null) {
          present.merge(cause, own, Integer::sum);
          haveTrial.add(cause);
        }
      }
    }
  }

  private int nextWindow(WaitCause cause) {
    return Math.max(windows.getOrDefault(cause, 1), 2 * admitted.getOrDefault(cause, 0));
  }

  private @Nullable Want wantOf(Span span, MemoryScan scan, int window) {
    WaitCause cause = span.cause;
    int early = outOfTurn.getOrDefault(span, 0);
    if (scan.hasEnded(cause)) {
      Line line = cause.kind() == WaitCause.Kind.KEY ? scan.lineOf(cause.name()) : null;
      int here = line == null ? present.getOrDefault(cause, 0) : line.weight;
      windows.put(cause, window);
      return new Want(span, Math.min(share - here - early, window), share, false);
    }
    int size = limits.weightOf(index.queues[span.queue].largest);
    boolean fits = atClosedGates == 0 || atClosedGates + size <= limits.percent(30);
    if (cause.kind() == WaitCause.Kind.GATE && !haveTrial.contains(cause) && fits && early == 0) {
      atClosedGates++;
      return new Want(span, 1, 0, present.containsKey(cause));
    }
    return null;
  }

  /** How many copies can go as soon as they are read. */
  long wantedNow() {
    return wants.values().stream()
        .filter(want -> !want.unhurried && want.room > 0)
        .mapToLong(want -> Math.min(want.room, index.unreadOf(want.span)))
        .sum();
  }

  /** How many more messages the feed's memory should take from the wait queues. */
  int room(boolean instanceIsFull) {
    int free = instanceIsFull ? 0 : limits.percent(50) - weight;
    // A feed that has no free memory still serves the wait queues a little.
    int room = Math.max(free, limits.percent(2) - busyCopies);
    return weight > limits.percent(125) + 1 ? 0 : room;
  }

  /** How many copies of a queue to read next, to get those that are wanted. */
  long toRead(int queue) {
    long most = 0;
    int few = MOST_FOR_FRESH_TRIAL - readSinceScan[queue];
    for (Want want : byQueue.get(queue)) {
      long wanted = index.unreadOf(want.span);
      if (want.room > 0 && wanted > 0) {
        long among = want.span.lastOffset - index.queues[queue].read;
        long count = Math.min(want.room, wanted) * among / wanted;
        most = Math.max(most, want.unhurried ? Math.min(count, few) : count);
      }
    }
    return Math.min(most, index.queues[queue].unread());
  }

  /** A copy has been read. Returns whether it should stay, or was only in the way of others. */
  boolean admits(@Nullable Span span, int queue, long bytes) {
    int own = limits.weightOf(bytes);
    weight += own;
    readSinceScan[queue]++;
    Want want = wants.get(span);
    if (want == null || want.room <= -want.tolerance) {
      return false;
    }
    want.room -= own;
    busyCopies += own;
    admitted.merge(want.span.cause, own, Integer::sum);
    return true;
  }
}
