package dev.triage.ledger.sql;

import dev.triage.ledger.PauseStore;
import java.util.List;

record SqlPauseStore(Transactions ledger) implements PauseStore {
  @Override
  public void begin(Pause pause) {
    String sql =
        "INSERT INTO pauses (name, began_at, why, status, credential)"
            + " VALUES (:name, :beganAt, :why, :status, :credential) ON CONFLICT DO NOTHING";
    ledger.write(db -> db.createUpdate(sql).bindMethods(pause).execute());
  }

  @Override
  public void takeOver(String name, String why) {
    String sql =
        "UPDATE pauses SET why = ?, status = 0, credential = NULL WHERE name = ? AND ended_at IS NULL";
    ledger.update(sql, why, name);
  }

  @Override
  public void end(String name, long now) {
    ledger.update("UPDATE pauses SET ended_at = ? WHERE name = ? AND ended_at IS NULL", now, name);
  }

  @Override
  public List<Pause> all() {
    return ledger.list(Pause.class, "SELECT * FROM pauses ORDER BY began_at");
  }

  @Override
  public void prune(long endedBefore) {
    ledger.housekeep(db -> db.execute("DELETE FROM pauses WHERE ended_at < ?", endedBefore));
  }
}
