package dev.triage.ledger;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/**
 * Where each dead letter stands. A message has a new <em>life</em> with each replay, and its row
 * describes the last life that ended. Changes name the life that they mean, so that a late one
 * cannot undo what happened since.
 */
public final class Letters {
  /** Decided, and perhaps not yet on the dead-letter queue. */
  public static final String PENDING = "pending";

  /** On the dead-letter queue. */
  public static final String OPEN = "open";

  /** Back on its source queue, and not yet settled. */
  public static final String REPLAYED = "replayed";

  /** Not found by the last pass. Another tool took it, or a replay was killed before saying so. */
  public static final String MISSING = "missing";

  public static final String DELIVERED = "delivered";
  public static final String DISCARDED = "discarded";

  /** A standing: nothing newer of its key has been delivered. */
  public static final String LATEST = "latest";

  /** A standing: something newer of its key has been delivered. */
  public static final String OVERTAKEN = "overtaken";

  /** A standing: there was a time when this ledger was not told of its key's deliveries. */
  public static final String UNSURE = "unsure";

  private static final String MAY_RETURN = "('pending', 'open', 'replayed', 'missing')";

  /** A letter as it is indexed. {@code queue} is the dead-letter queue. */
  public record Row(
      String id,
      int replays,
      String queue,
      String source,
      String messageId,
      String place,
      @Nullable String keyHash,
      String standing,
      boolean outcomeUnknown,
      String feed,
      String partner,
      String bucket,
      String reason,
      int status,
      String cause,
      long deadAt,
      String details,
      String words) {}

  /** One life of one message. */
  public record Life(String id, int replays) {}

  /**
   * How the last life ended, and the JMSMessageID that it had on its source queue.
   *
   * @param blockedBy the earlier letter of its key, if that is why it returned untried
   */
  public record Fate(
      String state,
      int replays,
      String messageId,
      String standing,
      String reason,
      @Nullable String blockedBy) {}

  private final Ledger ledger;

  public Letters(Ledger ledger) {
    this.ledger = ledger;
  }

  public @Nullable Fate fate(String id) {
    return ledger.read(
        db ->
            db.select("SELECT * FROM letters WHERE id = ?", id)
                .map((row, context) -> fateIn(row))
                .findOne()
                .orElse(null));
  }

  /** The fates of those that have a row. Give at most a few thousand ids. */
  public Map<String, Fate> fates(Collection<String> ids) {
    Map<String, Fate> fates = new HashMap<>();
    if (!ids.isEmpty()) {
      ledger
          .read(
              db ->
                  db.createQuery("SELECT * FROM letters WHERE id IN (<ids>)")
                      .bindList("ids", List.copyOf(ids))
                      .map((row, context) -> Map.entry(row.getString("id"), fateIn(row)))
                      .list())
          .forEach(entry -> fates.put(entry.getKey(), entry.getValue()));
    }
    return fates;
  }

  private static Fate fateIn(ResultSet row) throws SQLException {
    return new Fate(
        row.getString("state"),
        row.getInt("replays"),
        row.getString("message_id"),
        row.getString("standing"),
        row.getString("reason"),
        row.getString("blocked_by"));
  }

  /** Records the decision to dead-letter. False if this life, or a later one, has a row already. */
  public boolean begin(Row row, @Nullable String blockedBy) {
    return ledger.compute(
        db -> put(db, row, PENDING, blockedBy, "letters.replays < excluded.replays"));
  }

  /** The letter is on its queue. If it may be there twice, that is noted in the same commit. */
  public void finish(Life life, String queue, boolean perhapsTwice) {
    ledger.write(
        db -> {
          move(db, List.of(life), PENDING, OPEN);
          if (perhapsTwice) {
            LetterQueues.doubt(db, queue);
          }
        });
  }

  /** These letters were seen on their queue, whatever the index said of them. */
  public void found(List<Row> rows) {
    if (!rows.isEmpty()) {
      ledger.write(
          db ->
              rows.forEach(row -> put(db, row, OPEN, null, "letters.replays <= excluded.replays")));
    }
  }

  /** These open letters are no longer on their queue. Give at most a few thousand. */
  public void left(List<Life> lives, String state) {
    if (!lives.isEmpty()) {
      ledger.write(db -> move(db, lives, OPEN, state));
    }
  }

  private static void move(Handle db, List<Life> lives, String from, String to) {
    try (PreparedBatch batch =
        db.prepareBatch(
            "UPDATE letters SET state = ?, updated_at = ?"
                + " WHERE id = ? AND replays = ? AND state = ?")) {
      long now = System.currentTimeMillis();
      lives.forEach(life -> batch.add(to, now, life.id(), life.replays(), from));
      batch.execute();
    }
  }

  // A standing never improves: what was overtaken or unsure stays so through later lives.
  private static boolean put(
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
            System.currentTimeMillis(),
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

  /**
   * A message was delivered: it overtakes the older letters of its key, and if it is a replay, its
   * letter is closed. True if the key still has a letter that could be overtaken.
   */
  public boolean delivered(
      @Nullable Life replay, String messageId, @Nullable String keyHash, String place) {
    return ledger.compute(
        db -> {
          if (replay != null) {
            db.execute(
                "UPDATE letters SET state = 'delivered', replays = ?, message_id = ?,"
                    + " updated_at = ? WHERE id = ? AND replays < ?",
                replay.replays(),
                Ledger.storable(messageId),
                System.currentTimeMillis(),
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

  /** The keys, on a source queue, whose next delivery may overtake a letter. */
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

  /** Messages of this source queue may have been delivered without this ledger being told. */
  public void distrust(String source) {
    ledger.write(db -> distrust(db, source));
  }

  static void distrust(Handle db, String source) {
    db.execute(
        "UPDATE letters SET standing = 'unsure'"
            + " WHERE source = ? AND key_hash IS NOT NULL AND standing = 'latest'",
        source);
  }

  /** The JMSMessageIDs, on a source queue, of the pending letters and the latest others. */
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

  /** The open letters of a dead-letter queue, in a set that the caller may change. */
  public Set<Life> openOn(String queue) {
    return ledger.read(
        db ->
            db.select("SELECT id, replays FROM letters WHERE state = 'open' AND queue = ?", queue)
                .map((row, context) -> new Life(row.getString(1), row.getInt(2)))
                .collect(Collectors.toCollection(HashSet::new)));
  }

  /** Keeps the body that an edit is about to replace. */
  public void keepEdited(String id, String who, String body) {
    long now = System.currentTimeMillis();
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
   * Forgets some of the letters that were closed before a time, and says whether there were any. An
   * edited letter stays, because its row is the only record of the original.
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
