package dev.triage.ledger.sql;

import dev.triage.ledger.DeadLetterIndex;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/** The index in SQL, with the changes that only a queue scan makes. */
public final class SqlDeadLetterIndex implements DeadLetterIndex {
  private static final String MAY_RETURN = "('pending', 'open', 'replayed', 'missing')";

  // "|| ''" keeps SQLite off the indexes that start with state.
  static final String AT_RISK =
      "standing <> 'overtaken' AND state || '' IN ('pending', 'open') AND NOT EXISTS (SELECT 1"
          + " FROM key_schemes s WHERE s.source = letters.source AND s.scheme = '')";

  private final Ledger ledger;

  public SqlDeadLetterIndex(Ledger ledger) {
    this.ledger = ledger;
  }

  @Override
  public @Nullable Outcome outcome(String id) {
    return outcomes(List.of(id)).get(id);
  }

  /** Of those that have a row. Give at least one id, and at most a few thousand. */
  public Map<String, Outcome> outcomes(List<String> ids) {
    return ledger.read(
        db ->
            db.createQuery("SELECT * FROM letters WHERE id IN (<ids>)")
                .bindList("ids", ids)
                .map((row, context) -> Map.entry(row.getString("id"), outcomeIn(row)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  @Override
  public @Nullable Stored stored(String id) {
    return new DeadLetterSearch(ledger).some(List.of(id)).stream().findFirst().orElse(null);
  }

  private static Outcome outcomeIn(ResultSet row) throws SQLException {
    return new Outcome(
        row.getString("state"),
        row.getInt("replays"),
        row.getString("message_id"),
        row.getString("standing"),
        row.getString("reason"),
        row.getString("blocked_by"));
  }

  @Override
  public boolean begin(Row row, @Nullable String blockedBy) {
    return ledger.compute(
        db -> put(db, row, PENDING, blockedBy, "letters.replays < excluded.replays"));
  }

  @Override
  public void finish(Revision revision, String queue, boolean perhapsTwice) {
    ledger.write(
        db -> {
          move(db, List.of(revision), PENDING, OPEN);
          if (perhapsTwice) {
            DeadLetterQueues.doubt(db, queue);
          }
        });
  }

  /** These dead letters were seen on their queue, whatever the index said of them. */
  public void found(List<Row> rows) {
    if (!rows.isEmpty()) {
      ledger.write(
          db ->
              rows.forEach(row -> put(db, row, OPEN, null, "letters.replays <= excluded.replays")));
    }
  }

  /** These open dead letters are no longer on their queue. Give at most a few thousand. */
  public void left(List<Revision> revisions, String state) {
    if (!revisions.isEmpty()) {
      ledger.write(db -> move(db, revisions, OPEN, state));
    }
  }

  private void move(Handle db, List<Revision> revisions, String from, String to) {
    try (PreparedBatch batch =
        db.prepareBatch(
            "UPDATE letters SET state = ?, updated_at = ?"
                + " WHERE id = ? AND replays = ? AND state = ?")) {
      long now = ledger.clock().millis();
      revisions.forEach(revision -> batch.add(to, now, revision.id(), revision.replays(), from));
      batch.execute();
    }
  }

  private boolean put(
      Handle db, Row row, String state, @Nullable String blockedBy, String replaces) {
    int changed =
        db.execute(
            """
            INSERT INTO letters (id, state, replays, queue, source, message_id, place, key_hash,
              standing, outcome_unknown, feed, partner, bucket, reason, status, cause, dead_at,
              updated_at, blocked_by)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET state = excluded.state, replays = excluded.replays,
              queue = excluded.queue, key_hash = excluded.key_hash,
              message_id = COALESCE(NULLIF(excluded.message_id, ''), letters.message_id),
              standing = CASE WHEN letters.standing = 'latest'
                THEN excluded.standing ELSE letters.standing END,
              outcome_unknown = excluded.outcome_unknown, feed = excluded.feed,
              partner = excluded.partner, bucket = excluded.bucket, reason = excluded.reason,
              status = excluded.status, cause = excluded.cause, dead_at = excluded.dead_at,
              updated_at = excluded.updated_at, blocked_by = excluded.blocked_by
            WHERE\s"""
                + replaces,
            row.id(),
            state,
            row.replays(),
            row.queue(),
            Ledger.storable(row.source()),
            Ledger.storable(row.messageId()),
            Ledger.storable(row.place()),
            row.keyHash(),
            row.standing(),
            row.outcomeUnknown() ? 1 : 0,
            Ledger.storable(row.feed()),
            Ledger.storable(row.partner()),
            Ledger.storable(row.bucket()),
            Ledger.storable(row.reason()),
            row.status(),
            row.cause(),
            row.deadAt(),
            ledger.clock().millis(),
            blockedBy);
    if (changed == 0) {
      return false;
    }
    db.execute(
        "INSERT INTO letter_details (id, details) VALUES (?, ?)"
            + " ON CONFLICT (id) DO UPDATE SET details = excluded.details",
        row.id(),
        row.details());
    db.execute(
        "INSERT INTO letter_words (id, words) VALUES (?, ?)"
            + " ON CONFLICT (id) DO UPDATE SET words = excluded.words",
        row.id(),
        Ledger.storable(row.words()));
    return true;
  }

  @Override
  public boolean delivered(
      @Nullable Revision replay, String messageId, @Nullable String keyHash, String place) {
    return ledger.compute(
        db -> {
          if (replay != null) {
            db.execute(
                "UPDATE letters SET state = 'delivered', replays = ?, message_id = ?,"
                    + " updated_at = ? WHERE id = ? AND replays < ?",
                replay.replays(),
                Ledger.storable(messageId),
                ledger.clock().millis(),
                replay.id(),
                replay.replays());
          }
          if (keyHash == null) {
            return false;
          }
          // "|| ''" keeps SQLite off the indexes that start with state, which would read them all.
          String live = "key_hash = ? AND standing <> 'overtaken' AND state || '' IN " + MAY_RETURN;
          db.execute(
              "UPDATE letters SET standing = 'overtaken' WHERE " + live + " AND place < ?",
              keyHash,
              place);
          return db.select("SELECT 1 FROM letters WHERE " + live + " LIMIT 1", keyHash)
              .mapTo(Integer.class)
              .findFirst()
              .isPresent();
        });
  }

  @Override
  public List<String> keysAtRisk(String source) {
    return ledger.read(
        db ->
            db.select(
                    "SELECT DISTINCT key_hash FROM letters WHERE source = ? AND key_hash IS NOT"
                        + " NULL AND standing = 'latest' AND state IN "
                        + MAY_RETURN,
                    source)
                .mapTo(String.class)
                .list());
  }

  @Override
  public void distrust(String source) {
    ledger.write(db -> distrust(db, source));
  }

  private static void distrust(Handle db, String source) {
    db.execute(
        "UPDATE letters SET standing = 'unsure'"
            + " WHERE source = ? AND key_hash IS NOT NULL AND standing = 'latest'",
        source);
  }

  @Override
  public void adoptKeyScheme(String source, String scheme) {
    String stored = Ledger.storable(scheme);
    String before =
        ledger.read(
            db ->
                db.select("SELECT scheme FROM key_schemes WHERE source = ?", source)
                    .mapTo(String.class)
                    .findOne()
                    .orElse(null));
    if (!stored.equals(before)) {
      ledger.write(
          db -> {
            db.execute(
                "INSERT INTO key_schemes (source, scheme) VALUES (?, ?)"
                    + " ON CONFLICT (source) DO UPDATE SET scheme = excluded.scheme",
                source,
                stored);
            if (before != null && !scheme.equals(UNORDERED)) {
              distrust(db, source);
            }
          });
    }
  }

  @Override
  public @Nullable String firstAtRiskBefore(String keyHash, String place) {
    return ledger.read(
        db ->
            db.select(
                    "SELECT id FROM letters WHERE key_hash = ? AND place < ? AND "
                        + AT_RISK
                        + " ORDER BY place LIMIT 1",
                    keyHash,
                    Ledger.storable(place))
                .mapTo(String.class)
                .findOne()
                .orElse(null));
  }

  @Override
  public Set<String> recent(String source, int latest) {
    return ledger.read(
        db -> {
          String select = "SELECT message_id FROM letters WHERE source = ?";
          Set<String> ids = new HashSet<>();
          db.select(select + " AND state = 'pending'", source)
              .mapTo(String.class)
              .forEach(ids::add);
          db.select(
                  select + " AND message_id <> '' ORDER BY updated_at DESC LIMIT ?", source, latest)
              .mapTo(String.class)
              .forEach(ids::add);
          return ids;
        });
  }

  /** The open dead letters of a dead-letter queue, in a set that the caller may change. */
  public Set<Revision> openOn(String queue) {
    return ledger.read(
        db ->
            db.select("SELECT id, replays FROM letters WHERE state = 'open' AND queue = ?", queue)
                .map((row, context) -> new Revision(row.getString(1), row.getInt(2)))
                .collect(Collectors.toCollection(HashSet::new)));
  }

  /** Keeps the body that an edit is about to replace. */
  public void keepEdited(String id, String who, String body) {
    long now = ledger.clock().millis();
    ledger.write(
        db ->
            db.execute(
                "INSERT INTO letter_edits (id, at, who, body) VALUES (?, ?, ?, ?)",
                id,
                now,
                Ledger.storable(who),
                body));
  }

  /**
   * Forgets some of the dead letters that were closed before a time, and says whether there were
   * any. An edited dead letter stays, because its row is the only record of the original.
   */
  public boolean prune(long before) {
    List<String> ids =
        ledger.read(
            db ->
                db.select(
                        "SELECT id FROM letters WHERE state IN ('delivered', 'discarded',"
                            + " 'missing') AND updated_at < ?"
                            + " AND id NOT IN (SELECT id FROM letter_edits) LIMIT 500",
                        before)
                    .mapTo(String.class)
                    .list());
    if (ids.isEmpty()) {
      return false;
    }
    ledger.write(
        db -> {
          for (String id : ids) {
            if (db.execute("DELETE FROM letters WHERE id = ? AND updated_at < ?", id, before) > 0) {
              db.execute("DELETE FROM letter_details WHERE id = ?", id);
              db.execute("DELETE FROM letter_words WHERE id = ?", id);
            }
          }
        });
    return true;
  }
}
