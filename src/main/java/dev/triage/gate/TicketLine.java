package dev.triage.gate;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Tickets in line. The feeds take turns, and each feed's oldest message goes first. */
final class TicketLine {
  static final Comparator<Ticket> OLDEST_FIRST =
      Comparator.<Ticket>comparingLong(ticket -> ticket.arrival)
          .thenComparingLong(ticket -> ticket.number);

  /** In the order of their turns. A feed with no ticket is left out. */
  private final Map<String, NavigableSet<Ticket>> byFeed = new LinkedHashMap<>();

  private int size;

  void add(Ticket ticket) {
    byFeed.computeIfAbsent(ticket.feed(), feed -> new TreeSet<>(OLDEST_FIRST)).add(ticket);
    size++;
  }

  boolean remove(Ticket ticket) {
    NavigableSet<Ticket> own = byFeed.get(ticket.feed());
    if (own == null || !own.remove(ticket)) {
      return false;
    }
    if (own.isEmpty()) {
      byFeed.remove(ticket.feed());
    }
    size--;
    return true;
  }

  /** Sends a feed to the back. */
  void hadTurn(String feed) {
    NavigableSet<Ticket> own = byFeed.size() > 1 ? byFeed.remove(feed) : null;
    if (own != null) {
      byFeed.put(feed, own);
    }
  }

  /** The ticket whose turn it is. */
  Ticket first() {
    return byFeed.values().iterator().next().first();
  }

  /** The newest ticket of any feed. */
  Ticket last() {
    return byFeed.values().stream().map(NavigableSet::last).max(OLDEST_FIRST).orElseThrow();
  }

  Stream<Ticket> stream() {
    return byFeed.values().stream().flatMap(NavigableSet::stream);
  }

  int size() {
    return size;
  }

  boolean isEmpty() {
    return size == 0;
  }
}
