package dev.triage.ledger;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/** The record of calls that must not be made twice. Whoever holds a key's row may make its call. */
public final class CallStore {
  /**
   * One call.
   *
   * @param letterId the id of the message that made it
   * @param signature tells its step from another that an edit has given the same id
   * @param target a hash of what it writes to; empty if that is not known
   * @param fingerprint tells a copy of that message from another one with the same key
   * @param replays how often that message had been replayed
   * @param claim tells this attempt from any other
   * @param reply null until the call is known to have succeeded, and {@link #LARGE} if it is to be
   *     fetched by itself
   */
  public record Row(
      String key,
      String letterId,
      String step,
      String signature,
      String target,
      String fingerprint,
      int replays,
      String claim,
      @Nullable String reply) {}

  /**
   * A message can wait on its queue for long, and a kill can keep its settling from being noted.
   */
  static final Duration KEPT_UNSETTLED = Duration.ofDays(90);

  static final Duration KEPT_ONCE_SETTLED = Duration.ofDays(1);
  private static final int PRUNED_AT_ONCE = 2_000;

  /** Stands for a reply of over {@link #LARGE_FROM} characters. */
  public static final String LARGE = "";

  private static final int LARGE_FROM = 1_000_000;
  private static final String COLUMNS =
      "call_key, letter_id, step, signature, target, fingerprint, replays, claim";
  private static final String EXPIRED =
      "c.keep_until < :now AND NOT EXISTS (SELECT 1 FROM letters WHERE letters.id = c.letter_id"
          + " AND letters.state NOT IN ('delivered', 'discarded'))";

  private final Ledger ledger;

