package dev.triage.deadletter;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an ordered feed has delivered lately, by key. The ledger follows only the key that a dead
 * letter had, since a write for every delivery would cost most of a feed's rate. This answers for a
 * replay that comes back under another key, as far as it can. Thread-safe.
 */
final class RecentKeys {
  static final int KEPT = 10_000;

  private final long since;

  /** By the key's hash code, which bounds the memory. A collision only withholds a proof. */
  private final Map<Integer, String> positions = new LinkedHashMap<>(16, 0.75f, true);

  private String newest = "";
  private String newestForgotten = "";
  private @Nullable String completeFrom;

  /** {@code since} is when this instance became the queue's only consumer. */
  RecentKeys(long since) {
    this.since = since;
  }

  /**
   * No other consumer has had a message that arrived after {@code since}, nor any behind it. The
   * caller leaves out redeliveries too, since the broker's clock may be ahead of ours.
   */
  synchronized void firstReceived(String position, long arrivedAt) {
    if (arrivedAt >= since && (completeFrom == null || position.compareTo(completeFrom) < 0)) {
      completeFrom = position;
    }
  }

  synchronized void delivered(@Nullable String key, String position) {
    newest = later(newest, position);
    if (key != null) {
      positions.merge(key.hashCode(), position, RecentKeys::later);
      if (positions.size() > KEPT) {
        Iterator<String> eldest = positions.values().iterator();
        newestForgotten = later(newestForgotten, eldest.next());
        eldest.remove();
      }
    }
  }

  /** The feed's keys have changed, so any message delivered so far may have had any key. */
  synchronized void forgetKeys() {
    newestForgotten = newest;
    positions.clear();
  }

  /** True only if it is certain that no message of the key behind this position was delivered. */
  synchronized boolean isLatest(String key, String position) {
    return completeFrom != null
        && position.compareTo(completeFrom) >= 0
        && position.compareTo(later(newestForgotten, positions.getOrDefault(key.hashCode(), "")))
            >= 0;
  }

  private static String later(String one, String other) {
    return one.compareTo(other) >= 0 ? one : other;
  }
}
