package dev.triage.crash;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Takes a ledger away or fills it, knowing nothing of its tables. Closing the result heals it. */
final class LedgerFaults {
  private LedgerFaults() {}

  /** PostgreSQL crashes. SQLite cannot, so another program takes its write lock. */
  static AutoCloseable away(Deployment deployment) throws SQLException {
    if (deployment.postgres != null) {
      deployment.postgres.stop();
      return deployment.postgres::restart;
    }
    Connection locking = DriverManager.getConnection(deployment.ledgerUrl());
    execute(locking, List.of("BEGIN IMMEDIATE"));
    return locking;
  }

  /** Triggers refuse every write, as a full disk would, which takes root to arrange. */
  static AutoCloseable full(Deployment deployment) throws SQLException {
    Connection db = DriverManager.getConnection(deployment.ledgerUrl());
    List<String> fill = new ArrayList<>();
    List<String> free = new ArrayList<>();
    if (deployment.postgres != null) {
      fill.add(
          "CREATE OR REPLACE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql"
              + " AS 'BEGIN RAISE disk_full; END'");
    }
    for (String table : tables(db)) {
      for (String write : List.of("INSERT", "UPDATE", "DELETE")) {
        String name = "full_" + table + "_" + write;
        String trigger = "CREATE TRIGGER " + name + " BEFORE " + write + " ON " + table;
        if (deployment.postgres != null) {
          fill.add(trigger + " FOR EACH ROW EXECUTE FUNCTION no_space()");
          free.add("DROP TRIGGER " + name + " ON " + table);
        } else {
          fill.add(trigger + " BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END");
          free.add("DROP TRIGGER " + name);
        }
      }
    }
    execute(db, fill);
    return () -> {
      try (db) {
        execute(db, free);
      }
    };
  }

  /** While no instance runs. */
  static void delete(Deployment deployment) throws IOException {
    if (deployment.postgres != null) {
      deployment.postgres.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
      return;
    }
    Path data = deployment.instances.get(0).data();
    Files.delete(data.resolve("ledger.db"));
    Files.deleteIfExists(data.resolve("ledger.db-wal"));
    Files.deleteIfExists(data.resolve("ledger.db-shm"));
  }

  /** Every value in every table. */
  static String dump(Deployment deployment) throws SQLException {
    StringBuilder text = new StringBuilder();
    try (Connection db = DriverManager.getConnection(deployment.ledgerUrl());
        Statement statement = db.createStatement()) {
      for (String table : tables(db)) {
        try (ResultSet rows = statement.executeQuery("SELECT * FROM " + table)) {
          while (rows.next()) {
            for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
              text.append(rows.getString(i)).append('\t');
            }
            text.append('\n');
          }
        }
      }
    }
    return text.toString();
  }

  private static List<String> tables(Connection db) throws SQLException {
    List<String> names = new ArrayList<>();
    try (ResultSet tables = db.getMetaData().getTables(null, null, "%", new String[] {"TABLE"})) {
      while (tables.next()) {
        names.add(tables.getString("TABLE_NAME"));
      }
    }
    return names;
  }

  private static void execute(Connection db, List<String> statements) throws SQLException {
    try (Statement statement = db.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }
}
