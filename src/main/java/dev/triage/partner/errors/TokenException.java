package dev.triage.partner.errors;

import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** No token could be had, so the partner was not called. */
public final class TokenException extends IOException {
  private static final long serialVersionUID = 1L;

  /** True if an operator must act, false if waiting may help. */
  final boolean refused;

  /** How long the endpoint is to be left alone. */
  public final @Nullable Duration namedWait;

  public TokenException(boolean refused, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.refused = refused;
    this.namedWait = null;
  }

  /** The endpoint is unavailable, for so long if that is known. */
  public TokenException(String message, @Nullable Duration namedWait) {
    super(message);
    this.refused = false;
    this.namedWait = namedWait;
  }
}
