package dev.triage.ledger.sql;

import dev.triage.ledger.AttemptStore;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdbi.v3.core.statement.PreparedBatch;

final class SqlAttemptStore implements AttemptStore {
  private final Transactions ledger;

  SqlAttemptStore(Transactions ledger) {
    this.ledger = ledger;
  }

  @Override
  public void save(String queue, String messageId, String step, String progress) {
    long now = ledger.clock().millis();
    ledger.update(
        "INSERT INTO attempts (queue, message_id, step, progress, updated_at)"
            + " VALUES (?, ?, ?, ?, ?) ON CONFLICT (queue, message_id, step)"
            + " DO UPDATE SET progress = excluded.progress, updated_at = excluded.updated_at",
        queue,
        messageId,
        step,
        progress,
        now);
  }

  @Override
  public Map<String, String> of(String queue, String messageId) {
    return ledger.read(
        db ->
            db
                .select(
                    "SELECT step, progress FROM attempts WHERE queue = ? AND message_id = ?",
                    queue,
                    messageId)
                .map((row, context) -> Map.entry(row.getString(1), row.getString(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  @Override
  public Set<String> messagesOn(String queue) {
    return ledger.read(
        db ->
            db.select("SELECT DISTINCT message_id FROM attempts WHERE queue = ?", queue)
                .mapTo(String.class)
                .set());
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
