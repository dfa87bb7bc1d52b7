package dev.triage.history;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool.PoolInitializationException;
import dev.triage.ledger.Database;
import dev.triage.ledger.LedgerException;
import java.io.File;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Function;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;

/**
 * The history's own connections, so that no write that guards a call waits for one of its writes.
 * On PostgreSQL it uses the ledger's database. SQLite has one writer for a file, so there it uses a
 * file beside the ledger's. Each method may throw LedgerException.
 */
final class HistoryDatabase implements AutoCloseable {
  /** Twice what the embedded broker keeps from senders, so the history gives way first. */
  private static final long DISK_RESERVE = 256 << 20;

  private final Database database;
  private final HikariDataSource pool = new HikariDataSource();
  private final Jdbi jdbi = Jdbi.create(pool);
  private volatile boolean migrated;

  /** Connects at its first use. */
  HistoryDatabase(String ledgerUrl) {
    Database ledger = Database.at(ledgerUrl);
    this.database =
        ledger instanceof Database.Sqlite
            ? Database.at("jdbc:sqlite:" + fileBeside(ledger.location()).toUri())
            : ledger;
    pool.setJdbcUrl(database.url());
    pool.setMaximumPoolSize(2);
    pool.setConnectionTimeout(3_000);
    pool.setValidationTimeout(2_000);
    database.configure(pool);
    if (!isShared()) {
      // Small, since the log counts against the disk as the history does.
      pool.setConnectionInitSql("PRAGMA wal_autocheckpoint = 250");
      pool.addDataSourceProperty("journal_size_limit", "1048576");
      pool.addDataSourceProperty("cache_size", "-2000");
    }
  }

  private static Path fileBeside(String ledgerFile) {
    return Path.of(ledgerFile.replaceFirst("\\.db$", "") + "-history.db").toAbsolutePath();
  }

  /** Whether other instances may be using it too. */
  boolean isShared() {
    return database instanceof Database.Postgres;
  }

  /** Throws if the file's disk has no more room than the ledger and the broker may need. */
  void requireRoom() {
    if (!isShared()) {
      File file = new File(database.location());
      requireRoom(file.toString(), file.getUsableSpace(), file.getTotalSpace());
    }
  }

  static void requireRoom(String file, long freeBytes, long totalBytes) {
    long reserve = Math.min(DISK_RESERVE, totalBytes / 2);
    if (freeBytes < reserve) {
      throw new LedgerException(
          "The disk of %s has less than %d MB free".formatted(file, reserve >> 20));
    }
  }

  <T> T read(Function<Handle, T> query) {
    // PostgreSQL's driver streams only in a transaction. In SQLite, one would take the write lock.
    return use("read", db -> isShared() ? db.inTransaction(query::apply) : query.apply(db));
  }

  /** Makes a change in a transaction. One that fails may still have been committed. */
  void write(Consumer<Handle> change) {
    use(
        "write to",
        db -> {
          db.useTransaction(
              same -> {
                db.select("SELECT 1 WHERE 1 = 1" + database.transactionSettings()).mapToMap().one();
                change.accept(db);
              });
          return true;
        });
  }

  private <T> T use(String verb, Function<Handle, T> work) {
    try {
      if (!migrated) {
        migrate();
      }
      return jdbi.withHandle(work::apply);
    } catch (JdbiException | FlywayException | PoolInitializationException e) {
      throw new LedgerException(verb, database, e);
    }
  }

  private synchronized void migrate() {
    if (!isShared()) {
      jdbi.useHandle(HistoryDatabase::shrinkOnDelete);
    }
    Flyway.configure()
        .dataSource(pool)
        .locations("classpath:history")
        .table("history_migrations")
        .baselineOnMigrate(true) // The ledger's tables may be there.
        .baselineVersion("0")
        .load()
        .migrate();
    migrated = true;
  }

  private static void shrinkOnDelete(Handle db) {
    if (db.select("PRAGMA auto_vacuum").mapTo(Integer.class).one() == 0) {
      db.execute("PRAGMA auto_vacuum = FULL");
      db.execute("VACUUM");
    }
  }

  @Override
  public void close() {
    pool.close();
  }
}
