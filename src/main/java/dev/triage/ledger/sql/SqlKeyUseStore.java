package dev.triage.ledger.sql;

import dev.triage.ledger.CallStore;
import dev.triage.ledger.KeyUseStore;
import dev.triage.model.KeyUses.Use;
import dev.triage.model.KeyUses.Window;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jdbi.v3.core.statement.PreparedBatch;

final class SqlKeyUseStore implements KeyUseStore {
  private final Transactions ledger;
  private final String queue;

  SqlKeyUseStore(Transactions ledger, String queue) {
    this.ledger = ledger;
    this.queue = queue;
  }

  @Override
  public void save(Collection<Uses> messages) {
    long until = ledger.clock().millis() + CallStore.KEPT_UNSETTLED.toMillis();
    ledger.write(
        db -> {
          PreparedBatch batch =
              db.prepareBatch(
                  "INSERT INTO key_uses (letter_id, step, signature, partner, used_at, replays,"
                      + " queue, message_id, keep_until, route_key) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
                      + " ON CONFLICT (letter_id, step, signature) DO UPDATE"
                      + " SET partner = excluded.partner, used_at = excluded.used_at,"
                      + " replays = excluded.replays, message_id = excluded.message_id,"
                      + " keep_until = excluded.keep_until, route_key = excluded.route_key");
          for (Uses message : messages) {
            for (Use use : message.uses()) {
              batch
                  .bind(0, message.letterId())
                  .bind(1, use.step())
                  .bind(2, use.signature())
                  .bind(3, use.partner())
                  .bind(4, use.usedAt())
                  .bind(5, use.replays())
                  .bind(6, queue)
                  .bind(7, message.messageId())
                  .bind(8, until)
                  .bind(9, use.routeKey())
                  .add();
            }
          }
          if (batch.size() > 0) {
            batch.execute();
          }
        });
  }

  @Override
  public List<Use> of(String letterId) {
    return ledger.read(
        db ->
            db.select("SELECT * FROM key_uses WHERE letter_id = ?", letterId)
                .map(
                    (row, context) ->
                        new Use(
                            row.getString("step"),
                            row.getString("signature"),
                            row.getString("route_key"),
                            row.getString("partner"),
                            row.getObject("used_at") == null ? null : row.getLong("used_at"),
                            row.getInt("replays")))
                .list());
  }

  @Override
  public Set<String> unsettledMessages() {
    long soon = ledger.clock().millis() + CallStore.KEPT_ONCE_SETTLED.toMillis();
    return ledger.read(
        db ->
            db.select(
                    "SELECT DISTINCT message_id FROM key_uses WHERE keep_until > ? AND queue = ?",
                    soon,
                    queue)
                .mapTo(String.class)
                .set());
  }

  @Override
  public void save(Window window) {
    ledger.update(
        "INSERT INTO key_windows (id, queue, partner, open_since, open_until, steps)"
            + " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE"
            + " SET open_since = excluded.open_since, open_until = excluded.open_until",
        window.id(),
        queue,
        window.partner(),
        window.since(),
        window.until(),
        window.steps());
  }

  @Override
  public void removeWindow(String id) {
    ledger.update("DELETE FROM key_windows WHERE id = ?", id);
  }

  @Override
  public List<Window> windowsAfter(long time) {
    return ledger.read(
        db ->
            db.select("SELECT * FROM key_windows WHERE queue = ? AND open_until >= ?", queue, time)
                .map(
                    (row, context) ->
                        new Window(
                            row.getString("id"),
                            row.getString("partner"),
                            row.getLong("open_since"),
                            row.getLong("open_until"),
                            row.getString("steps")))
                .list());
  }
}
