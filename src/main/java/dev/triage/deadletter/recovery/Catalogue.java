package dev.triage.deadletter.recovery;

import dev.triage.deadletter.Causes;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.IndexEntry;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.DeadLetterIndex.State;
import dev.triage.ledger.DeadLetterIndex.Stored;
import dev.triage.ledger.Selection;
import dev.triage.ledger.sql.DeadLetterSearch;
import dev.triage.ledger.sql.DeadLetterSearch.Cause;
import dev.triage.ledger.sql.DeadLetterSearch.Match;
import dev.triage.ledger.sql.DeadLetterSearch.Totals;
import dev.triage.ledger.sql.Ledger;
import dev.triage.model.MessageKeys;
import dev.triage.util.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lists and groups dead letters from the index, without touching their queues. */
public final class Catalogue {
  /**
   * One line of a list.
   *
   * @param words the partner's text, or else the error
   * @param standing latest, overtaken or unsure: the last two need a forced replay
   */
  public record Summary(
      String id,
      String feed,
      String partner,
      @Nullable String tenant,
      String bucket,
      String reason,
      int status,
      int attempts,
      int replays,
      String correlationId,
      @Nullable String key,
      long deadAt,
      String words,
      String group,
      String queue,
      Standing standing,
      boolean outcomeUnknown) {}

  /** A message that the index knows, and that is not known to be on its dead-letter queue. */
  public record Former(
      String id, String feed, String correlationId, @Nullable String key, State state) {}

  /** Dead letters with one cause. In {@code pattern}, # stands for an id or a number. */
  public record Group(
      String id,
      long count,
      String feed,
      String partner,
      String bucket,
      String reason,
      int status,
      String pattern,
      String why,
      long firstAt,
      long lastAt,
      String sampleId) {}

  /**
   * A part of a list.
   *
   * @param syncing the index is still being read from a queue
   * @param partlySearched how many more may have the searched text in a body that is not all
   *     indexed
   */
  public record Page(long total, boolean syncing, long partlySearched, List<Summary> letters) {}

  /** A part of the {@code groupCount} groups of {@code total} dead letters, the largest first. */
  public record Groups(
      long total, long groupCount, boolean syncing, long partlySearched, List<Group> groups) {}

  /** Takes what is too long to return at once. */
  public interface Sink<T> {
    void accept(T item) throws IOException;
  }

  private final DeadLetterSearch search;
  private final IndexMaintenance maintenance;

  Catalogue(Ledger ledger, IndexMaintenance maintenance) {
    this.search = ledger.deadLetterSearch();
    this.maintenance = maintenance;
  }

  public Page page(Selection selection, int offset, int size) {
    boolean syncing = prepare(selection);
    long wanted = Math.max(0, Math.min(size, selection.most() - offset));
    List<Match> matches = wanted > 0 ? listed(selection, offset, wanted) : List.of();
    // A search reads every dead letter's words, so it is not run twice if the page shows the end.
    boolean last = matches.size() < wanted && (offset == 0 || !matches.isEmpty());
    long total =
        last ? (long) offset + matches.size() : Math.min(search.count(selection), selection.most());
    return new Page(total, syncing, search.countPartlySearched(selection), summarise(matches));
  }

  /** With a limit, a list must show the very dead letters that a replay or a discard would take. */
  private List<Match> listed(Selection selection, long offset, long size) {
    return selection.search().isEmpty() || selection.limit() > 0
        ? search.matches(selection, offset, size)
        : search.exactFirst(selection, offset, size);
  }

  /** The first with this id, or with this text in their order key or correlation id. */
  public List<Summary> named(String text, int limit) {
    maintenance.awaitFirstSyncs();
    return summarise(search.named(text, true, limit));
  }

  /** The same of those that have left their queue, the latest first. */
  public List<Former> formerlyNamed(String text, int limit) {
    List<String> ids = search.named(text, false, limit).stream().map(Match::id).toList();
    Map<String, Stored> rows = search.some(ids);
    return ids.stream()
        .map(rows::get)
        .filter(row -> row != null && row.state() != State.OPEN)
        .map(Catalogue::former)
        .toList();
  }