  public CallStore(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Writes the row unless its key has one. Returns the row that stands. */
  public Row claim(Row row) {
    long until = System.currentTimeMillis() + KEPT_UNSETTLED.toMillis();
    int added =
        ledger.update(
            "INSERT INTO calls (call_key, letter_id, step, signature, target, fingerprint, replays,"
                + " claim, keep_until) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            row.key(),
            row.letterId(),
            row.step(),
            row.signature(),
            row.target(),
            row.fingerprint(),
            row.replays(),
            row.claim(),
            until);
    // The row that was in the way may have been released since.
    return added == 1 ? row : relyOn(row).orElseGet(() -> claim(row));
  }

  /**
   * The row that stands under this one's key. If it is another message's, it now stays for as long
   * as a row of this message would.
   */
  public Optional<Row> relyOn(Row mine) {
    Optional<Row> standing = find(mine.key());
    return standing.filter(row -> row.letterId().equals(mine.letterId()) || addReference(mine));
  }

  /** False if the row has gone meanwhile. */
  private boolean addReference(Row mine) {
    long now = System.currentTimeMillis();
    long atLeast = now + KEPT_ONCE_SETTLED.toMillis();
    return ledger.compute(
        db -> {
          db.execute(
              "INSERT INTO call_references (call_key, letter_id, fingerprint, keep_until)"
                  + " VALUES (?, ?, ?, ?) ON CONFLICT (call_key, letter_id) DO UPDATE"
                  + " SET fingerprint = excluded.fingerprint, keep_until = excluded.keep_until",
              mine.key(),
              mine.letterId(),
              mine.fingerprint(),
              now + KEPT_UNSETTLED.toMillis());
          // Another instance's pruning may be under way. It misses the reference, but not this.
          return db.execute(
                  "UPDATE calls SET keep_until = CASE WHEN keep_until < ? THEN ?"
                      + " ELSE keep_until END WHERE call_key = ?",
                  atLeast,
                  atLeast,
                  mine.key())
              > 0;
        });
  }

  public Optional<Row> find(String key) {
    return ledger.read(
        db ->
            db.select(
                    "SELECT "
                        + COLUMNS
                        + ", CASE WHEN length(reply) > ? THEN '' ELSE reply END AS reply"
                        + " FROM calls WHERE call_key = ?",
                    LARGE_FROM,
                    key)
                .map(CallStore::read)
                .findOne());
  }

  /** A row's reply, however large. */
  public String replyOf(Row row) {
    return ledger.read(
        db ->
            db.select("SELECT reply FROM calls WHERE call_key = ?", row.key())
                .mapTo(String.class)
                .one());
  }

  /** Puts a stand-in in the place of these messages' large replies. */
  public void dropLargeReplies(Collection<String> letterIds, String standIn) {
    for (String id : letterIds) {
      ledger.update(
          "UPDATE calls SET reply = ? WHERE letter_id = ? AND length(reply) > ?",
          standIn,
          id,
          LARGE_FROM);
    }
  }

  private static Row read(ResultSet row, StatementContext context) throws SQLException {
    return new Row(
        row.getString("call_key"),
        row.getString("letter_id"),
        row.getString("step"),
        row.getString("signature"),
        row.getString("target"),
        row.getString("fingerprint"),
        row.getInt("replays"),
        row.getString("claim"),
        row.getString("reply"));
  }

  public void finish(Row row, String reply) {
    ledger.update(
        "UPDATE calls SET reply = ? WHERE call_key = ? AND claim = ?",
        reply,
        row.key(),
        row.claim());
  }

  /** Frees the key of a call that the partner did not act on. */
  public void release(Row row) {
    ledger.update("DELETE FROM calls WHERE call_key = ? AND claim = ?", row.key(), row.claim());
  }

  /** A message's rows and those that it has reused as a copy, without their replies. */
  public List<Row> of(String letterId) {
    return ledger.read(
        db ->
            db.select(
                    "SELECT "
                        + COLUMNS
                        + ", NULL AS reply FROM calls WHERE call_key IN ("
                        + "SELECT call_key FROM calls WHERE letter_id = ? UNION"
                        + " SELECT call_key FROM call_references JOIN calls"
                        + " USING (call_key, fingerprint) WHERE call_references.letter_id = ?)",
                    letterId,
                    letterId)
                .map(CallStore::read)
                .list());
  }

  /** How many of a message's calls are known to have succeeded. */
  public long countFinished(String letterId) {
    return ledger.read(
        db ->
            db.select(
                    "SELECT COUNT(*) FROM calls WHERE letter_id = ? AND reply IS NOT NULL",
                    letterId)
                .mapTo(Long.class)
                .one());
  }

  /** These messages have left their queue, so their rows have only a day to stay. */
  public void settled(Collection<String> letterIds) {
    long until = System.currentTimeMillis() + KEPT_ONCE_SETTLED.toMillis();
    ledger.write(
        db -> {
          for (String table : List.of("calls", "call_references", "key_uses")) {
            PreparedBatch batch =
                db.prepareBatch("UPDATE " + table + " SET keep_until = ? WHERE letter_id = ?");
            letterIds.forEach(id -> batch.add(until, id));
            batch.execute();
          }
        });
  }

  /** Drops the rows whose time is up, but for those that a dead letter or a reference needs. */
  public void prune(long now) {
    deleteInBatches(
        "DELETE FROM key_uses WHERE (letter_id, step, signature) IN ("
            + "SELECT letter_id, step, signature FROM key_uses c WHERE "
            + EXPIRED
            + " LIMIT :limit)",
        now);
    deleteInBatches(
        "DELETE FROM key_windows WHERE id IN ("
            + "SELECT id FROM key_windows WHERE open_until < :now LIMIT :limit)",
        now - KEPT_UNSETTLED.toMillis());
    deleteInBatches(
        "DELETE FROM call_references WHERE (call_key, letter_id) IN ("
            + "SELECT call_key, letter_id FROM call_references c WHERE "
            + EXPIRED
            + " LIMIT :limit)",
        now);
    deleteInBatches(
        "DELETE FROM calls WHERE keep_until < :now AND call_key IN ("
            + "SELECT call_key FROM calls c WHERE "
            + EXPIRED
            + " AND NOT EXISTS (SELECT 1 FROM call_references r WHERE r.call_key = c.call_key)"
            + " LIMIT :limit)",
        now);
  }

  private void deleteInBatches(String sql, long now) {
    int dropped;
    do {
      dropped =
          ledger.housekeep(
              db -> db.createUpdate(sql).bind("now", now).bind("limit", PRUNED_AT_ONCE).execute());
    } while (dropped == PRUNED_AT_ONCE);
  }
}
