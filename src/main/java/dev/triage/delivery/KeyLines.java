package dev.triage.delivery;

import dev.triage.deadletter.Holds;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** For each order key, its messages in the order in which they go. The feed's lock guards it. */
final class KeyLines {
  private final Map<String, Deque<PendingMessage>> lines = new HashMap<>();
  private final Holds holds;
  private final Predicate<PendingMessage> hasRun;

  KeyLines(Holds holds, Predicate<PendingMessage> hasRun) {
    this.holds = holds;
    this.hasRun = hasRun;
  }

  void add(PendingMessage message) {
    String key = message.keys.line();
    if (key == null) {
      return;
    }
    Deque<PendingMessage> line = lines.computeIfAbsent(key, it -> new ArrayDeque<>(2));
    if (holds.takesOriginalPlace(key, message.origin)) {
      takeOriginalPlace(message, line);
    } else if (message.waiting.isCopy()) {
      takeNumberedPlace(message, line);
    } else {
      line.add(message);
    }
  }

  /** In a line that is held, a replay goes ahead of the messages that first stood behind it. */
  private void takeOriginalPlace(PendingMessage replay, Deque<PendingMessage> line) {
    String place = replay.origin.position();
    Deque<PendingMessage> ahead = new ArrayDeque<>();
    while (!line.isEmpty()
        && (hasRun.test(line.element())
            || line.element().origin.position().compareTo(place) <= 0)) {
      ahead.push(line.remove());
    }
    line.push(replay);
    ahead.forEach(line::push);
  }

  /** A copy from a wait queue goes ahead of later copies, and of those from the feed's queue. */
  private void takeNumberedPlace(PendingMessage copy, Deque<PendingMessage> line) {
    Deque<PendingMessage> behind = new ArrayDeque<>();
    for (PendingMessage last = line.peekLast(); last != null; last = line.peekLast()) {
      if (last.waiting.number() <= copy.waiting.number()
          || (hasRun.test(last) && last.verdict == null)
          || holds.wasHeldBy(last.keys.line(), last.origin)) {
        break;
      }
      behind.push(line.removeLast());
    }
    line.add(copy);
    line.addAll(behind);
  }

  void remove(PendingMessage message) {
    String key = message.keys.line();
    if (key != null) {
      lines.computeIfPresent(
          key, (it, line) -> line.remove(message) && line.isEmpty() ? null : line);
    }
  }

  /** Null if the key is null, or has no message. */
  @Nullable PendingMessage firstOf(@Nullable String key) {
    Deque<PendingMessage> line = key == null ? null : lines.get(key);
    return line == null ? null : line.element();
  }

  Collection<PendingMessage> of(String key) {
    Deque<PendingMessage> line = lines.get(key);
    return line == null ? List.of() : line;
  }

  /** For each message that has a key, how many stand behind it. */
  Map<PendingMessage, Integer> countBehind() {
    Map<PendingMessage, Integer> counts = new HashMap<>();
    for (Deque<PendingMessage> line : lines.values()) {
      int behind = line.size();
      for (PendingMessage message : line) {
        counts.put(message, --behind);
      }
    }
    return counts;
  }

  void clear() {
    lines.clear();
  }
}
