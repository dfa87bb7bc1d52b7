package dev.triage.deadletter;

import dev.triage.alert.AlertCondition;
import dev.triage.deadletter.DeadLetters.Backlog;
import dev.triage.ledger.LetterSearch;
import dev.triage.ledger.LetterSearch.Count;
import dev.triage.ledger.LetterSearch.Stored;
import dev.triage.policy.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts of open letters, cheap enough to ask for every second. */
final class DeadLetterCounts {
  /** How late another instance's letters may be counted. */
  private static final long FRESH_NANOS = 2_000_000_000L;

  private final LetterSearch search;
  private volatile boolean changed = true;
  private long takenAt;
  private List<AlertCondition> concerns = List.of();
  private List<Backlog> backlogs = List.of();

  DeadLetterCounts(LetterSearch search) {
    this.search = search;
  }

  void changed() {
    changed = true;
  }

  synchronized List<AlertCondition> concerns() {
    refresh();
    return concerns;
  }

  synchronized List<Backlog> backlogs() {
    refresh();
    return backlogs;
  }

  private void refresh() {
    if (!changed && System.nanoTime() - takenAt < FRESH_NANOS) {
      return;
    }
    changed = false;
    takenAt = System.nanoTime() - FRESH_NANOS; // Stays stale if the ledger is away.
    List<AlertCondition> found = new ArrayList<>();
    Map<String, Backlog> feeds = new TreeMap<>();
    for (Count count : search.counts()) {
      found.add(
          new AlertCondition(
              count.feed(),
              count.partner(),
              count.reason(),
              count.status(),
              count.count(),
              describe(count),
              count.oldestAt()));
      feeds.merge(
          count.feed(),
          new Backlog(count.feed(), count.count(), count.oldestAt()),
          (a, b) ->
              new Backlog(a.feed(), a.count() + b.count(), Math.min(a.oldestAt(), b.oldestAt())));
    }
    concerns = List.copyOf(found);
    backlogs = List.copyOf(feeds.values());
    takenAt = System.nanoTime();
  }

  private String describe(Count count) {
    Stored newest = search.newest(count);
    String words =
        newest == null ? "" : Text.cut(Causes.words(IndexEntry.in(newest).envelope()), 240);
    return (words.isEmpty() ? "" : "The latest: " + words.replaceFirst("\\.?$", ". "))
        + "See `triage dlq groups`"
        + nextStep(count.reason());
  }

  private static String nextStep(String reason) {
    if (reason.equals(Reason.OUTCOME_UNKNOWN.toString())) {
      return ", and ask the partner. Discard what it acted on, and replay the rest with"
          + " --confirm-unknown.";
    } else if (reason.equals(Reason.SUPERSEDED.toString())) {
      return ", then discard them, or replay with --force to overwrite the newer data.";
    }
    return ", mend the cause, then `triage dlq replay`.";
  }
}
