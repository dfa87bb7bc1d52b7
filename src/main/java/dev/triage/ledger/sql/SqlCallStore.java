package dev.triage.ledger.sql;

import dev.triage.ledger.CallStore;
import dev.triage.model.CallRecord;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jdbi.v3.core.statement.PreparedBatch;

record SqlCallStore(Transactions ledger) implements CallStore {
  private static final int PRUNED_AT_ONCE = 2_000;
  private static final String SELECT =
      "SELECT call_key AS key, letter_id, step, signature, target, fingerprint, replays, claim, ";
  private static final String EXPIRED =
      "c.keep_until < :now AND NOT EXISTS (SELECT 1 FROM letters WHERE letters.id = c.letter_id"
          + " AND letters.state NOT IN ('delivered', 'discarded'))";

  @Override
  public CallRecord claim(CallRecord row) {
    long until = ledger.now() + KEPT_UNSETTLED.toMillis();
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

  @Override
  public Optional<CallRecord> relyOn(CallRecord mine) {
    Optional<CallRecord> standing = find(mine.key());
    return standing.filter(row -> row.letterId().equals(mine.letterId()) || addReference(mine));
  }

  /** False if the row has gone meanwhile. */
  private boolean addReference(CallRecord mine) {
    long until = ledger.now() + KEPT_UNSETTLED.toMillis();
    long atLeast = ledger.now() + KEPT_ONCE_SETTLED.toMillis();
    String reference =
        "INSERT INTO call_references (call_key, letter_id, fingerprint, keep_until)"
            + " VALUES (:key, :letterId, :fingerprint, :until) ON CONFLICT (call_key, letter_id)"
            + " DO UPDATE SET fingerprint = excluded.fingerprint, keep_until = excluded.keep_until";
    // Another instance's pruning may be under way. It misses the reference, but not this.
    String extend =
        "UPDATE calls SET keep_until = CASE WHEN keep_until < ? THEN ? ELSE keep_until END"
            + " WHERE call_key = ?";
    return ledger.compute(
        db -> {
          db.createUpdate(reference).bindMethods(mine).bind("until", until).execute();
          return db.execute(extend, atLeast, atLeast, mine.key()) > 0;
        });
  }

  @Override
  public Optional<CallRecord> find(String key) {
    String reply = "CASE WHEN length(reply) > ? THEN '' ELSE reply END AS reply";
    return ledger.find(
        CallRecord.class, SELECT + reply + " FROM calls WHERE call_key = ?", LARGE_FROM, key);
  }

  @Override
  public String replyOf(CallRecord row) {
    String sql = "SELECT reply FROM calls WHERE call_key = ?";
    return ledger.read(db -> db.select(sql, row.key()).mapTo(String.class).one());
  }

  @Override
  public void dropLargeReplies(Collection<String> letterIds, String placeholder) {
    String sql = "UPDATE calls SET reply = ? WHERE letter_id = ? AND length(reply) > ?";
    letterIds.forEach(id -> ledger.update(sql, placeholder, id, LARGE_FROM));
  }

  @Override
  public void finish(CallRecord row, String reply) {
    String sql = "UPDATE calls SET reply = ? WHERE call_key = ? AND claim = ?";
    ledger.update(sql, reply, row.key(), row.claim());
  }

  @Override
  public void release(CallRecord row) {
    ledger.update("DELETE FROM calls WHERE call_key = ? AND claim = ?", row.key(), row.claim());
  }

  @Override
  public List<CallRecord> of(String letterId) {
    String keys =
        "SELECT call_key FROM calls WHERE letter_id = ? UNION"
            + " SELECT call_key FROM call_references JOIN calls"
            + " USING (call_key, fingerprint) WHERE call_references.letter_id = ?";
    String sql = SELECT + "NULL AS reply FROM calls WHERE call_key IN (" + keys + ")";
    return ledger.list(CallRecord.class, sql, letterId, letterId);
  }

  @Override
  public long countFinished(String letterId) {
    String sql = "SELECT COUNT(*) FROM calls WHERE letter_id = ? AND reply IS NOT NULL";
    return ledger.find(Long.class, sql, letterId).orElseThrow();
  }

  @Override
  public void settled(Collection<String> letterIds) {
    long until = ledger.now() + KEPT_ONCE_SETTLED.toMillis();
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

  @Override
  public List<String> messagesWithCalls(String queue, int limit) {
    long soon = ledger.now() + KEPT_ONCE_SETTLED.toMillis();
    String sql =
        """
        SELECT letter_id FROM calls WHERE keep_until > ?
        UNION SELECT letter_id FROM call_references WHERE keep_until > ?
        UNION SELECT letter_id FROM key_uses WHERE keep_until > ? AND used_at IS NOT NULL AND queue = ?
        UNION SELECT letter_id FROM inherited_calls WHERE queue = ?
        UNION SELECT id FROM letters WHERE source = ? AND (
          EXISTS (SELECT 1 FROM calls WHERE letter_id = letters.id)
          OR EXISTS (SELECT 1 FROM call_references WHERE letter_id = letters.id)
          OR EXISTS (SELECT 1 FROM key_uses WHERE letter_id = letters.id AND used_at IS NOT NULL
            AND queue = letters.source))
        LIMIT ?""";
    return ledger.list(String.class, sql, soon, soon, soon, queue, queue, queue, limit);
  }

  @Override
  public void inherit(String queue, List<String> letterIds) {
    long until = ledger.now() + KEPT_UNSETTLED.toMillis();
    String sql =
        "INSERT INTO inherited_calls (queue, letter_id, keep_until) VALUES (?, ?, ?)"
            + " ON CONFLICT (queue, letter_id) DO UPDATE SET keep_until = excluded.keep_until";
    for (List<String> chunk : Transactions.chunks(letterIds)) {
      ledger.write(
          db -> {
            PreparedBatch batch = db.prepareBatch(sql);
            chunk.forEach(id -> batch.add(queue, id, until));
            batch.execute();
          });
    }
  }

  @Override
  public void forEachInherited(String queue, Consumer<String> action) {
    ledger.forEach(action, "SELECT letter_id FROM inherited_calls WHERE queue = ?", queue);
  }

  @Override
  public void prune(long now) {
    deleteInBatches(
        "DELETE FROM inherited_calls WHERE (queue, letter_id) IN ("
            + "SELECT queue, letter_id FROM inherited_calls WHERE keep_until < :now LIMIT :limit)",
        now);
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
