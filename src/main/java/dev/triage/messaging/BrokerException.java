package dev.triage.messaging;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The broker is unavailable, or has refused. What was asked of it may still have been done. */
public class BrokerException extends Exception {
  private static final long serialVersionUID = 1L;

  public BrokerException(String message) {
    super(message);
  }

  public BrokerException(@Nullable String message, Throwable cause) {
    super(message, cause);
  }

  /** Has the same text as its cause. */
  public BrokerException(Throwable cause) {
    super(Objects.requireNonNullElse(cause.getMessage(), cause.toString()), cause);
  }
}
