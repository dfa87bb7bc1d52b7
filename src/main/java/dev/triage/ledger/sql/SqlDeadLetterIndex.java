package dev.triage.ledger.sql;

import dev.triage.ledger.DeadLetterIndex;
import dev.triage.util.Json;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The index in SQL, with the changes that only a queue scan makes. */
public record SqlDeadLetterIndex(Transactions ledger) implements DeadLetterIndex {
  private static final String MAY_RETURN = "('pending', 'open', 'replayed', 'missing')";

  private static final String OUTCOMES = "SELECT * FROM letters WHERE ";

  private static final String IN_ORDER =
      "standing <> 'overtaken' AND NOT EXISTS (SELECT 1"
          + " FROM key_schemes s WHERE s.source = letters.source AND s.scheme = '')";

  // "|| ''" keeps SQLite off the indexes that start with state.
  private static final String DEAD = "state || '' IN ('pending', 'open')";

  static final String AT_RISK = DEAD + " AND " + IN_ORDER;

  @Override
  public @Nullable Outcome outcome(String id) {
    return ledger.find(Outcome.class, OUTCOMES + "id = ?", id).orElse(null);
  }

  /** Of those that have a row. */
  public Map<String, Outcome> outcomes(List<String> ids) {
    Map<String, Outcome> outcomes = new HashMap<>();
    for (List<String> some : Transactions.chunks(ids)) {
      String sql = OUTCOMES + Transactions.in("id", some.size());
      ledger.list(Outcome.class, sql, some.toArray()).forEach(one -> outcomes.put(one.id(), one));
    }
    return outcomes;
  }

  @Override
  public @Nullable Stored stored(String id) {
    return new DeadLetterSearch(ledger).some(List.of(id)).get(id);
  }

  @Override
  public boolean begin(Row row, @Nullable String blockedBy) {
    return ledger.computeOften(
        db -> put(db, row, State.PENDING, blockedBy, "letters.replays < excluded.replays"));
  }

  @Override
  public void finish(Revision revision, String queue, boolean perhapsTwice) {
    ledger.writeOften(
        shared -> {
          move(shared, List.of(revision), State.PENDING, State.OPEN);
          if (perhapsTwice) {
            DeadLetterQueues.doubt(shared.db, queue);
          }
        });
  }

  /** These dead letters were seen on their queue, whatever the index said of them. */
  public void found(List<Row> rows) {
    if (!rows.isEmpty()) {
      ledger.writeOften(
          db ->
              rows.forEach(
                  row -> put(db, row, State.OPEN, null, "letters.replays <= excluded.replays")));
    }
  }

  /** This dead letter was replayed, and this ledger has not heard of it. */
  public void foundReplayed(Row row) {
    ledger.writeOften(
        db -> put(db, row, State.REPLAYED, null, "letters.replays < excluded.replays"));
  }

  /** These open dead letters are no longer on their queue. */
  public void left(List<Revision> revisions, State state) {
    Transactions.chunks(revisions)
        .forEach(some -> ledger.writeOften(db -> move(db, some, State.OPEN, state)));
  }

  private void move(Transaction shared, List<Revision> revisions, State from, State to) {
    String sql =
        "UPDATE letters SET state = ?, updated_at = ?"
            + (to == State.DISCARDED ? ", holds = NULL" : "")
            + " WHERE id = ? AND replays = ? AND state = ?";
    long now = ledger.now();
    for (Revision one : revisions) {
      shared.update(sql, to.toString(), now, one.id(), one.replays(), from.toString());
    }
    if (to == State.DISCARDED) {
      shortenWords(shared, revisions.stream().map(Revision::id).toList());
    }
  }

  /**
   * A closed dead letter is kept for weeks, and only found by the names that its words start with.
   */
  private static void shortenWords(Transaction shared, List<String> ids) {
    shared.update(
        "UPDATE letter_words SET words = substr(words, 1, 8192) WHERE length(words) > 8192 AND "
            + Transactions.in("id", ids.size()),
        ids.toArray());
  }

  /** Some of the rows that an earlier release wrote, which {@link #upgrade} completes. */
  public List<Stored> outdated() {
    List<String> ids =
        ledger.list(String.class, "SELECT id FROM letters WHERE format = 0 LIMIT 500");
    return List.copyOf(new DeadLetterSearch(ledger).some(ids).values());
  }

  /** Takes the cause and the terms from these rows. The words stay as they are. */
  public void upgrade(List<Row> rows) {
    String sql =
        "UPDATE letters SET cause = ?, order_key = ?, correlation_id = ?, partial = ?, format = 1"
            + " WHERE id = ? AND format = 0";
    ledger.write(
        db -> {
          for (Row row : rows) {
            Terms terms = row.terms();
            db.execute(
                sql,
                row.cause(),
                terms.key(),
                terms.correlationId(),
                terms.partial() ? 1 : 0,
                row.id());
          }
        });
  }

