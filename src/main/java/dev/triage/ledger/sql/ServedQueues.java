package dev.triage.ledger.sql;

import java.util.List;

/** The queues that feeds read, or have read and may have left waiting messages of. */
public record ServedQueues(Transactions ledger) {
  public List<String> all() {
    return ledger.list(String.class, "SELECT queue FROM served_queues ORDER BY queue");
  }

  public void add(String queue) {
    ledger.housekeep(
        db -> db.execute("INSERT INTO served_queues VALUES (?) ON CONFLICT DO NOTHING", queue));
  }

  public void remove(String queue) {
    ledger.housekeep(db -> db.execute("DELETE FROM served_queues WHERE queue = ?", queue));
  }
}
