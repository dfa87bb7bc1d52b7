package dev.triage.delivery.waiting;

import com.carrotsearch.hppc.LongObjectHashMap;
import dev.triage.messaging.WaitQueues;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * Where a feed's <em>unread</em> copies are. Each wait queue numbers its copies with offsets, and
 * is read in that order. So whatever lies at or below a queue's read offset is in memory or
 * settled, and reading or acknowledging a copy needs no write to the index.
 */
final class WaitIndex {
  static final class Queue {
    /** The offset of its last copy; 0 if it has not been used. */
    long last;

    long read;

    /** The size of its largest copy, in bytes. */
    long largest;

    final ArrivalTimes arrivals = new ArrivalTimes();

    long unread() {
      return last - read;
    }
  }

  /** The unread copies of one cause on one queue. After a restart its count may be too high. */
  static final class Span {
    final WaitCause cause;
    final int queue;
    long lastOffset;
    long count;

    Span(WaitCause cause, int queue) {
      this.cause = cause;
      this.queue = queue;
    }
  }

  /**
   * Unread copies of one key that lie on one queue in the order of their numbers. The ranges of a
   * key's segments do not overlap, and no message in memory has a number within one.
   *
   * @param next the segment with the next higher numbers
   */
  record Segment(
      Span span, long lastOffset, long from, long to, int count, @Nullable Segment next) {}

  private record Place(WaitCause cause, int queue) {}

  /** Where {@link #append} has put a copy. */
  record Position(Span span, long offset, long number) {}

  /** A cause leaves a queue on which others have this many more copies than they have elsewhere. */
  private final int crowded;

  final Queue[] queues = new Queue[WaitQueues.COUNT];

  /** Each key's first segment, by the key's hash. Other threads read it, under its own monitor. */
  final LongObjectHashMap<Segment> segments = new LongObjectHashMap<>();

  private final Map<Place, Span> spans = new LinkedHashMap<>();
  private final Map<WaitCause, Span> latestSpans = new HashMap<>();

  /** Says how the keys were made. */
  String keyScheme = "";

  long nextNumber;

  WaitIndex(int crowded) {
    this.crowded = crowded;
    clear();
  }

  /** It is stored. */
  static long hashOf(String key) {
    return ByteBuffer.wrap(DigestUtils.sha256(key)).getLong();
  }

  /** Whether a wait queue may have copies, read or not. */
  boolean isInUse() {
    return nextNumber > 0;
  }

  long unread() {
    long unread = 0;
    for (Queue queue : queues) {
      unread += queue.unread();
    }
    return unread;
  }

  /** When the oldest unread message came to the feed; 0 if that is not known of any. */
  long oldestAt() {
    return Arrays.stream(queues)
        .mapToLong(queue -> queue.arrivals.oldestAfter(queue.read))
        .filter(at -> at > 0)
        .min()
        .orElse(0);
  }

  /** At most how many unread copies a span has. */
  long unreadOf(Span span) {
    return Math.min(
        Math.max(1, span.count), Math.max(0, span.lastOffset - queues[span.queue].read));
  }

  /** The spans that have unread copies. */
  Collection<Span> spans() {
    spans.values().removeIf(span -> unreadOf(span) == 0 && forget(span));
    return spans.values();
  }

  private boolean forget(Span span) {
    latestSpans.remove(span.cause, span);
    return true;
  }

  Span span(WaitCause cause, int queue) {
    return spans.computeIfAbsent(new Place(cause, queue), it -> new Span(cause, queue));
  }

  @Nullable Span findSpan(WaitCause cause, int queue) {
    return spans.get(new Place(cause, queue));
  }

  /** What it takes in memory, counted in keys. */
  int size() {
    return segments.size() + 4 * spans.size();
  }

  /** The key's segments that have unread copies, lowest numbers first. */
  List<Segment> segmentsOf(long hash) {
    List<Segment> unread = new ArrayList<>(1);
    for (Segment each = segments.get(hash); each != null; each = each.next()) {
      if (each.lastOffset() > queues[each.span().queue].read && each.from() <= each.to()) {
        unread.add(each);
      }
    }
    return unread;
  }

  List<Segment> segmentsOf(@Nullable String key) {
    return key == null || segments.isEmpty() ? List.of() : segmentsOf(hashOf(key));
  }

