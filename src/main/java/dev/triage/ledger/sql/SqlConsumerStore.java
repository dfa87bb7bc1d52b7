package dev.triage.ledger.sql;

import dev.triage.ledger.ConsumerStore;

record SqlConsumerStore(Transactions ledger, String queue, String id) implements ConsumerStore {
  @Override
  public void enter(Role role) {
    String insert = "INSERT INTO consumers (id, queue, role, seen_at) VALUES (?, ?, ?, ?)";
    ledger.housekeep(
        db -> {
          db.execute("DELETE FROM consumers WHERE id = ? OR seen_at < ?", id, oldest());
          return db.execute(insert, id, queue, role.name(), ledger.now());
        });
  }

  @Override
  public void renew() {
    ledger.housekeep(
        db -> db.execute("UPDATE consumers SET seen_at = ? WHERE id = ?", ledger.now(), id));
  }

  @Override
  public void leave() {
    ledger.housekeep(db -> db.execute("DELETE FROM consumers WHERE id = ?", id));
  }

  @Override
  public boolean hasOther(Role role) {
    String sql =
        "SELECT id FROM consumers WHERE queue = ? AND role = ? AND id <> ? AND seen_at >= ?";
    return !ledger.list(String.class, sql, queue, role.name(), id, oldest()).isEmpty();
  }

  private long oldest() {
    return ledger.now() - LASTS.toMillis();
  }
}
