package dev.triage.ledger.sql;

import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.DeadLetterIndex.Stored;
import dev.triage.ledger.Selection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Questions about the index of dead letters. */
public record DeadLetterSearch(Transactions ledger) {
  /** As much of a dead letter as it takes to act on it, small enough to hold for a whole queue. */
  public record Match(
      String id,
      int replays,
      String queue,
      String source,
      Standing standing,
      boolean outcomeUnknown,
      boolean holds,
      long deadAt) {
    public Match {
      queue = queue.intern();
      source = source.intern();
    }

    public Revision revision() {
      return new Revision(id, replays);
    }
  }

  /** A dead letter that the delivery of a later message of its key would supersede. */
  public record AtRisk(String id, String keyHash) {}

  /** The open dead letters of one cause, with one of them as a sample. */
  public record Cause(String id, long count, long firstAt, long lastAt, String sample) {}

  /** The open dead letters that share an alert's cause. */
  public record Count(
      String feed, String partner, String reason, int status, long count, long oldestAt) {}

  /** A body that an edit replaced, and the new one if the edit is known to have taken effect. */
  public record Edit(long at, String who, String body, @Nullable String replacement) {}

  /** How many dead letters there are, and in how many groups. */
  public record Totals(long letters, long causes) {}

  /** The clauses from FROM to WHERE, with their values. */
  private record From(String sql, List<Object> values) {}

  private static final String EXACT_FIRST =
      "CASE WHEN ? IN (id, order_key, correlation_id) THEN 0 ELSE 1 END, ";
  private static final String MATCH =
      "id, replays, queue, source, standing, outcome_unknown, dead_at, holds IS NOT NULL AS holds";
  private static final String STORED =
      "SELECT l.id, l.state, l.queue, l.standing, l.cause, d.details"
          + " FROM letters l JOIN letter_details d ON d.id = l.id WHERE ";

  public long count(Selection selection) {
    return select(Long.class, "COUNT(*)", from(selection, true), "").get(0);
  }

  public Totals totals(Selection selection) {
    String columns = "COUNT(*) AS letters, COUNT(DISTINCT cause) AS causes";
    return select(Totals.class, columns, from(selection, true), "").get(0);
  }

  /**
   * Those that meet the other conditions, and may have the searched text where it is not indexed.
   */
  public long countPartlySearched(Selection selection) {
    String unmatched =
        " AND partial = 1 AND NOT EXISTS (SELECT 1 FROM letter_words w WHERE w.id = letters.id"
            + " AND words LIKE ? ESCAPE '!')";
    return selection.search().isEmpty()
        ? 0
        : select(Long.class, "COUNT(*)", from(selection, false), unmatched, patternOf(selection))
            .get(0);
  }

  /** Matches in their original order. */
  public List<Match> matches(Selection selection, long offset, long limit) {
    String rest = " ORDER BY place, id LIMIT ? OFFSET ?";
    return select(Match.class, MATCH, from(selection, true), rest, limit, offset);
  }

  /** As {@link #matches}, after those whose id, key or correlation id is the searched text. */
  public List<Match> exactFirst(Selection selection, long offset, long limit) {
    String rest = " ORDER BY " + EXACT_FIRST + "place, id LIMIT ? OFFSET ?";
    return select(
        Match.class, MATCH, from(selection, true), rest, selection.search(), limit, offset);
  }

  /** The largest groups first. */
  public List<Cause> causes(Selection selection, long offset, long limit) {
    String columns =
        "cause AS id, COUNT(*) AS count, MIN(dead_at) AS first_at, MAX(dead_at) AS last_at,"
            + " MIN(letters.id) AS sample";
    String rest = " GROUP BY cause ORDER BY 2 DESC, 1 LIMIT ? OFFSET ?";
    return select(Cause.class, columns, from(selection, true), rest, limit, offset);
  }

  private <T> List<T> select(
      Class<T> type, String columns, From from, String rest, Object... more) {
    List<Object> values = new ArrayList<>(from.values());
    Collections.addAll(values, more);
    return ledger.list(type, "SELECT " + columns + from.sql() + rest, values.toArray());
  }

  private static String patternOf(Selection selection) {
    String words = selection.search().toLowerCase(Locale.ROOT).replaceAll("[!%_]", "!$0");
    return words.isEmpty() ? "" : "%" + words + "%";
  }

