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
    Kind kind = byVendorCode(e, state);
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

  /**
   * The errors whose SQLSTATE says nothing, or misleads. Vendors reuse each other's numbers, so a
   * number counts only with the state that its own driver gives it.
   */
  private static @Nullable Kind byVendorCode(SQLException e, String state) {
    int code = e.getErrorCode();
    // With xopenStates=true, SQL Server's driver gives most errors as 42000.
    if (state.matches("S\\d{4}") || e.getClass().getName().startsWith("com.microsoft.sqlserver.")) {
      return sqlServer(code);
    }
    return switch (state) {
      case "HY000" -> mysql(code);
      case "72000", "99999" -> oracle(code);
      default -> byPair(state + " " + code);
    };
  }

  private static @Nullable Kind byPair(String stateAndCode) {
    return switch (stateAndCode) {
      // MySQL and MariaDB
      case "42000 1044", "42000 1142", "42000 1143", "42000 1227", "42000 1370" -> ACCESS_DENIED;
      case "42000 1203", "42000 1226" -> BUSY; // a user's limits
      case "08S01 1047" -> BUSY; // a Galera node that is not ready
      case "01000 1265" -> REFUSED; // data truncated
      // SQL Server
      case "08001 18456" -> ACCESS_DENIED;
      // Oracle
      case "42000 1031", "42000 1950" -> ACCESS_DENIED;
      case "42000 2049" -> BUSY; // a distributed lock
      case "42000 2050", "42000 2053", "42000 2054", "42000 2068" -> BROKEN_OFF; // a remote commit
      case "40000 2091" -> REFUSED; // a deferred constraint
      // Db2
      case "08001 -30082", "08004 -1403" -> ACCESS_DENIED;
      case "08001 -4499", "08001 -30081" -> BROKEN_OFF; // also in the middle of a statement
      // H2
      case "90040 90040", "90096 90096" -> ACCESS_DENIED;
      case "HYT00 50200", "90097 90097", "90131 90131" -> BUSY; // a lock; read-only; a conflict
      case "90067 90067", "90098 90098", "90121 90121" -> BROKEN_OFF;
      default -> null;
    };
  }

  private static @Nullable Kind mysql(int code) {
    return switch (code) {
      case 1130, 1820, 1862, 3118, 3955, 4151 -> ACCESS_DENIED; // host; expired; account locked
      case 1020, 1205, 1206, 3572 -> BUSY; // conflicts and locks
      case 1290, 1836, 1874 -> BUSY; // read-only, as during a failover
      case 1021, 1041, 1114 -> BUSY; // out of disk or memory
      case 1180, 3024 -> BROKEN_OFF; // an error during COMMIT; a timeout
      case 1364, 1366, 3819 -> REFUSED; // no default; a wrong value; CHECK
      default -> null;
    };
  }

  private static @Nullable Kind sqlServer(int code) {
    return switch (code) {
      case 18456, 18486, 18487, 18488 -> ACCESS_DENIED; // login; account locked; expired
      case 229, 230, 262, 916 -> ACCESS_DENIED; // permission
      case 1204, 1205, 1222, 3960, 41301, 41302, 41305, 41325, 41839 -> BUSY; // locks, conflicts
      case 3906 -> BUSY; // read-only, as during a failover
      case 701, 1105, 8645, 9002 -> BUSY; // out of memory or disk
      case 10928, 10929, 40501, 49918, 49919, 49920 -> BUSY; // Azure SQL's limits
      case 40143, 40166, 40197, 40540, 40613 -> BROKEN_OFF; // Azure SQL is failing over
      case 102, 156, 207, 208, 209 -> REFUSED; // syntax; a name
      case 220, 241, 242, 245, 544, 2628, 8114, 8115, 8134 -> REFUSED; // a value
      default -> null;
    };
  }

  private static @Nullable Kind oracle(int code) {
    return switch (code) {
      case 1005, 1017, 1045, 28000, 28001 -> ACCESS_DENIED; // login; account locked; expired
      case 1555, 1591, 8177, 30006 -> BUSY; // conflicts and locks
      case 16000 -> BUSY; // read-only, as during a failover
      case 1536, 1652, 1653, 1654, 30036 -> BUSY; // out of space
      case 1407, 12899 -> REFUSED; // a value
      default -> code >= 20000 && code <= 20999 ? REFUSED : null; // raise_application_error
    };
  }
}
