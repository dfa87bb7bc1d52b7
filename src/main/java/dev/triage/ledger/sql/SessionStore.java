package dev.triage.ledger.sql;

/** The console's open sessions. Times are milliseconds since 1970. */
public final class SessionStore {
  private final Ledger ledger;

  public SessionStore(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Also forgets the sessions that have expired by now. */
  public void add(String id, long expiresAt, long now) {
    ledger.write(
        db -> {
          db.execute("DELETE FROM sessions WHERE expires_at <= ?", now);
          db.execute("INSERT INTO sessions (id, expires_at) VALUES (?, ?)", id, expiresAt);
        });
  }

  public boolean has(String id) {
    return ledger.find(String.class, "SELECT id FROM sessions WHERE id = ?", id).isPresent();
  }

  public void remove(String id) {
    ledger.update("DELETE FROM sessions WHERE id = ?", id);
  }
}
