package dev.triage.console.access;

import dev.triage.ledger.Audit;

/**
 * Who made a request.
 *
 * @param token the name of the token that was sent or signed in with; empty for the instance token
 * @param user the name that a trusted proxy gave, or empty
 */
public record Caller(Role role, String token, String user) {
  /** The verified name. It is empty for the instance token, which many may share. */
  public String name() {
    return user.isEmpty() ? token : user;
  }

  /** {@code proxy}, {@code token}, or empty if there is no verified name. */
  public String verifiedBy() {
    if (!user.isEmpty()) {
      return "proxy";
    }
    return token.isEmpty() ? "" : "token";
  }

  /** The claimed name counts only where there is no verified one. */
  public Audit.Actor actor(String claimed, String note) {
    return new Audit.Actor(name().isEmpty() ? claimed : name(), note, verifiedBy(), token);
  }

  public Caller named(String proxyUser) {
    return new Caller(role, token, proxyUser);
  }
}
