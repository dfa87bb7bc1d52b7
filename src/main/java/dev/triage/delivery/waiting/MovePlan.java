package dev.triage.delivery.waiting;

import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.waiting.WaitIndex.Segment;
import dev.triage.delivery.waiting.WaitIndex.Span;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the messages that should leave memory. A few stay at each gate: an open one needs them
 * for its next calls, and a closed one for its trial calls.
 */
final class MovePlan {
  /** The last messages of a line, which are to be moved in this order. */
  record Cut(
      @Nullable String key, List<PendingMessage> messages, WaitCause cause, boolean isNewKey) {}

  private static final int MOST_AT_CLOSED_GATE = 16;

  private final MemoryScan scan;
  private final WaitLimits limits;
  private final Map<Line, Cut> cuts = new LinkedHashMap<>();

  /** The causes that have copies on the wait queues. */
  private final Set<WaitCause> overflowing = new HashSet<>();

  private int atClosedGates;
  private int longLinesKept;

  MovePlan(MemoryScan scan) {
    this.scan = scan;
    this.limits = scan.limits;
    scan.index.spans().forEach(span -> overflowing.add(span.cause));
    Map<WaitCause, List<Line>> closed = new LinkedHashMap<>();
    Map<WaitCause, List<Line>> open = new LinkedHashMap<>();
    List<Line> moving = new ArrayList<>();
    for (Line line : scan.lines) {
      scan.breaks.count();
      cutRear(line);
      WaitCause cause = line.waitsFor;
      boolean held = cause != null && cause.kind() == WaitCause.Kind.KEY;
      if (held) {
        cut(line, 0, WaitCause.key(Objects.requireNonNull(line.key)));
      }
      // With one key, only the replay of a dead letter that holds it can go sooner for a move.
      if (held || scan.hasOneKey()) {
        continue;
      }
      if (cause != null && cause.kind() == WaitCause.Kind.TIME) {
        cutAtRetry(line, cause);
      } else if (cause != null) {
        (line.blocked ? closed : open).computeIfAbsent(cause, it -> new ArrayList<>()).add(line);
      } else if (line.front > 1) {
        moving.add(line);
      }
    }
    int few = Math.min(MOST_AT_CLOSED_GATE, Math.max(1, limits.percent(10) / (closed.size() + 1)));
    closed.forEach((gate, lines) -> cutAtClosedGate(gate, lines, few));
    int share = shareOf(limits, open.size() + (int) moving.stream().filter(this::isLong).count());
    open.forEach((gate, lines) -> cutAtOpenGate(gate, lines, share));
    moving.forEach(line -> cutIfSlow(line, share));
    scan.lines.stream().filter(line -> line.needsFreshCopy).forEach(this::cutForFreshCopy);
  }

  /** A line that waits for nothing is read back at once. */
  private void cutForFreshCopy(Line line) {
    WaitCause own = line.key == null ? WaitCause.time(0, 0) : WaitCause.key(line.key);
    cut(line, 0, Objects.requireNonNullElse(line.waitsFor, own));
  }

  /** How much memory each gate or key gets, when so many of them are making progress. */
  static int shareOf(WaitLimits limits, int among) {
    return Math.max(1, limits.percent(20) / Math.max(1, among));
  }

  private boolean isLong(Line line) {
    return line.weight > limits.percent(1);
  }

  /** What is leaving already, and what has unread copies of its key ahead of it. */
  private void cutRear(Line line) {
    if (line.front == line.messages.size()) {
      return;
    }
    PendingMessage first = line.messages.get(line.front);
    if (first.waiting.leaving != null) {
      cut(line, line.front, first.waiting.leaving);
      return;
    }
    List<Segment> unread = scan.index.segmentsOf(line.key);
    Segment ahead = unread.get(WaitIndex.lastBefore(unread, first.waiting.number()));
    Span span = ahead.span();
    // Otherwise a long backlog would follow a short one to its queue, copy by copy.
    boolean soonItsTurn =
        first.waiting.isCopy()
            && first.waiting.queue != span.queue
            && ahead.count() <= limits.percent(50)
            && scan.ageOf(first) < limits.longWait().toNanos() / 5;
    if (!soonItsTurn) {
      cut(line, line.front, span.cause);
    }
  }

  /** The first message of a long line stays, so that an operator can see it and skip it. */
  private void cutAtRetry(Line line, WaitCause time) {
    boolean isLong =
        line.key != null
            && line.messages.size() + scan.index.countOf(line.key) > limits.percent(1) + 1;
    if (isLong && longLinesKept++ < limits.percent(1)) {
      keepOnly(line, 1);
    } else {
      cut(line, 0, time);
    }
  }

