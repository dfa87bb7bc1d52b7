package dev.triage.ledger.sql;

import dev.triage.ledger.Audit;
import java.util.List;

record SqlAudit(Transactions ledger) implements Audit {
  @Override
  public void add(Actor actor, String action, String subject) {
    String sql = "INSERT INTO audit (at, who, action, subject, note) VALUES (?, ?, ?, ?, ?)";
    ledger.update(sql, ledger.now(), actor.who(), action, subject, actor.note());
  }

  @Override
  public List<Entry> latest(int limit) {
    return ledger.list(Entry.class, "SELECT * FROM audit ORDER BY at DESC LIMIT ?", limit);
  }
}
