package dev.triage.partner.errors;

import static dev.triage.policy.Thrown.Kind.ACCESS_DENIED;
import static dev.triage.policy.Thrown.Kind.BROKEN_OFF;
import static dev.triage.policy.Thrown.Kind.BUSY;
import static dev.triage.policy.Thrown.Kind.REFUSED;

import dev.triage.policy.Thrown.Kind;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The database errors whose SQLSTATE says nothing, or misleads. Vendors reuse each other's numbers,
 * so a number counts only with the state that its own driver gives it.
 */
final class SqlVendorCodes {
  private SqlVendorCodes() {}

  static @Nullable Kind classify(SQLException e, String state) {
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
