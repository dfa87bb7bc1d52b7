package dev.triage.ledger.sql;

import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.Stored;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;
import org.jdbi.v3.core.statement.Query;
import org.jspecify.annotations.Nullable;

/** Questions about the index of dead letters. */
public final class DeadLetterSearch {
  /**
   * Open dead letters that meet every condition. Empty text, no ids and a time of 0 are no
   * condition.
   */
  public record Filter(
      List<String> ids,
      String feed,
      String bucket,
      String reason,
      String cause,
      long since,
      long until,
      String words) {}

  /** As much of a dead letter as it takes to act on it, small enough to hold for a whole queue. */
  public record Match(
      String id,
      int replays,
      String queue,
      String source,
      String standing,
      boolean outcomeUnknown,
      long deadAt) {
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

  /** A body that an edit replaced. */
  public record Edit(long at, String who, String body) {}

  private static final String STORED =
      "SELECT l.id, l.state, l.queue, l.standing, l.cause, d.details"
          + " FROM letters l JOIN letter_details d ON d.id = l.id WHERE l.id ";

  private final Ledger ledger;

  public DeadLetterSearch(Ledger ledger) {
    this.ledger = ledger;
  }

  public long count(Filter filter) {
    return ledger.read(db -> select(db, "COUNT(*)", filter, "").mapTo(Long.class).one());
  }

  /** Matches in their original order. */
  public List<Match> matches(Filter filter, long offset, long limit) {
    return ledger.read(
        db ->
            select(
                    db,
                    "id, replays, queue, source, standing, outcome_unknown, dead_at",
                    filter,
                    " ORDER BY place, id LIMIT " + limit + " OFFSET " + offset)
                .map(
                    (row, context) ->
                        new Match(
                            row.getString(1),
                            row.getInt(2),
                            row.getString(3).intern(),
                            row.getString(4).intern(),
                            row.getString(5).intern(),
                            row.getInt(6) != 0,
                            row.getLong(7)))
                .list());
  }

  /** The largest groups first. */
  public List<Cause> causes(Filter filter, int limit) {
    return ledger.read(
        db ->
            select(
                    db,
                    "cause AS id, COUNT(*) AS count, MIN(dead_at) AS first_at, MAX(dead_at) AS last_at,"
                        + " MIN(letters.id) AS sample",
                    filter,
                    " GROUP BY cause ORDER BY 2 DESC, 1 LIMIT " + limit)
                .map(ConstructorMapper.of(Cause.class))
                .list());
  }

  private static Query select(Handle db, String columns, Filter filter, String rest) {
    Where where = new Where();
    where.given("feed = ?", filter.feed());
    where.given("bucket = ?", filter.bucket());
    where.given("reason = ?", filter.reason());
    where.given("cause = ?", filter.cause());
    if (filter.since() > 0) {
      where.add("dead_at >= ?", List.of(filter.since()));
    }
    if (filter.until() > 0) {
      where.add("dead_at <= ?", List.of(filter.until()));
    }
    if (!filter.ids().isEmpty()) {
      where.add("id IN (?" + ", ?".repeat(filter.ids().size() - 1) + ")", filter.ids());
    }
    if (!filter.words().isEmpty()) {
      String literal = filter.words().toLowerCase(Locale.ROOT).replaceAll("[!%_]", "!$0");
      where.given(
          "id IN (SELECT id FROM letter_words WHERE words LIKE ? ESCAPE '!')", "%" + literal + "%");
    }
    return db.select(
        "SELECT " + columns + " FROM letters" + where.sql + rest, where.values.toArray());
  }

  private static final class Where {
    final StringBuilder sql = new StringBuilder(" WHERE state = 'open'");
    final List<Object> values = new ArrayList<>();

    void given(String condition, String value) {
      if (!value.isEmpty()) {
        add(condition, List.of(Ledger.storable(value)));
      }
    }

    void add(String condition, List<?> arguments) {
      sql.append(" AND ").append(condition);
      values.addAll(arguments);
    }
  }

  /** In no particular order. Give at most a few thousand ids. */
  public List<Stored> some(List<String> ids) {
    if (ids.isEmpty()) {
      return List.of();
    }
    return ledger.read(
        db ->
            db.createQuery(STORED + "IN (<ids>)")
                .bindList("ids", ids.stream().map(Ledger::storable).toList())
                .map(ConstructorMapper.of(Stored.class))
                .list());
  }

  public List<Count> counts() {
    return ledger.read(
        db ->
            db.select(
                    "SELECT feed, partner, reason, status, COUNT(*) AS count, MIN(dead_at) AS oldest_at"
                        + " FROM letters WHERE state = 'open' GROUP BY feed, partner, reason, status")
                .map(ConstructorMapper.of(Count.class))
                .list());
  }

  /** The newest of the dead letters that were counted, unless they have all gone since. */
  public @Nullable Stored newest(Count count) {
    return ledger.read(
        db ->
            db.select(
                    STORED
                        + "= (SELECT id FROM letters WHERE state = 'open' AND feed = ? AND partner"
                        + " = ? AND reason = ? AND status = ? ORDER BY dead_at DESC LIMIT 1)",
                    count.feed(),
                    count.partner(),
                    count.reason(),
                    count.status())
                .map(ConstructorMapper.of(Stored.class))
                .findOne()
                .orElse(null));
  }

  /** Those of a source queue, in their original order. An unordered feed has none. */
  public List<AtRisk> atRisk(String source) {
    return ledger.read(
        db ->
            db.select(
                    "SELECT id, key_hash FROM letters WHERE source = ? AND key_hash IS NOT NULL AND "
                        + SqlDeadLetterIndex.AT_RISK
                        + " ORDER BY place, id",
                    source)
                .map(ConstructorMapper.of(AtRisk.class))
                .list());
  }

  /** Oldest first. */
  public List<Edit> edits(String id) {
    return ledger.read(
        db ->
            db.select("SELECT at, who, body FROM letter_edits WHERE id = ? ORDER BY at", id)
                .map(ConstructorMapper.of(Edit.class))
                .list());
  }
}