  private boolean put(
      Transaction db, Row row, State state, @Nullable String blockedBy, String replaces) {
    String upsert =
        """
            INSERT INTO letters (id, state, replays, queue, source, message_id, place, key_hash,
              standing, outcome_unknown, feed, partner, bucket, reason, status, cause, dead_at,
              updated_at, blocked_by, holds, order_key, correlation_id, tenant, partial, format)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1)
            ON CONFLICT (id) DO UPDATE SET state = excluded.state, replays = excluded.replays,
              queue = excluded.queue, key_hash = excluded.key_hash,
              message_id = COALESCE(NULLIF(excluded.message_id, ''), letters.message_id),
              standing = CASE WHEN letters.standing = 'latest'
                THEN excluded.standing ELSE letters.standing END,
              outcome_unknown = excluded.outcome_unknown, feed = excluded.feed,
              partner = excluded.partner, bucket = excluded.bucket, reason = excluded.reason,
              status = excluded.status, cause = excluded.cause, dead_at = excluded.dead_at,
              updated_at = excluded.updated_at,
              blocked_by = CASE WHEN letters.replays < excluded.replays
                THEN excluded.blocked_by ELSE letters.blocked_by END,
              order_key = excluded.order_key, correlation_id = excluded.correlation_id,
              tenant = excluded.tenant, partial = excluded.partial, format = excluded.format,
              holds = CASE WHEN letters.replays < excluded.replays
                THEN excluded.holds ELSE letters.holds END
            WHERE\s""";
    Terms terms = row.terms();
    int changed =
        db.update(
            upsert + replaces,
            row.id(),
            state.toString(),
            row.replays(),
            row.queue(),
            row.source(),
            row.messageId(),
            row.place(),
            row.keyHash(),
            row.standing().toString(),
            row.outcomeUnknown() ? 1 : 0,
            row.feed(),
            row.partner(),
            row.bucket(),
            row.reason(),
            row.status(),
            row.cause(),
            row.deadAt(),
            ledger.now(),
            blockedBy,
            row.holds() == null ? null : Json.write(row.holds()),
            terms.key(),
            terms.correlationId(),
            terms.tenant(),
            terms.partial() ? 1 : 0);
    if (changed == 0) {
      return false;
    }
    db.update(
        "INSERT INTO letter_details (id, details) VALUES (?, ?)"
            + " ON CONFLICT (id) DO UPDATE SET details = excluded.details",
        row.id(),
        row.details());
    db.update(
        "INSERT INTO letter_words (id, words) VALUES (?, ?)"
            + " ON CONFLICT (id) DO UPDATE SET words = excluded.words",
        row.id(),
        terms.words());
    return true;
  }

  @Override
  public boolean delivered(
      @Nullable Revision replay, String messageId, @Nullable String keyHash, String place) {
    return ledger.computeOften(
        shared -> {
          if (replay != null) {
            int closed =
                shared.update(
                    "UPDATE letters SET state = 'delivered', replays = ?, message_id = ?,"
                        + " holds = NULL, updated_at = ? WHERE id = ? AND replays < ?",
                    replay.replays(),
                    messageId,
                    ledger.now(),
                    replay.id(),
                    replay.replays());
            if (closed > 0) {
              shortenWords(shared, List.of(replay.id()));
            }
          }
          if (keyHash == null) {
            return false;
          }
          // "|| ''" keeps SQLite off the indexes that start with state, which would read them all.
          String live = "key_hash = ? AND standing <> 'overtaken' AND state || '' IN " + MAY_RETURN;
          shared.update(
              "UPDATE letters SET standing = 'overtaken', holds = NULL WHERE "
                  + live
                  + " AND place < ?",
              keyHash,
              place);
          return shared
              .db
              .select("SELECT 1 FROM letters WHERE " + live + " LIMIT 1", keyHash)
              .mapTo(Integer.class)
              .findFirst()
              .isPresent();
        });
  }

  @Override
  public List<String> keysAtRisk(String source) {
    String sql =
        "SELECT DISTINCT key_hash FROM letters WHERE source = ? AND key_hash IS NOT NULL"
            + " AND standing = 'latest' AND state IN ";
    return ledger.list(String.class, sql + MAY_RETURN, source);
  }

  @Override
  public void distrust(String source) {
    ledger.write(db -> distrust(db, source));
  }

  @Override
  public void distrust(String keyHash, String place, long deadBefore) {
    String sql =
        "UPDATE letters SET standing = 'unsure' WHERE key_hash = ? AND place < ? AND dead_at < ?"
            + " AND standing = 'latest' AND holds IS NULL";
    ledger.update(sql, keyHash, place, deadBefore);
  }

