package dev.triage.partner.errors;

import static dev.triage.policy.Thrown.Kind.ACCESS_DENIED;
import static dev.triage.policy.Thrown.Kind.BROKEN_OFF;
import static dev.triage.policy.Thrown.Kind.BUSY;
import static dev.triage.policy.Thrown.Kind.NOT_CONNECTED;
import static dev.triage.policy.Thrown.Kind.REFUSED;
import static dev.triage.policy.Thrown.Kind.TIMED_OUT;

import dev.triage.policy.Thrown.Kind;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLTransientException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteException;

/** Reads a database's error: by its vendor's code, else by its SQLSTATE, else by its JDBC class. */
final class SqlErrors {
  private SqlErrors() {}

  static @Nullable Kind classify(SQLException e) {
    if (e instanceof SQLiteException) {
      return sqlite(e.getErrorCode());
    }
    String state = e.getSQLState();
    if (state == null || state.length() != 5) {
      return byClass(e);
    }
    Kind kind = SqlVendorCodes.classify(e, state);
    if (kind == null) {
      kind = byState(state);
    }
    return kind != null ? kind : byClass(e);
  }

  private static @Nullable Kind byState(String state) {
    return switch (state) {
      case "42501" -> ACCESS_DENIED; // insufficient privilege
      case "08001", "08004", "57P03" -> NOT_CONNECTED;
      case "57P05", "25P03" -> NOT_CONNECTED; // the session was ended while it was idle
      case "57014" -> BUSY; // the server cancelled the statement, and rolled it back
      case "57011", "57033" -> BUSY; // Db2: a resource is unavailable; a deadlock or lock timeout
      case "55P03", "55006", "25006" -> BUSY; // a lock, or a read-only standby during a failover
      case "40002" -> REFUSED; // rolled back for a constraint
      case "40003" -> BROKEN_OFF; // completion unknown
      default ->
          switch (state.substring(0, 2)) {
            case "28" -> ACCESS_DENIED;
            case "40", "53" -> BUSY; // deadlock or serialisation failure; out of resources
            case "61" -> BUSY; // Oracle: locks, deadlocks and memory
            case "08", "57", "58" -> BROKEN_OFF; // connection; shutdown; system error
            case "70" -> BROKEN_OFF; // MySQL and MariaDB: killed or interrupted
            case "0A", "21", "22", "23", "27", "3F", "42", "44", "45", "54", "P0" -> REFUSED;
            default -> null;
          };
    };
  }

  private static @Nullable Kind byClass(SQLException e) {
    if (e instanceof SQLInvalidAuthorizationSpecException) {
      return ACCESS_DENIED;
    }
    if (e instanceof SQLIntegrityConstraintViolationException) {
      return REFUSED;
    }
    if (e instanceof SQLTransactionRollbackException) {
      return BUSY;
    }
    if (e instanceof SQLTimeoutException) {
      return TIMED_OUT;
    }
    return e instanceof SQLTransientException || e instanceof SQLRecoverableException
        ? BROKEN_OFF
        : null;
  }

  /** SQLite has no SQLSTATE, only its result codes. */
  private static @Nullable Kind sqlite(int code) {
    return switch (code & 0xff) {
      case 3, 8, 23 -> ACCESS_DENIED; // PERM, READONLY, AUTH
      case 5, 6, 13, 15 -> BUSY; // BUSY, LOCKED, FULL, PROTOCOL
      case 14, 26 -> NOT_CONNECTED; // CANTOPEN, NOTADB
      case 10 -> BROKEN_OFF; // IOERR
      case 1, 18, 19, 20 -> REFUSED; // ERROR, TOOBIG, CONSTRAINT, MISMATCH
      default -> null;
    };
  }
}
