package dev.triage.ledger.sql;

import dev.triage.ledger.PauseStore;
import java.util.List;

final class SqlPauseStore implements PauseStore {
  private final Transactions ledger;

  SqlPauseStore(Transactions ledger) {
    this.ledger = ledger;
  }

  @Override
  public void begin(Pause pause) {
    ledger.write(
        db ->
            db.createUpdate(
                    "INSERT INTO pauses (name, began_at, why, status, credential)"
                        + " VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING")
                .bind(0, pause.name())
                .bind(1, pause.beganAt())
                .bind(2, Transactions.storable(pause.why()))
                .bind(3, pause.status())
                .bind(4, pause.credential())
                .execute());
  }

  @Override
  public void end(String name, long now) {
    ledger.write(
        db ->
            db.execute(
                "UPDATE pauses SET ended_at = ? WHERE name = ? AND ended_at IS NULL", now, name));
  }

  @Override
  public List<Pause> all() {
    return ledger.read(
        db ->
            db.select("SELECT * FROM pauses ORDER BY began_at")
                .map(
                    (row, context) ->
                        new Pause(
                            row.getString("name"),
                            row.getLong("began_at"),
                            row.getObject("ended_at") == null ? null : row.getLong("ended_at"),
                            row.getString("why"),
                            row.getInt("status"),
                            row.getString("credential")))
                .list());
  }

  @Override
  public void prune(long endedBefore) {
    ledger.housekeep(db -> db.execute("DELETE FROM pauses WHERE ended_at < ?", endedBefore));
  }
}
