package dev.triage.ledger.sql;

import dev.triage.ledger.Audit;
import java.util.List;

final class SqlAudit implements Audit {
  private final Transactions ledger;

  SqlAudit(Transactions ledger) {
    this.ledger = ledger;
  }

  @Override
  public void add(Actor actor, String action, String subject) {
    long now = ledger.clock().millis();
    ledger.write(
        db ->
            db.execute(
                "INSERT INTO audit (at, who, action, subject, note) VALUES (?, ?, ?, ?, ?)",
                now,
                Transactions.storable(actor.who()),
                action,
                Transactions.storable(subject),
                Transactions.storable(actor.note())));
  }

  @Override
  public List<Entry> latest(int limit) {
    return ledger.read(
        db ->
            db.select("SELECT * FROM audit ORDER BY at DESC LIMIT ?", limit)
                .map(
                    (row, context) ->
                        new Entry(
                            row.getLong("at"),
                            row.getString("who"),
                            row.getString("action"),
                            row.getString("subject"),
                            row.getString("note")))
                .list());
  }
}
