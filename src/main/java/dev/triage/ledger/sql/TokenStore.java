package dev.triage.ledger.sql;

import java.util.List;

/** The named tokens that have not been revoked. */
public record TokenStore(Transactions ledger) {
  /** A token without its secret, of which {@code hash} is the SHA-256. */
  public record Token(String name, String role, String hash, long createdAt) {}

  /** False if the name is taken. */
  public boolean add(Token token) {
    String sql =
        "INSERT INTO tokens (name, role, hash, created_at) VALUES (?, ?, ?, ?)"
            + " ON CONFLICT DO NOTHING";
    return ledger.update(sql, token.name(), token.role(), token.hash(), token.createdAt()) > 0;
  }

  /** False if no token has the name. */
  public boolean remove(String name) {
    return ledger.update("DELETE FROM tokens WHERE name = ?", name) > 0;
  }

  public List<Token> all() {
    return ledger.list(Token.class, "SELECT * FROM tokens ORDER BY name");
  }
}