  private void cutAtClosedGate(WaitCause gate, List<Line> lines, int few) {
    scan.breaks.count();
    int weight = weightOf(lines);
    if (atClosedGates >= limits.percent(40)) {
      lines.forEach(line -> cut(line, 0, gate));
    } else if (weight > 2 * few) {
      lines.sort(Comparator.comparingInt(Line::attempts));
      atClosedGates += keep(gate, lines, few);
    } else {
      atClosedGates += weight;
    }
  }

  private void cutAtOpenGate(WaitCause gate, List<Line> lines, int share) {
    if (weightOf(lines) <= 2 * share) {
      return;
    }
    int ahead = 0;
    for (Line line : lines) {
      ahead += line.weight;
      if (ahead > share) {
        boolean following = line.key != null && overflowing.contains(WaitCause.key(line.key));
        if (isSlow(line.first(), following || overflowing.contains(gate)) || isSlow(line, share)) {
          keep(gate, lines, share);
        }
        return;
      }
    }
  }

  private void cutIfSlow(Line line, int share) {
    if (isLong(line) && line.weight > 2 * share && isSlow(line, share)) {
      keepOnly(line, share);
    }
  }

  /** Whether the messages that go beyond the line's share have waited long. */
  private boolean isSlow(Line line, int share) {
    int beyond = countWithin(line, share);
    return line.key != null
        && beyond < line.front
        && isSlow(line.messages.get(beyond), overflowing.contains(WaitCause.key(line.key)));
  }

  private boolean isSlow(PendingMessage message, boolean knownToBe) {
    return scan.ageOf(message) > limits.longWait().toNanos() / (knownToBe ? 5 : 1);
  }

  /** Keeps the first lines, up to about a weight, and returns the weight that it kept. */
  private int keep(WaitCause gate, List<Line> lines, int most) {
    int kept = 0;
    for (Line line : lines) {
      if (kept >= most) {
        cut(line, 0, gate);
      } else {
        kept += keepOnly(line, most - kept);
      }
    }
    return kept;
  }

  private int keepOnly(Line line, int weight) {
    int count = countWithin(line, weight);
    if (count < line.front) {
      cut(line, count, WaitCause.key(Objects.requireNonNull(line.key)));
    }
    return line.messages.subList(0, count).stream().mapToInt(it -> limits.weightOf(it.bytes)).sum();
  }

  /** How many of a line's first messages reach a weight. At least 1. */
  private int countWithin(Line line, int weight) {
    return limits.countWithin(line.messages.subList(0, line.front), weight);
  }

  private static int weightOf(List<Line> lines) {
    return lines.stream().mapToInt(line -> line.weight).sum();
  }

  /**
   * After a restart, whatever the feed's own queue has of a key counts as later than the key's
   * copies. So a message from that queue cannot stay behind when a later one of its key is moved.
   * It is moved too, and read back.
   */
  private void cut(Line line, int from, WaitCause cause) {
    int first = from;
    while (first > 0 && line.messages.get(first - 1).waiting.number() == WaitState.UNNUMBERED) {
      first--;
    }
    while (scan.mustStay(line, line.messages.get(first))) {
      if (line.messages.get(first).waiting.number() == WaitState.UNNUMBERED
          || ++first == line.messages.size()) {
        return;
      }
    }
    boolean isNewKey = line.key != null && !line.first().waiting.isCopy() && line.front > 0;
    cuts.put(
        line,
        new Cut(line.key, line.messages.subList(first, line.messages.size()), cause, isNewKey));
  }

  Collection<Cut> cuts() {
    return cuts.values();
  }

  /** The cuts that have begun, and as many others as reach so many messages. */
  Collection<Cut> cuts(int most) {
    List<Cut> chosen = new ArrayList<>();
    int room = most;
    for (Cut cut : cuts()) {
      boolean begun = cut.messages().get(0).waiting.isLeaving();
      if (begun || room > 0) {
        chosen.add(cut);
        room -= begun ? 0 : cut.messages().size();
      }
    }
    return chosen;
  }

  int weight() {
    return cuts().stream()
        .flatMap(cut -> cut.messages().stream())
        .mapToInt(message -> limits.weightOf(message.bytes))
        .sum();
  }

  /**
   * Whether to carry it out although the feed has room. Each batch costs the broker a sync, but the
   * feed's other messages wait while the broker commits it, so a batch should be small.
   */
  boolean isWorthIt() {
    return weight() > limits.percent(1) / 4
        || cuts().stream()
            .map(cut -> cut.messages().get(0))
            .anyMatch(
                first ->
                    first.waiting.isCopy()
                        || first.waiting.leaving != null
                        || isSlow(first, false));
  }
}
