package dev.triage.deadletter;

import dev.triage.ledger.DeadLetterIndex;
import dev.triage.ledger.DeadLetterIndex.Hold;
import dev.triage.ledger.DeadLetterIndex.HoldsVersion;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The dead letters of one source queue that hold their lines, as a copy of what the index says.
 * Questions are answered from memory, and may be asked under the feed's lock. Thread-safe.
 *
 * <p>A dead letter holds the messages that first stood behind it. So its own replay goes, and so
 * does an earlier message that comes again after a crash, which must not follow that replay. If the
 * earlier message then fails, the line has two holders.
 */
public final class Holds {
  private static final Comparator<Hold> IN_ORDER =
      Comparator.comparing(Hold::place).thenComparing(Hold::id);

  private final DeadLetterIndex index;
  private final String queue;
  private final Runnable onEnded;
  private final Map<String, Hold> byId = new ConcurrentHashMap<>();
  private final Map<String, NavigableSet<Hold>> byLine = new HashMap<>();
  private volatile Predicate<String> mayHold = line -> false;
  private volatile Consumer<String> onRelease = line -> {};

  /** Of the index when it was last read. Null has it read again. */
  private volatile @Nullable HoldsVersion version;

  Holds(DeadLetterIndex index, String queue, Runnable onEnded) {
    this.index = index;
    this.queue = queue;
    this.onEnded = onEnded;
  }

  /** Says which lines the feed's settings let a dead letter hold. Other holds end for good. */
  public void allow(Predicate<String> lines) {
    mayHold = lines;
    version = null;
  }

  /** Is given the line of each hold that ends, with no lock held. */
  public void onRelease(Consumer<String> listener) {
    onRelease = listener;
  }

  /** The id of the first dead letter that holds this line, or null. */
  public @Nullable String holderOf(@Nullable String line) {
    Hold first = firstOf(line);
    return first == null ? null : first.id();
  }

  /** The id of the dead letter that this message of the line must wait for, or null. */
  public @Nullable String holderOf(@Nullable String line, Origin message) {
    Hold first = firstOf(line);
    return first == null
            || first.id().equals(message.id())
            || message.position().compareTo(first.place()) < 0
        ? null
        : first.id();
  }

  /**
   * Whether a replay holds this line, so that nothing later in it can have been delivered. Its
   * envelope must agree, since the hold may have been skipped under another ledger.
   */
  public boolean isHeldBy(@Nullable String line, Origin message) {
    Envelope earlier = message.earlier();
    return line != null
        && earlier != null
        && line.equals(earlier.holds())
        && line.equals(lineHeldBy(message));
  }

  /**
   * Whether the message goes ahead of those that first stood behind it. A holder's replay can
   * arrive while its dead letter is still being recorded, so its envelope counts too.
   */
  public boolean takesOriginalPlace(String line, Origin message) {
    return message.isReplay() && (holderOf(line) != null || wasHeldBy(line, message));
  }

  /** Whether it is the replay of a dead letter that was written as holding this line. */
  public boolean wasHeldBy(@Nullable String line, Origin message) {
    Envelope earlier = message.earlier();
    return earlier != null && line != null && line.equals(earlier.holds()) && mayHold.test(line);
  }

  /** Whether the message first stood behind every dead letter that holds its line. */
  public boolean isBehindAll(@Nullable String line, Origin message) {
    if (line == null || byId.isEmpty()) {
      return true;
    }
    synchronized (this) {
      NavigableSet<Hold> holders = byLine.get(line);
      return holders == null || message.position().compareTo(holders.last().place()) > 0;
    }
  }

  /** In their original order. */
  public List<Hold> all() {
    return byId.values().stream().sorted(IN_ORDER).toList();
  }

  private @Nullable Hold firstOf(@Nullable String line) {
    if (line == null || byId.isEmpty()) {
      return null;
    }
    synchronized (this) {
      NavigableSet<Hold> holders = byLine.get(line);
      return holders == null ? null : holders.first();
    }
  }

  private @Nullable String lineHeldBy(Origin message) {
    Hold hold = byId.isEmpty() ? null : byId.get(message.id());
    return hold == null ? null : hold.line();
  }

  /**
   * What a message of this line holds as a dead letter. A replay keeps the hold that it had, and
   * begins none, because later messages may have gone ahead of it.
   */
  @Nullable String lineToHold(Origin message, @Nullable String line) {
    String held = message.isReplay() ? lineHeldBy(message) : line;
    return held != null && mayHold.test(held) ? held : null;
  }

  /** Reads one message's hold after it was settled, or was found to be. */
  void refresh(Origin message, boolean mayHaveBegun) {
    if (mayHaveBegun || lineHeldBy(message) != null) {
      Hold hold = index.hold(message.id());
      Hold before = byId.get(message.id());
      apply(before == null ? List.of() : List.of(before), hold == null ? List.of() : List.of(hold));
    }
  }

  /** Takes in what operators and other instances have changed. Only for the queue's consumer. */
  public void refresh() {
    HoldsVersion now = index.holdsVersion(queue);
    if (!now.equals(version)) {
      reload(now);
    }
  }

  /** As {@link #refresh}, without trusting a version that may be of a ledger since replaced. */
  void connected() {
    reload(index.holdsVersion(queue));
  }

  private void reload(HoldsVersion now) {
    version = now; // First, so that it cannot undo a reset by a change that this reading misses.
    try {
      List<Hold> before = List.copyOf(byId.values());
      List<Hold> found = index.holds(queue);
      List<String> disallowed =
          found.stream().filter(hold -> !mayHold.test(hold.line())).map(Hold::id).toList();
      if (!disallowed.isEmpty()) {
        index.endHolds(disallowed);
        onEnded.run();
      }
      apply(before, found);
    } catch (RuntimeException e) {
      version = null;
      throw e;
    }
  }

  /** Ends only holds that were known before the index was read, since others may be newer. */
  private void apply(List<Hold> before, List<Hold> found) {
    Map<String, Hold> ended = new HashMap<>();
    before.forEach(hold -> ended.put(hold.id(), hold));
    synchronized (this) {
      for (Hold hold : found) {
        if (mayHold.test(hold.line())) {
          ended.remove(hold.id());
          put(hold);
        }
      }
      ended.keySet().forEach(this::remove);
    }
    if (!ended.isEmpty()) {
      ended.values().forEach(hold -> onRelease.accept(hold.line()));
      onEnded.run();
    }
  }

  private void put(Hold hold) {
    Hold old = byId.put(hold.id(), hold);
    if (!hold.equals(old)) {
      version = null; // It may have ended since it was read.
      if (old != null) {
        leaveLine(old);
      }
      byLine.computeIfAbsent(hold.line(), line -> new TreeSet<>(IN_ORDER)).add(hold);
    }
  }

  private void remove(String id) {
    Hold old = byId.remove(id);
    if (old != null) {
      leaveLine(old);
    }
  }

  private void leaveLine(Hold hold) {
    byLine.computeIfPresent(
        hold.line(), (line, holders) -> holders.remove(hold) && holders.isEmpty() ? null : holders);
  }
}
