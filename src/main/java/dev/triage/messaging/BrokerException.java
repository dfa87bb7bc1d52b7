package dev.triage.messaging;

import java.net.UnknownHostException;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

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

  /**
   * Runs a call of a broker's client, and has any checked exception that it throws as its cause.
   */
  public static <T> T from(Callable<T> call) throws BrokerException {
    try {
      return call.call();
    } catch (BrokerException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new BrokerException(e);
    }
  }

  /** The innermost cause. The outer ones repeat the broker's URL with its options. */
  public static String describe(Throwable thrown) {
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(thrown);
    return cause instanceof UnknownHostException || cause.getMessage() == null
        ? cause.toString()
        : cause.getMessage();
  }
}