  private static Former former(Stored stored) {
    Envelope e = IndexEntry.in(stored).envelope();
    return new Former(
        e.id(), e.feed(), e.first().correlationId(), MessageKeys.shown(e.key()), stored.state());
  }

  public void each(Selection selection, Sink<Summary> sink) throws IOException {
    prepare(selection);
    for (List<Match> some : Ledger.chunks(listed(selection, 0, selection.most()))) {
      for (Summary summary : summarise(some)) {
        sink.accept(summary);
      }
    }
  }

  /** The selection's limit counts groups here. */
  public Groups groups(Selection selection, int offset, int size) {
    boolean syncing = prepare(selection);
    List<Cause> causes =
        search.causes(selection, offset, Math.max(0, Math.min(size, selection.most() - offset)));
    Map<String, Stored> samples = search.some(causes.stream().map(Cause::sample).toList());
    List<Group> groups = new ArrayList<>();
    for (Cause cause : causes) {
      Envelope e = IndexEntry.in(Objects.requireNonNull(samples.get(cause.sample()))).envelope();
      groups.add(
          new Group(
              cause.id(),
              cause.count(),
              e.feed(),
              e.call().partner(),
              e.bucket(),
              e.reason(),
              e.call().status(),
              Causes.pattern(e),
              e.why(),
              cause.firstAt(),
              cause.lastAt(),
              e.id()));
    }
    Totals totals = search.totals(selection);
    return new Groups(
        totals.letters(), totals.causes(), syncing, search.countPartlySearched(selection), groups);
  }

  List<Match> matches(Selection selection) {
    prepare(selection);
    return search.matches(selection, 0, selection.most());
  }

  /** Fixes a selection. That it matches nothing is a NoSuchElementException. */
  List<Match> choose(Selection selection) {
    List<Match> matches = matches(selection);
    if (matches.isEmpty()) {
      throw new NoSuchElementException(
          selection.isNarrowed()
              ? "No dead letter matches " + selection.describe() + "."
              : "There are no dead letters.");
    }
    return matches;
  }

  /** A dead letter in any state. */
  Stored find(String id) {
    maintenance.awaitFirstSyncs();
    return required(search.some(List.of(Selection.typed(id))), id);
  }

  /** Refuses ids that are not open dead letters, and says whether the index is still incomplete. */
  private boolean prepare(Selection selection) {
    boolean syncing = !maintenance.awaitFirstSyncs();
    Map<String, Stored> named = search.some(selection.ids());
    for (String id : selection.ids()) {
      Stored stored = required(named, id);
      if (stored.state() != State.OPEN) {
        throw new NoSuchElementException(
            id + " is not on its dead-letter queue: it is " + stored.state() + ".");
      }
    }
    return syncing;
  }

  private static Stored required(Map<String, Stored> rows, String id) {
    Stored stored = rows.get(Selection.typed(id));
    if (stored == null) {
      throw new NoSuchElementException("There is no dead letter " + Text.cut(id, 100) + ".");
    }
    return stored;
  }

  private List<Summary> summarise(List<Match> matches) {
    Map<String, Stored> rows = search.some(matches.stream().map(Match::id).toList());
    return matches.stream()
        .filter(match -> rows.containsKey(match.id()))
        .map(match -> summary(Objects.requireNonNull(rows.get(match.id())), match.deadAt()))
        .toList();
  }

  private static Summary summary(Stored stored, long deadAt) {
    Envelope e = IndexEntry.in(stored).envelope();
    return new Summary(
        e.id(),
        e.feed(),
        e.call().partner(),
        e.call().tenant(),
        e.bucket(),
        e.reason(),
        e.call().status(),
        e.call().attempts(),
        e.replays(),
        e.first().correlationId(),
        MessageKeys.shown(e.key()),
        deadAt,
        Text.cut(Causes.words(e), 240),
        stored.cause(),
        stored.queue(),
        stored.standing(),
        e.outcomeUnknown());
  }
}
