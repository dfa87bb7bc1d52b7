package dev.triage.history;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finds one page: first the latest messages that match, and then all the events of those. */
final class Search {
  /**
   * The messages that were found, latest first.
   *
   * @param next null if there can be no more
   */
  record Found(List<Entry> entries, @Nullable String next) {}

  /** Starts the {@code next} of a search for part of a name. */
  private static final String BY_PART = "part-";

  private static final int BLOCKS_AT_ONCE = 32;

  private final HistoryDatabase database;
  private final List<Segment> segments;
  private final Query query;
  private final Position after;
  private final long oldest;
  private final int mostRead;

  /** Up to one more than the page has room for, to tell whether another page follows. */
  private final TreeSet<Position> latest = new TreeSet<>();

  private final Map<String, Position> latestById = new HashMap<>();
  private boolean wholeSearch;
  private int read;

  /**
   * Prepares a search that is run once.
   *
   * @param segments the one with the latest event first
   * @param oldest nothing earlier matches, though it may not be deleted yet
   * @param mostRead after about so many events, the page ends with what it has
   */
  Search(HistoryDatabase database, List<Segment> segments, Query query, long oldest, int mostRead) {
    String next = query.after();
    this.database = database;
    this.segments = segments;
    this.query = query;
    this.wholeSearch = next == null || !next.startsWith(BY_PART);
    this.after = next == null ? Position.TOP : Position.parse(next.replaceFirst("^" + BY_PART, ""));
    this.oldest = Math.max(oldest, query.since());
    this.mostRead = mostRead;
  }

  Found run(UnaryOperator<String> mask) {
    Position end = findLatest();
    if (query.search() != null && query.after() == null && latest.isEmpty() && end == null) {
      wholeSearch = false;
      end = findLatest();
    }
    if (latest.size() > query.limit()) {
      latest.pollFirst();
      end = latest.first();
    }
    return new Found(entries(mask), end == null ? null : (wholeSearch ? "" : BY_PART) + end);
  }

  /** Returns where it gave up, or null if nothing that it left unread belongs on this page. */
  private @Nullable Position findLatest() {
    String indexed = query.indexed(wholeSearch);
    Map<Long, BitSet> listed = indexed == null ? null : blocksWith(List.of(indexed));
    long until = Math.min(query.until(), after.at());
    for (Segment segment : segments) {
      Position unread = new Position(segment.lastAt() + 1, "");
      if (segment.lastAt() < floor()) {
        break;
      } else if (read >= mostRead && unread.isBefore(after) && segment.lastAt() < until) {
        latest.headSet(unread).clear();
        return unread;
      } else if (segment.firstAt() <= until) {
        BitSet blocks = listed == null ? segment.allBlocks() : listed.get(segment.id());
        forEachEvent(segment, blocks, this::floor, until, this::consider);
      }
    }
    return null;
  }

  /** No earlier event can change the page. */
  private long floor() {
    return latest.size() > query.limit() ? latest.first().at() : oldest;
  }

  private void consider(Event event) {
    read++;
    if (event.at() < floor() || !query.matches(event, wholeSearch)) {
      return;
    }
    Position position = Position.of(event);
    Position known = latestById.get(position.id());
    if (position.isBefore(after) && (known == null || known.isBefore(position))) {
      if (known != null) {
        latest.remove(known);
      }
      latest.add(position);
      latestById.put(position.id(), position);
      if (latest.size() > query.limit() + 1) {
        latestById.remove(Objects.requireNonNull(latest.pollFirst()).id());
      }
    }
  }

  private List<Entry> entries(UnaryOperator<String> mask) {
    Map<String, Entry.Builder> messages = new LinkedHashMap<>();
    latest.descendingSet().forEach(it -> messages.put(it.id(), new Entry.Builder()));
    Consumer<Event> gather =
        event -> {
          String id = event.subject().id();
          Entry.Builder message = messages.get(id);
          if (message != null && wasOnEarlierPage(event)) {
            messages.remove(id);
          } else if (message != null) {
            message.add(event);
          }
        };
    Map<Long, BitSet> listed = messages.isEmpty() ? Map.of() : blocksWith(messages.keySet());
    for (Segment segment : segments) {
      forEachEvent(segment, listed.get(segment.id()), () -> 0, Long.MAX_VALUE, gather);
    }
    return messages.values().stream()
        .filter(message -> message.hasOutcome() || (query.unsettled() && message.hasAttempts()))
        .map(message -> message.build(mask))
        .toList();
  }

  private boolean wasOnEarlierPage(Event event) {
    return !Position.of(event).isBefore(after) && query.matches(event, wholeSearch);
  }

  private Map<Long, BitSet> blocksWith(Collection<String> values) {
    return database.read(db -> SegmentTables.blocksWith(db, values));
  }

  /** The last written comes first. Blocks that lie outside the period are left out. */
  private void forEachEvent(
      Segment segment,
      @Nullable BitSet blocks,
      LongSupplier since,
      long until,
      Consumer<Event> action) {
    int[] numbers = blocks == null ? new int[0] : blocks.stream().toArray();
    for (int end = numbers.length; end > 0; end -= BLOCKS_AT_ONCE) {
      int[] some = Arrays.copyOfRange(numbers, Math.max(0, end - BLOCKS_AT_ONCE), end);
      for (SegmentTables.Stored block :
          database.read(
              db -> SegmentTables.blocks(db, segment.id(), some, since.getAsLong(), until))) {
        List<Event> events =
            block.lastAt() < since.getAsLong() ? List.of() : Block.read(block.events());
        for (int i = events.size() - 1; i >= 0; i--) {
          action.accept(events.get(i));
        }
      }
    }
  }
}
