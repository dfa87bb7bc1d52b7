package dev.triage.ledger;

import org.springframework.core.NestedExceptionUtils;

/** The ledger could not be read or written. A failed write may still have been committed. */
public final class LedgerException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  LedgerException(String doing, Throwable cause) {
    super(doing + ": " + NestedExceptionUtils.getMostSpecificCause(cause).getMessage(), cause);
  }
}
