package dev.triage.history;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** The events that are not yet written. One that finds no room is dropped, and leaves a gap. */
final class EventBuffer {
  final GrowingGap dropped = new GrowingGap(Gap.Cause.OVERFLOW);
  private final Queue<Event> events = new ConcurrentLinkedQueue<>();
  private final AtomicLong bytes = new AtomicLong();
  private final long limit;

  EventBuffer(long limit) {
    this.limit = limit;
  }

  void add(Event event) {
    if (bytes.get() >= limit) {
      dropped.cover(event.at(), event.at());
    } else {
      bytes.addAndGet(event.weight());
      events.add(event);
    }
  }

  /** Removes the oldest events, until they weigh so much or there are no more. */
  List<Event> take(int weight) {
    List<Event> taken = new ArrayList<>();
    int sum = 0;
    for (Event next; sum < weight && (next = events.poll()) != null; sum += next.weight()) {
      taken.add(next);
    }
    bytes.addAndGet(-sum);
    return taken;
  }

  boolean isEmpty() {
    return events.isEmpty();
  }
}
