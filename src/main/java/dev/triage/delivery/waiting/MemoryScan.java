package dev.triage.delivery.waiting;

import dev.triage.config.Order;
import dev.triage.deadletter.Holds;
import dev.triage.deadletter.Origin;
import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.RouteRun;
import dev.triage.delivery.waiting.WaitIndex.Segment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One look at the messages that a feed has in memory, and at what each line of them waits for. */
final class MemoryScan {
  private static final int LONG_WAITS_FOR_TRIAL = 12;

  private static final Comparator<PendingMessage> BY_NUMBER =
      Comparator.comparingLong(message -> message.waiting.number());

  final WaitIndex index;
  final WaitLimits limits;
  final ScanBreaks breaks;
  final long nanos;
  final long millis;

  /** Oldest first. */
  final List<Line> lines = new ArrayList<>();

  private final Dispatcher dispatcher;
  private final Predicate<String> gateIsClosed;
  private final Map<String, Line> byKey = new HashMap<>();
  private final Map<String, Boolean> closedGates = new HashMap<>();
  private boolean hasCopies;

  MemoryScan(Dispatcher dispatcher, WaitIndex index, WaitSetup setup, ScanBreaks breaks) {
    this.breaks = breaks;
    this.dispatcher = dispatcher;
    this.index = index;
    this.limits = setup.limits();
    this.gateIsClosed = setup.gateIsClosed();
    this.nanos = setup.clock().nanos();
    this.millis = setup.clock().millis();
    dispatcher.snapshot().forEach(this::add);
    lines.forEach(this::describe);
  }

  private void add(Dispatcher.Snapshot seen) {
    breaks.count();
    PendingMessage message = seen.message();
    String key = keyOf(message, dispatcher);
    Line line = key == null ? null : byKey.get(key);
    if (line == null) {
      line = new Line(key);
      lines.add(line);
      if (key != null) {
        byKey.put(key, line);
      }
    }
    line.messages.add(message);
    hasCopies |= message.waiting.isCopy();
    line.needsFreshCopy |= WaitLimits.needsFreshCopy(message);
    if (line.head == null || BY_NUMBER.compare(message, line.head.message()) < 0) {
      line.head = seen;
    }
    if (message.waiting.seenAt == null) {
      message.waiting.seenAt = nanos;
    }
  }

  /**
   * The key under which a message keeps its order on the wait queues. The replay of a dead letter
   * that holds its key has none: it goes first, and the hold keeps the others behind it.
   */
  static @Nullable String keyOf(PendingMessage message, Dispatcher dispatcher) {
    String key = message.keys().line();
    Holds holds = dispatcher.holds;
    Origin origin = message.origin;
    boolean goesFirst =
        origin.isReplay()
            && message.waiting.key() == null
            && (holds.wasHeldBy(key, origin) || !holds.isBehindAll(key, origin));
    return goesFirst ? null : key;
  }

  private void describe(Line line) {
    breaks.count();
    line.messages.sort(BY_NUMBER);
    List<Segment> unread = index.segmentsOf(line.key);
    for (PendingMessage message : line.messages) {
      if (message.waiting.leaving != null
          || WaitIndex.lastBefore(unread, message.waiting.number()) >= 0) {
        break;
      }
      line.front++;
      line.weight += limits.weightOf(message.bytes);
    }

    RouteRun run = Objects.requireNonNull(line.head).run();
    RouteRun.Wait wait = run == null ? null : run.firstWait();
    if (line.front == 0) {
      return;
    } else if (line.key != null && dispatcher.holderOf(line.first()) != null) {
      line.waitsFor = WaitCause.key(line.key);
      line.blocked = true;
    } else if (wait != null && wait.gate != null) {
      line.waitsFor = WaitCause.gate(wait.gate);
      line.blocked = isClosed(wait.gate);
    } else if (wait != null && wait.until != null) {
      describeRetry(line, line.first().failedAtGate, wait.until);
    }
  }

  /**
   * A retry that can soon be a closed gate's trial counts as waiting there. Otherwise each failed
   * trial would leave its gate without a message, and start a search of the wait queues for
   * another.
   */
  private void describeRetry(Line line, @Nullable String gate, long until) {
    long longWait = limits.longWait().toMillis();
    boolean soon = until - millis <= LONG_WAITS_FOR_TRIAL * longWait;
    if (gate != null && soon && isClosed(gate) && line.canBeTrial()) {
      line.waitsFor = WaitCause.gate(gate);
      line.inBackoff = true;
    } else if (until - millis > longWait) {
      line.waitsFor = WaitCause.time(until, millis);
    }
    line.blocked = line.waitsFor != null;
  }

  /** Lets the messages start that were parked for a reason that has ended. */
  void releaseFronts() {
    for (Line line : lines) {
      for (int i = 0; i < line.front; i++) {
        PendingMessage message = line.messages.get(i);
        if (message.parked) {
          dispatcher.park(message, false);
        }
      }
    }
  }

  boolean needsFreshCopies() {
    return lines.stream().anyMatch(line -> line.needsFreshCopy);
  }

  boolean hasCopies() {
    return hasCopies;
  }

  /** Whether all messages have the same key. */
  boolean hasOneKey() {
    return dispatcher.plan().settings().order() == Order.STRICT;
  }

  boolean isClosed(String gate) {
    return closedGates.computeIfAbsent(gate, gateIsClosed::test);
  }

  /**
   * Whether a dead letter that holds the message's key may be waiting for the message: it is that
   * letter's own, or an earlier one, and has come again after a crash.
   */
  boolean mustStay(Line line, PendingMessage message) {
    return !dispatcher.holds.isBehindAll(line.key, message.origin);
  }

  boolean hasEnded(WaitCause cause) {
    return switch (cause.kind()) {
      case GATE -> !isClosed(cause.name());
      case TIME -> cause.millis() <= millis;
      case KEY -> {
        Line line = lineOf(cause.name());
        // The dead letter that holds the key may be waiting for a message that is parked.
        boolean awaited = line != null && line.front == 0 && mustStay(line, line.first());
        yield awaited || (!isHeld(cause.name()) && (line == null || !line.blocked));
      }
    };
  }

  private boolean isHeld(String key) {
    return dispatcher.holds.holderOf(key) != null;
  }

  @Nullable Line lineOf(String key) {
    return byKey.get(key);
  }

  /** For how many nanoseconds the scans have seen a message. */
  long ageOf(PendingMessage message) {
    return message.waiting.seenAt == null ? 0 : nanos - message.waiting.seenAt;
  }
}
