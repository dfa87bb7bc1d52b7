package dev.triage.ledger.sql;

import dev.triage.ledger.CallStore;
import dev.triage.ledger.KeyUseStore;
import dev.triage.model.KeyUses.Use;
import dev.triage.model.KeyUses.Window;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

record SqlKeyUseStore(Transactions ledger, String queue) implements KeyUseStore {
  private static final String SAVE_USE =
      """
      INSERT INTO key_uses (letter_id, step, signature, partner, used_at, replays, queue,
        message_id, keep_until, route_key)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
      ON CONFLICT (letter_id, step, signature) DO UPDATE SET partner = excluded.partner,
        used_at = excluded.used_at, replays = excluded.replays, message_id = excluded.message_id,
        keep_until = excluded.keep_until, route_key = excluded.route_key""";

  @Override
  public void save(Collection<Uses> messages) {
    long until = ledger.now() + CallStore.KEPT_UNSETTLED.toMillis();
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Uses message : messages) {
      for (Use use : message.uses()) {
        rows.add(
            new @Nullable Object[] {
              message.letterId(),
              use.step(),
              use.signature(),
              use.partner(),
              use.usedAt(),
              use.replays(),
              queue,
              message.messageId(),
              until,
              use.routeKey()
            });
      }
    }
    ledger.writeOften(db -> db.updateAll(SAVE_USE, rows));
  }

  @Override
  public List<Use> of(String letterId) {
    return ledger.list(Use.class, "SELECT * FROM key_uses WHERE letter_id = ?", letterId);
  }

  @Override
  public void forEachUnsettledMessage(Consumer<String> action) {
    long soon = ledger.now() + CallStore.KEPT_ONCE_SETTLED.toMillis();
    String sql = "SELECT DISTINCT message_id FROM key_uses WHERE keep_until > ? AND queue = ?";
    ledger.forEach(action, sql, soon, queue);
  }

  @Override
  public void save(Window window) {
    String sql =
        "INSERT INTO key_windows (id, queue, partner, open_since, open_until, steps)"
            + " VALUES (:id, :queue, :partner, :since, :until, :steps) ON CONFLICT (id) DO UPDATE"
            + " SET open_since = excluded.open_since, open_until = excluded.open_until";
    ledger.write(db -> db.createUpdate(sql).bindMethods(window).bind("queue", queue).execute());
  }

  @Override
  public void removeWindow(String id) {
    ledger.update("DELETE FROM key_windows WHERE id = ?", id);
  }

  @Override
  public List<Window> windowsAfter(long time) {
    String sql =
        "SELECT id, partner, open_since AS since, open_until AS until, steps FROM key_windows"
            + " WHERE queue = ? AND open_until >= ?";
    return ledger.list(Window.class, sql, queue, time);
  }
}