  void setSegments(long hash, List<Segment> all) {
    Segment first = null;
    for (int i = all.size() - 1; i >= 0; i--) {
      Segment each = all.get(i);
      first =
          new Segment(each.span(), each.lastOffset(), each.from(), each.to(), each.count(), first);
    }
    synchronized (segments) {
      if (first == null) {
        segments.remove(hash);
      } else {
        segments.put(hash, first);
      }
    }
  }

  /** Of a key's segments, the index of the last that goes before this number; -1 if none does. */
  static int lastBefore(List<Segment> segments, long number) {
    int before = -1;
    while (before + 1 < segments.size() && segments.get(before + 1).from() < number) {
      before++;
    }
    return before;
  }

  /** About how many copies of a key are unread. For any thread. */
  long countOf(String key) {
    synchronized (segments) {
      return segmentsOf(key).stream().mapToLong(Segment::count).sum();
    }
  }

  /** What a key's first unread copy waits for; null if it has none. For any thread. */
  @Nullable WaitCause causeOf(String key) {
    synchronized (segments) {
      return segmentsOf(key).stream().findFirst().map(it -> it.span().cause).orElse(null);
    }
  }

  /**
   * Finds the place for a new copy. If earlier copies of its key are unread, it takes their cause.
   * No message of the key with a number between theirs and this one may stay in memory.
   *
   * @param start what offsets and numbers begin at. It must be above any that were used before.
   */
  Position append(@Nullable Long key, long number, WaitCause cause, long bytes, long start) {
    nextNumber = isInUse() ? nextNumber : start;
    long given = number == WaitState.UNNUMBERED ? nextNumber++ : number;
    List<Segment> all = key == null ? List.of() : segmentsOf(key);
    int at = lastBefore(all, given);
    Segment before = at < 0 ? null : all.get(at);

    Span span = spanFor(before == null ? cause : before.span().cause);
    Queue queue = queues[span.queue];
    if (queue.last == 0) {
      queue.last = start;
      queue.read = start;
    }
    span.count = unreadOf(span) + 1;
    span.lastOffset = ++queue.last;
    queue.largest = Math.max(queue.largest, bytes);

    if (key != null) {
      if (before != null && before.span().equals(span)) {
        all.set(at, new Segment(span, queue.last, before.from(), given, before.count() + 1, null));
      } else {
        all.add(at + 1, new Segment(span, queue.last, given, given, 1, null));
      }
      setSegments(key, all);
    }
    return new Position(span, queue.last, given);
  }

  /**
   * A cause stays on its queue, unless others fill that. Reading its copies means moving all those
   * that lie between them.
   */
  private Span spanFor(WaitCause cause) {
    int emptiest = 0;
    for (int i = 1; i < queues.length; i++) {
      emptiest = queues[i].unread() < queues[emptiest].unread() ? i : emptiest;
    }
    Span latest = latestSpans.get(cause);
    if (latest == null
        || queues[latest.queue].unread() - unreadOf(latest)
            > 2 * queues[emptiest].unread() + crowded) {
      latest = span(cause, emptiest);
      latestSpans.put(cause, latest);
    }
    return latest;
  }

  /**
   * A copy has been read. After a restart, that may be for the second time, and out of order.
   * Returns its span, if the index still has that.
   */
  @Nullable Span taken(int queue, WaitLabel label) {
    Span span = label.cause() == null ? null : findSpan(label.cause(), queue);
    if (span != null && label.offset() > queues[queue].read) {
      span.count--;
    }
    if (label.key() == null || segments.isEmpty()) {
      return span;
    }
    long hash = hashOf(label.key());
    long number = label.number();
    List<Segment> all = segmentsOf(hash);
    all.replaceAll(
        it ->
            it.span().queue == queue && it.from() <= number && number <= it.to()
                ? new Segment(it.span(), it.lastOffset(), number + 1, it.to(), it.count() - 1, null)
                : it);
    all.removeIf(it -> it.from() > it.to());
    setSegments(hash, all);
    return span;
  }

  /** Once an index is loaded: drops what its later records have outdated. */
  void tidy() {
    spans().forEach(span -> latestSpans.put(span.cause, span));
    for (long hash : segments.keys().toArray()) {
      setSegments(hash, segmentsOf(hash));
    }
  }

  void clear() {
    synchronized (segments) {
      segments.release();
    }
    spans.clear();
    latestSpans.clear();
    Arrays.setAll(queues, i -> new Queue());
    nextNumber = 0;
  }
}
