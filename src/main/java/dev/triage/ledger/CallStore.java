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

/** The record of calls that are not safe to repeat. Whoever holds a key's row may make its call. */
public final class CallStore {
  /**
   * One call.
   *
   * @param letterId the id of the message that made it
   * @param fingerprint tells a copy of that message from another one with the same key
   * @param replays how often that message had been replayed
   * @param claim tells this attempt from any other
   * @param reply null until the call is known to have succeeded
   */
  public record Row(
      String key,
      String letterId,
      String step,
      String fingerprint,
      int replays,
      String claim,
      @Nullable String reply) {}

  /**
   * A message can wait on its queue for long, and a kill can keep its settling from being noted.
   */
  private static final Duration KEPT_UNSETTLED = Duration.ofDays(90);

  private static final Duration KEPT_ONCE_SETTLED = Duration.ofDays(1);
  private static final int PRUNED_AT_ONCE = 2_000;

  private final Ledger ledger;

  public CallStore(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Writes the row unless its key has one. Returns the row that stands. */
  public Row claim(Row row) {
    long until = System.currentTimeMillis() + KEPT_UNSETTLED.toMillis();
    int added =
        ledger.update(
            "INSERT INTO calls (call_key, letter_id, step, fingerprint, replays, claim, keep_until)"
                + " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            row.key(),
            row.letterId(),
            row.step(),
            row.fingerprint(),
            row.replays(),
            row.claim(),
            until);
    // The row that was in the way may have been released since.
    return added == 1 ? row : find(row.key()).orElseGet(() -> claim(row));
  }

  public Optional<Row> find(String key) {
    return ledger.read(
        db ->
            db.select("SELECT * FROM calls WHERE call_key = ?", key)
                .map(CallStore::read)
                .findOne());
  }

  private static Row read(ResultSet row, StatementContext context) throws SQLException {
    return new Row(
        row.getString("call_key"),
        row.getString("letter_id"),
        row.getString("step"),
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

  /** A message's rows, without their replies. */
  public List<Row> of(String letterId) {
    return ledger.read(
        db ->
            db.select(
                    "SELECT call_key, letter_id, step, fingerprint, replays, claim, NULL AS reply"
                        + " FROM calls WHERE letter_id = ?",
                    letterId)
                .map(CallStore::read)
                .list());
  }

  /** These messages have left their queue, so their rows have only a day to stay. */
  public void settled(Collection<String> letterIds) {
    long until = System.currentTimeMillis() + KEPT_ONCE_SETTLED.toMillis();
    ledger.write(
        db -> {
          PreparedBatch batch =
              db.prepareBatch("UPDATE calls SET keep_until = ? WHERE letter_id = ?");
          letterIds.forEach(id -> batch.add(until, id));
          batch.execute();
        });
  }

  /** Drops the rows whose time is up, but for those of dead letters. */
  public void prune(long now) {
    int dropped;
    do {
      dropped =
          ledger.compute(
              db ->
                  db.execute(
                      "DELETE FROM calls WHERE call_key IN (SELECT call_key FROM calls"
                          + " WHERE keep_until < ? AND NOT EXISTS (SELECT 1 FROM letters"
                          + " WHERE letters.id = calls.letter_id"
                          + " AND letters.state NOT IN ('delivered', 'discarded')) LIMIT ?)",
                      now,
                      PRUNED_AT_ONCE));
    } while (dropped == PRUNED_AT_ONCE);
  }
}
