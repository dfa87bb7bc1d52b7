package dev.triage.partner.errors;

import dev.triage.policy.Thrown.Kind;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** No token could be had, so the partner was not called. */
public final class TokenException extends IOException {
  private static final long serialVersionUID = 1L;

  final Kind kind;

  /** How long the endpoint is to be left alone. */
  public final @Nullable Duration namedWait;

  /** It is {@code refused} if an operator must act, and not if waiting may help. */
  public TokenException(boolean refused, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = refused ? Kind.TOKEN_REFUSED : Kind.TOKEN_UNAVAILABLE;
    this.namedWait = null;
  }

  /** The endpoint is unavailable, for so long if that is known. */
  public TokenException(String message, @Nullable Duration namedWait) {
    super(message);
    this.kind = Kind.TOKEN_UNAVAILABLE;
    this.namedWait = namedWait;
  }
}
