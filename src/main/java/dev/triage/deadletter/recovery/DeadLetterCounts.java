package dev.triage.deadletter.recovery;

import dev.triage.alert.AlertCondition;
import dev.triage.deadletter.Causes;
import dev.triage.deadletter.IndexEntry;
import dev.triage.ledger.sql.DeadLetterSearch;
import dev.triage.ledger.sql.DeadLetterSearch.Count;
import dev.triage.policy.Reason;
import dev.triage.util.Clock;
import dev.triage.util.Text;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts of open dead letters, cheap enough to ask for every second. */
public final class DeadLetterCounts {
  /** A feed's open dead letters, and when the oldest was written, in milliseconds since 1970. */
  public record Backlog(String feed, long count, long oldestAt) {
    Backlog plus(Backlog other) {
      return new Backlog(feed, count + other.count, Math.min(oldestAt, other.oldestAt));
    }
  }

  /** How late another instance's dead letters may show in a backlog. */
  private static final long FRESH_NANOS = 2_000_000_000L;

  private final DeadLetterSearch search;
  private final Clock clock;
  private volatile boolean changed = true;
  private long takenAt;
  private List<AlertCondition> conditions = List.of();

  DeadLetterCounts(DeadLetterSearch search, Clock clock) {
    this.search = search;
    this.clock = clock;
  }

  void changed() {
    changed = true;
  }

  /** One for each cause. Always counted anew, since another instance may just have replayed. */
  public synchronized List<AlertCondition> alertConditions() {
    changed = false;
    takenAt = clock.nanos() - FRESH_NANOS; // Stays stale if the ledger is unavailable.
    conditions = search.counts().stream().map(this::conditionOf).toList();
    takenAt = clock.nanos();
    return conditions;
  }

  private synchronized List<AlertCondition> recent() {
    return changed || clock.nanos() - takenAt >= FRESH_NANOS ? alertConditions() : conditions;
  }

  /** The feeds that have any. */
  public List<Backlog> backlogs() {
    Map<String, Backlog> feeds = new TreeMap<>();
    for (AlertCondition c : recent()) {
      feeds.merge(c.feed(), new Backlog(c.feed(), c.count(), c.since()), Backlog::plus);
    }
    return List.copyOf(feeds.values());
  }

  private AlertCondition conditionOf(Count c) {
    return new AlertCondition(
        c.feed(), c.partner(), c.reason(), c.status(), c.count(), describe(c), c.oldestAt());
  }

  private String describe(Count count) {
    String words =
        search
            .newest(count)
            .map(newest -> Text.cut(Causes.words(IndexEntry.in(newest).envelope()), 240))
            .orElse("");
    return (words.isEmpty() ? "" : "The latest: " + words.replaceFirst("\\.?$", ". "))
        + "See `triage dlq groups`"
        + nextStep(count.reason());
  }

  private static String nextStep(String reason) {
    if (reason.equals(Reason.OUTCOME_UNKNOWN.toString())) {
      return ", and ask the partner. Replay what it acted on with --confirm-acted, and the rest with"
          + " --confirm-unknown.";
    } else if (reason.equals(Reason.SUPERSEDED.toString())) {
      return ", then discard them, or replay with --force to overwrite the newer data.";
    }
    return ", fix the cause, then run `triage dlq replay`.";
  }
}
