package dev.triage.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.sqlite.SQLiteErrorCode.SQLITE_CORRUPT;
import static org.sqlite.SQLiteErrorCode.SQLITE_FULL;
import static org.sqlite.SQLiteErrorCode.SQLITE_NOTADB;

import com.zaxxer.hikari.HikariConfig;
import java.sql.SQLException;
import org.springframework.util.StringUtils;

/** What differs between SQLite and PostgreSQL: their settings, and how they report damage. */
public sealed interface Database {
  static Database at(String jdbcUrl) {
    return jdbcUrl.startsWith(Sqlite.PREFIX) ? new Sqlite(jdbcUrl) : new Postgres(jdbcUrl);
  }

  String url();

  /** The file or the server, without any login. */
  String location();

  void configure(HikariConfig pool);

  /** Conditions that are always true, and set up the transaction whose statement has them. */
  String transactionSettings();

  boolean isCorrupt(SQLException failure);

  boolean isFull(SQLException failure);

  /** What an operator does about corruption. */
  String repair();

  record Sqlite(String url) implements Database {
    private static final String PREFIX = "jdbc:sqlite:";

    @Override
    public String location() {
      String name = url.substring(PREFIX.length()).replaceFirst("\\?.*", "");
      return name.startsWith("file:")
          ? StringUtils.uriDecode(name.replaceFirst("^file:(//)?", ""), UTF_8)
          : name;
    }

    @Override
    public void configure(HikariConfig pool) {
      SqliteLibrary.load();
      pool.addDataSourceProperty("journal_mode", "WAL");
      // A non-idempotent call relies on its row, so a commit must outlast a power cut.
      pool.addDataSourceProperty("synchronous", "FULL");
      pool.addDataSourceProperty("busy_timeout", "3000");
      pool.addDataSourceProperty("transaction_mode", "IMMEDIATE");
      pool.addDataSourceProperty("cache_size", "-16000");
      // Otherwise the driver follows each INSERT with a query of its own.
      pool.addDataSourceProperty("jdbc.get_generated_keys", "false");
      pool.setConnectionInitSql("PRAGMA wal_autocheckpoint = 8000");
    }

    @Override
    public String transactionSettings() {
      return "";
    }

    @Override
    public boolean isCorrupt(SQLException failure) {
      return failure.getErrorCode() == SQLITE_CORRUPT.code
          || failure.getErrorCode() == SQLITE_NOTADB.code;
    }

    @Override
    public boolean isFull(SQLException failure) {
      return failure.getErrorCode() == SQLITE_FULL.code;
    }

    @Override
    public String repair() {
      return "Stop Triage, move that file and its -wal and -shm files elsewhere, and start again"
          + " with no ledger or with a backup. No message is lost";
    }
  }

  record Postgres(String url) implements Database {
    @Override
    public String location() {
      return url.replaceFirst("[?;].*", "").replaceFirst("//.*@", "//");
    }

    @Override
    public void configure(HikariConfig pool) {
      pool.addDataSourceProperty("socketTimeout", "30");
      // Behind PgBouncer, the next transaction may run where a named statement was never prepared.
      pool.addDataSourceProperty("prepareThreshold", "0");
    }

    /**
     * An instance that freezes in a transaction must not keep its locks from the others, and a
     * commit must be on disk when it returns. Every value of synchronous_commit but off ensures
     * that. Neither is set for the session, which PgBouncer shares among its clients.
     */
    @Override
    public String transactionSettings() {
      return " AND set_config('idle_in_transaction_session_timeout', '5000', true) <> ''"
          + " AND set_config('synchronous_commit',"
          + " COALESCE(NULLIF(current_setting('synchronous_commit'), 'off'), 'on'), true) <> ''";
    }

    @Override
    public boolean isCorrupt(SQLException failure) {
      return "XX001".equals(failure.getSQLState()) || "XX002".equals(failure.getSQLState());
    }

    @Override
    public boolean isFull(SQLException failure) {
      return "53100".equals(failure.getSQLState());
    }

    @Override
    public String repair() {
      return "Repair the database or restore it from a backup, or start Triage with an empty one."
          + " No message is lost";
    }
  }
}
