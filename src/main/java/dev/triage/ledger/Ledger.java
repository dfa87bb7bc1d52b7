package dev.triage.ledger;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/** The database, migrated and ready. Every method that touches it may throw LedgerException. */
public final class Ledger implements AutoCloseable {
  private final HikariDataSource pool;

  /** One connection makes every write: SQLite drops a connection's cache when another writes. */
  private final HikariDataSource writer;

  private final Jdbi jdbi;
  private final GroupCommit commits;
  private final String id;

  private Ledger(HikariDataSource pool, HikariDataSource writer) {
    Flyway.configure().dataSource(pool).locations("classpath:ledger").load().migrate();
    this.pool = pool;
    this.writer = writer;
    this.jdbi = Jdbi.create(pool);
    this.commits = new GroupCommit(Jdbi.create(writer));
    this.id = compute(Ledger::identify);
  }

  /** The URL of the default ledger, a SQLite file in the data folder. */
  public static String urlIn(Path data) {
    return "jdbc:sqlite:" + data.resolve("ledger.db").toAbsolutePath().toUri();
  }

  public static Ledger open(String jdbcUrl) {
    List<HikariDataSource> pools = new ArrayList<>();
    try {
      pools.add(new HikariDataSource(settings(jdbcUrl, 3)));
      pools.add(new HikariDataSource(settings(jdbcUrl, 1)));
      return new Ledger(pools.get(0), pools.get(1));
    } catch (RuntimeException e) {
      pools.forEach(HikariDataSource::close);
      throw new LedgerException("Cannot open the ledger", e);
    }
  }

  private static HikariConfig settings(String jdbcUrl, int connections) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(jdbcUrl);
    config.setMaximumPoolSize(connections);
    config.setConnectionTimeout(3_000);
    config.setValidationTimeout(2_000);
    if (jdbcUrl.startsWith("jdbc:sqlite:")) {
      config.addDataSourceProperty("journal_mode", "WAL");
      // A charge is made only after its row is on disk, so a commit must outlast a power cut.
      config.addDataSourceProperty("synchronous", "FULL");
      config.addDataSourceProperty("busy_timeout", "3000");
      config.addDataSourceProperty("transaction_mode", "IMMEDIATE");
      config.addDataSourceProperty("cache_size", "-16000");
      // Otherwise the driver follows each INSERT with a query of its own.
      config.addDataSourceProperty("jdbc.get_generated_keys", "false");
      config.setConnectionInitSql("PRAGMA wal_autocheckpoint = 8000");
    } else {
      config.addDataSourceProperty("socketTimeout", "30");
      // An instance that freezes in a transaction must not keep its locks from the others.
      config.setConnectionInitSql("SET idle_in_transaction_session_timeout = 5000");
    }
    return config;
  }

  private static String identify(Handle db) {
    db.execute(
        "INSERT INTO identity (only_row, id) VALUES (1, ?) ON CONFLICT DO NOTHING",
        UUID.randomUUID().toString());
    return db.createQuery("SELECT id FROM identity").mapTo(String.class).one();
  }

  /** What tells this ledger from any other, a new one in the same place included. */
  public String id() {
    return id;
  }

  /** Whether other instances may be using it too. */
  public boolean isShared() {
    return !pool.getJdbcUrl().startsWith("jdbc:sqlite:");
  }

  public <T extends @Nullable Object> T read(Function<Handle, T> query) {
    try {
      return jdbi.withHandle(query::apply);
    } catch (JdbiException e) {
      throw new LedgerException("Cannot read the ledger", e);
    }
  }

  /**
   * Makes a change in a transaction, and returns when it is on disk. The change may run on another
   * thread, and may run again after a rollback, so it must do nothing but SQL. Other writers wait
   * for it, so keep it short.
   */
  public void write(Consumer<Handle> change) {
    compute(
        db -> {
          change.accept(db);
          return true;
        });
  }

  /** As {@link #write}, for a change that has a result. */
  public <T> T compute(Function<Handle, T> change) {
    return commits.commit(shared -> change.apply(shared.db));
  }

  /** As {@link #write}, for one statement that a call waits for. Returns how many rows changed. */
  int update(String sql, Object... values) {
    return commits.commit(shared -> shared.update(sql, values));
  }

  /** Text as both databases can store it: PostgreSQL refuses the NUL character. */
  public static String storable(String text) {
    return text.replace('\0', '\uFFFD');
  }

  @Override
  public void close() {
    writer.close();
    pool.close();
  }
}
