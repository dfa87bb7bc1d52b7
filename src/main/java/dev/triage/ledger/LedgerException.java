package dev.triage.ledger;

import java.sql.SQLException;
import java.util.function.Predicate;
import org.springframework.core.NestedExceptionUtils;

/** The ledger could not be read or written. A failed write may still have been committed. */
public final class LedgerException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean corrupt;

  /** {@code verb} completes "Cannot ... the ledger". */
  public LedgerException(String verb, Database database, Throwable cause) {
    super(describe(verb, database, cause), cause);
    this.corrupt = hasCause(cause, database::isCorrupt);
  }

  /** For a ledger that is not SQL. */
  public LedgerException(String message) {
    super(message);
    this.corrupt = false;
  }

  public boolean isCorrupt() {
    return corrupt;
  }

  private static String describe(String verb, Database database, Throwable cause) {
    String where = database.location();
    String why = NestedExceptionUtils.getMostSpecificCause(cause).getMessage();
    if (hasCause(cause, database::isCorrupt)) {
      return "The ledger at %s is corrupt: %s. %s".formatted(where, why, database.repair());
    }
    String advice = hasCause(cause, database::isFull) ? ". Free some space on its disk" : "";
    return "Cannot %s the ledger at %s: %s%s".formatted(verb, where, why, advice);
  }

  private static boolean hasCause(Throwable thrown, Predicate<SQLException> test) {
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof SQLException failure && test.test(failure)) {
        return true;
      }
    }
    return false;
  }
}