  /** The selection's limit is left to the caller. */
  private static From from(Selection selection, boolean withSearch) {
    Map<String, Object> conditions = new LinkedHashMap<>();
    conditions.put("feed = ?", selection.feed());
    conditions.put("bucket = ?", selection.bucket());
    conditions.put("reason = ?", selection.reason());
    conditions.put("cause = ?", selection.group());
    conditions.put("dead_at >= ?", selection.since());
    conditions.put("dead_at <= ?", selection.until());
    conditions.put("? >= dead_at", selection.asOf());
    conditions.put("order_key = ?", selection.key());
    conditions.put("tenant = ?", selection.tenant());
    conditions
        .values()
        .removeIf(value -> value instanceof Long time ? time <= 0 : value.equals(""));
    StringJoiner where =
        new StringJoiner(" AND ", " FROM letters WHERE ", "").add("state = 'open'");
    conditions.keySet().forEach(where::add);
    List<Object> values = new ArrayList<>(conditions.values());
    if (withSearch && !selection.search().isEmpty()) {
      String inWords = "id IN (SELECT id FROM letter_words WHERE words LIKE ? ESCAPE '!')";
      values.add(patternOf(selection));
      if (selection.search().contains("\n")) {
        // The words have a space for each line break of a key or a correlation id.
        where.add("(" + inWords + " OR ? IN (order_key, correlation_id))");
        values.add(selection.search());
      } else {
        where.add(inWords);
      }
    }
    if (!selection.ids().isEmpty()) {
      where.add(Transactions.in("id", selection.ids().size()));
      values.addAll(selection.ids());
    }
    return new From(where.toString(), values);
  }

  /**
   * The dead letters with this id, or with this text in their correlation id or order key: the
   * first open ones, or else the latest in any other state. Exact matches come first.
   */
  public List<Match> named(String text, boolean open, int limit) {
    // The words begin with a line each for the id, the correlation id and the key.
    String afterId = "substr(words, 14)";
    String found = (ledger.isShared() ? "strpos(" : "instr(") + afterId + ", ?)";
    String sql =
        "SELECT "
            + MATCH
            + " FROM letters WHERE state "
            + (open ? "=" : "<>")
            + " 'open'"
            + " AND (id = ? OR EXISTS (SELECT 1 FROM letter_words w WHERE w.id = letters.id AND "
            + found
            + " > 0 AND substr(words, 14, "
            + found
            + ") NOT LIKE ?)) ORDER BY "
            + EXACT_FIRST
            + (open ? "place" : "updated_at DESC")
            + ", id LIMIT ?";
    // As in the words. A line break would let the text run on into the error and the body.
    String lower = text.toLowerCase(Locale.ROOT).replace('\n', ' ');
    return ledger.list(Match.class, sql, lower, lower, lower, "%\n%\n%", text, limit);
  }

  /** By id, of those that have a row. Give at most a few thousand ids. */
  public Map<String, Stored> some(List<String> ids) {
    if (ids.isEmpty()) {
      return Map.of();
    }
    return ledger
        .list(Stored.class, STORED + Transactions.in("l.id", ids.size()), ids.toArray())
        .stream()
        .collect(Collectors.toMap(Stored::id, stored -> stored));
  }

  public List<Count> counts() {
    return ledger.list(
        Count.class,
        "SELECT feed, partner, reason, status, COUNT(*) AS count, MIN(dead_at) AS oldest_at"
            + " FROM letters WHERE state = 'open' GROUP BY feed, partner, reason, status");
  }

  /** The newest of the dead letters that were counted, unless they have all gone since. */
  public Optional<Stored> newest(Count count) {
    String sql =
        STORED
            + "l.id = (SELECT id FROM letters WHERE state = 'open' AND feed = ? AND partner = ?"
            + " AND reason = ? AND status = ? ORDER BY dead_at DESC LIMIT 1)";
    return ledger.find(
        Stored.class, sql, count.feed(), count.partner(), count.reason(), count.status());
  }

  /** Those of a source queue, in their original order. An unordered feed has none. */
  public List<AtRisk> atRisk(String source) {
    String sql = "SELECT id, key_hash FROM letters WHERE source = ? AND key_hash IS NOT NULL AND ";
    return ledger.list(
        AtRisk.class, sql + SqlDeadLetterIndex.AT_RISK + " ORDER BY place, id", source);
  }

  /** When a dead letter came into its present state; 0 if it has no row. */
  public long changedAt(String id) {
    return ledger.find(Long.class, "SELECT updated_at FROM letters WHERE id = ?", id).orElse(0L);
  }

  /** Oldest first. */
  public List<Edit> edits(String id) {
    return ledger.list(Edit.class, "SELECT * FROM letter_edits WHERE id = ? ORDER BY at", id);
  }
}
