package dev.triage.ledger;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.triage.util.Clock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/** The database, migrated and ready. Every method that touches it may throw LedgerException. */
public final class Ledger implements DeliveryLedger, AutoCloseable {
  private final Database database;
  private final Clock clock;
  private final HikariDataSource pool;

  /** One connection makes every write: SQLite drops a connection's cache when another writes. */
  private final HikariDataSource writer;

  private final Jdbi jdbi;
  private final CommitCounter counter;
  private final GroupCommit commits;
  private volatile long changesOfOthers;
  private volatile boolean lastWriteFailed;

  /** A corrupt file does not heal, and may hide a call's row, so it is not used again. */
  private volatile @Nullable LedgerException corruption;

  private Ledger(Database database, HikariDataSource pool, HikariDataSource writer, Clock clock) {
    Flyway.configure().dataSource(pool).locations("classpath:ledger").load().migrate();
    this.database = database;
    this.clock = clock;
    this.pool = pool;
    this.writer = writer;
    this.jdbi = Jdbi.create(pool);
    this.counter = new CommitCounter(Jdbi.create(writer), database);
    this.commits = new GroupCommit(counter, clock);
  }

  /** The URL of the default ledger, a SQLite file in the data folder. */
  public static String urlIn(Path data) {
    return "jdbc:sqlite:" + data.resolve("ledger.db").toAbsolutePath().toUri();
  }

  public static Ledger open(String jdbcUrl, Clock clock) {
    Database database = Database.at(jdbcUrl);
    List<HikariDataSource> pools = new ArrayList<>();
    try {
      pools.add(pool(database, 3));
      pools.add(pool(database, 1));
      return new Ledger(database, pools.get(0), pools.get(1), clock);
    } catch (RuntimeException e) {
      pools.forEach(HikariDataSource::close);
      throw new LedgerException("open", database, e);
    }
  }

  private static HikariDataSource pool(Database database, int connections) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(database.url());
    config.setMaximumPoolSize(connections);
    config.setConnectionTimeout(3_000);
    config.setValidationTimeout(2_000);
    database.configure(config);
    return new HikariDataSource(config);
  }

  Clock clock() {
    return clock;
  }

  @Override
  public AttemptStore attempts() {
    return new SqlAttemptStore(this);
  }

  @Override
  public CallStore calls() {
    return new SqlCallStore(this);
  }

  @Override
  public KeyUseStore keyUses(String queue) {
    return new SqlKeyUseStore(this, queue);
  }

  @Override
  public PauseStore pauses() {
    return new SqlPauseStore(this);
  }

  @Override
  public OwnerBeats ownerBeats() {
    return new SqlOwnerBeats(this);
  }

  @Override
  public Audit audit() {
    return new SqlAudit(this);
  }

  @Override
  public void doubtIndexOf(String deadLetterQueue) {
    DeadLetterQueues queues = new DeadLetterQueues(this);
    if (queues.all().contains(deadLetterQueue)) {
      queues.doubt(deadLetterQueue);
    }
  }

  @Override
  public boolean isShared() {
    return database instanceof Database.Postgres;
  }

  @Override
  public LedgerSession openSession() {
    return counter.openSession();
  }

  @Override
  public String progress() {
    return counter.progress();
  }

  @Override
  public boolean hasReached(String progress) {
    return read(db -> CommitCounter.hasReached(db, progress));
  }

  @Override
  public void catchUp() {
    if (isShared()) {
      long changes = read(counter::changesOfOthers);
      if (changes != changesOfOthers) {
        commitNothing();
        counter.countLatestAsProgress();
        changesOfOthers = changes;
      }
    }
  }

  /** Throws from a write that has failed until one succeeds. A full ledger can still be read. */
  public void checkWritable() {
    if (lastWriteFailed) {
      commitNothing();
    }
  }

  public <T extends @Nullable Object> T read(Function<Handle, T> query) {
    requireUsable("read");
    try {
      return jdbi.withHandle(
          db -> {
            if (!counter.isIntact(db)) {
              commitNothing(); // The writer makes the same check, and acts on it.
              requireUsable("read");
            }
            return query.apply(db);
          });
    } catch (JdbiException e) {
      throw failure("read", e);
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
    return commit(true, shared -> change.apply(shared.db));
  }

  /** As {@link #write}, for one statement that a call waits for. Returns how many rows changed. */
  int update(String sql, Object... values) {
    return commit(true, shared -> shared.update(sql, values));
  }

  /** As {@link #compute}, for a change that an idle instance makes, and whose loss does no harm. */
  <T> T housekeep(Function<Handle, T> change) {
    return commit(false, shared -> change.apply(shared.db));
  }

  private void commitNothing() {
    housekeep(db -> true);
  }

  private <T> T commit(boolean isProgress, Function<Transaction, T> sql) {
    requireUsable("write to");
    try {
      T result = commits.commit(isProgress, sql);
      lastWriteFailed = false;
      return result;
    } catch (CompletionException e) {
      lastWriteFailed = true;
      throw failure("write to", e);
    }
  }

  private void requireUsable(String verb) {
    LedgerException found = corruption;
    if (found != null) {
      throw new LedgerException(verb, database, found);
    }
    try {
      counter.requireCurrentSessions();
    } catch (IllegalStateException e) {
      throw new LedgerException(verb, database, e);
    }
  }

  private LedgerException failure(String verb, RuntimeException cause) {
    LedgerException failure = new LedgerException(verb, database, cause);
    if (failure.isCorrupt() && !isShared()) {
      corruption = failure;
    }
    return failure;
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