  private static void distrust(Handle db, String source) {
    db.execute(
        "UPDATE letters SET standing = 'unsure'"
            + " WHERE source = ? AND key_hash IS NOT NULL AND standing = 'latest'",
        source);
  }

  @Override
  public void adoptKeyScheme(String source, String scheme) {
    Optional<String> before =
        ledger.find(String.class, "SELECT scheme FROM key_schemes WHERE source = ?", source);
    if (!before.equals(Optional.of(Transactions.storable(scheme)))) {
      ledger.write(
          db -> {
            db.execute(
                "INSERT INTO key_schemes (source, scheme) VALUES (?, ?)"
                    + " ON CONFLICT (source) DO UPDATE SET scheme = excluded.scheme",
                source,
                scheme);
            if (before.isPresent() && !scheme.equals(UNORDERED)) {
              distrust(db, source);
            }
          });
    }
  }

  @Override
  public @Nullable String firstAtRiskBefore(String keyHash, String place) {
    String replayedBehind =
        "state || '' = 'replayed' AND updated_at > (SELECT MAX(updated_at) FROM letters own"
            + " WHERE own.key_hash = ? AND own.place = ? AND own.state || '' = 'replayed')";
    String sql =
        "SELECT id FROM letters WHERE key_hash = ? AND place < ? AND (%s OR (%s)) AND %s ORDER BY place LIMIT 1"
            .formatted(DEAD, replayedBehind, IN_ORDER);
    return ledger.find(String.class, sql, keyHash, place, keyHash, place).orElse(null);
  }

  @Override
  public List<Hold> holds(String source) {
    return holdsWhere("source = ?", source);
  }

  @Override
  public @Nullable Hold hold(String id) {
    return holdsWhere("id = ?", id).stream().findAny().orElse(null);
  }

  private List<Hold> holdsWhere(String condition, String value) {
    String sql = "SELECT id, holds AS line, place, state FROM letters WHERE holds IS NOT NULL AND ";
    return ledger.list(Hold.class, sql + condition, value).stream()
        .map(it -> new Hold(it.id(), Json.read(it.line(), String.class), it.place(), it.state()))
        .toList();
  }

  @Override
  public HoldsVersion holdsVersion(String source) {
    String sql =
        "SELECT COUNT(*) AS count, COALESCE(MAX(updated_at), 0) AS latest_change FROM letters"
            + " WHERE source = ? AND holds IS NOT NULL";
    return ledger.find(HoldsVersion.class, sql, source).orElseThrow();
  }

  @Override
  public void endHolds(List<String> ids) {
    for (List<String> some : Transactions.chunks(ids)) {
      String sql = "UPDATE letters SET holds = NULL WHERE " + Transactions.in("id", some.size());
      ledger.update(sql, some.toArray());
    }
  }

  @Override
  public Set<String> recent(String source, int latest) {
    String select = "SELECT message_id FROM letters WHERE source = ?";
    String newest = select + " AND message_id <> '' ORDER BY updated_at DESC LIMIT ?";
    Set<String> ids =
        new HashSet<>(ledger.list(String.class, select + " AND state = 'pending'", source));
    ids.addAll(ledger.list(String.class, newest, source, latest));
    return ids;
  }

  /** The open dead letters of a dead-letter queue. */
  public List<Revision> openOn(String queue) {
    String sql = "SELECT id, replays FROM letters WHERE state = 'open' AND queue = ?";
    return ledger.list(Revision.class, sql, queue);
  }

  public boolean hasMoreOpenThan(int count, String queue) {
    String sql = "SELECT 1 FROM letters WHERE state = 'open' AND queue = ? LIMIT 1 OFFSET ?";
    return ledger.find(Integer.class, sql, queue, count).isPresent();
  }

  /** Keeps the body that an edit is about to replace. */
  public void keepEdited(String id, String who, String body) {
    String sql = "INSERT INTO letter_edits (id, at, who, body) VALUES (?, ?, ?, ?)";
    ledger.update(sql, id, ledger.now(), who, body);
  }

  /** The latest edit of this dead letter has taken effect, with this body. */
  public void finishEdit(String id, String replacement) {
    String sql =
        "UPDATE letter_edits SET replacement = ? WHERE id = ?"
            + " AND at = (SELECT MAX(at) FROM letter_edits WHERE id = ?)";
    ledger.update(sql, replacement, id, id);
  }

  /**
   * Forgets some of the dead letters that were closed before a time, and says whether there were
   * any. An edited dead letter stays, because its row is the only record of the original.
   */
  public boolean prune(long before) {
    String closed =
        "SELECT id FROM letters WHERE state IN ('delivered', 'discarded', 'missing')"
            + " AND updated_at < ? AND holds IS NULL"
            + " AND id NOT IN (SELECT id FROM letter_edits) LIMIT 500";
    List<String> ids = ledger.list(String.class, closed, before);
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
