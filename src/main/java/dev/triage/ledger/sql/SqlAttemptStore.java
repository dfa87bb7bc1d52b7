package dev.triage.ledger.sql;

import dev.triage.ledger.AttemptStore;
import java.util.Collection;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jdbi.v3.core.statement.PreparedBatch;

record SqlAttemptStore(Transactions ledger) implements AttemptStore {
  public record Attempt(String step, String progress) {}

  @Override
  public void save(String queue, String messageId, String step, String progress) {
    ledger.update(
        "INSERT INTO attempts (queue, message_id, step, progress, updated_at)"
            + " VALUES (?, ?, ?, ?, ?) ON CONFLICT (queue, message_id, step)"
            + " DO UPDATE SET progress = excluded.progress, updated_at = excluded.updated_at",
        queue,
        messageId,
        step,
        progress,
        ledger.now());
  }

  @Override
  public Map<String, String> of(String queue, String messageId) {
    String sql = "SELECT step, progress FROM attempts WHERE queue = ? AND message_id = ?";
    return ledger.list(Attempt.class, sql, queue, messageId).stream()
        .collect(Collectors.toMap(Attempt::step, Attempt::progress));
  }

  @Override
  public void forEachMessageOn(String queue, Consumer<String> action) {
    String sql = "SELECT DISTINCT message_id FROM attempts WHERE queue = ?";
    ledger.forEach(action, sql, queue);
  }

  @Override
  public void forget(String queue, Collection<String> messageIds) {
    ledger.write(
        db -> {
          PreparedBatch batch =
              db.prepareBatch("DELETE FROM attempts WHERE queue = ? AND message_id = ?");
          messageIds.forEach(id -> batch.add(queue, id));
          batch.execute();
        });
  }

  @Override
  public void prune(long untouchedSince) {
    ledger.housekeep(db -> db.execute("DELETE FROM attempts WHERE updated_at < ?", untouchedSince));
  }
}
