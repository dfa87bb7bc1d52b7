package dev.triage.ledger.sql;

import com.zaxxer.hikari.HikariDataSource;
import dev.triage.ledger.Database;
import dev.triage.ledger.LedgerException;
import dev.triage.util.Clock;
import java.sql.Types;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.argument.AbstractArgumentFactory;
import org.jdbi.v3.core.argument.Argument;
import org.jdbi.v3.core.config.ConfigRegistry;
import org.jdbi.v3.core.result.ResultIterable;
import org.jdbi.v3.core.statement.Query;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's connections, and the ways to read and write. Each may throw LedgerException, and
 * makes the text that it binds {@link #storable}.
 */
public abstract class Transactions implements AutoCloseable {
  private static final int CHUNK = 500;
  private static final int FETCHED = 10_000;

  private final Database database;
  private final Clock clock;
  private final HikariDataSource pool;

  /** One connection makes every write: SQLite drops a connection's cache when another writes. */
  private final HikariDataSource writer;

  private final Jdbi jdbi;
  final CommitCounter counter;
  private final GroupCommit commits;
  private final RecordMappers mappers = new RecordMappers();
  private volatile boolean lastWriteFailed;

  /** A corrupt file does not heal, and may hide a call's row, so it is not used again. */
  private volatile @Nullable LedgerException corruption;

  Transactions(Database database, HikariDataSource pool, HikariDataSource writer, Clock clock) {
    this.database = database;
    this.clock = clock;
    this.pool = pool;
    this.writer = writer;
    this.jdbi = Jdbi.create(pool).registerArgument(new StorableText());
    this.counter =
        new CommitCounter(Jdbi.create(writer).registerArgument(new StorableText()), database);
    this.commits = new GroupCommit(counter, clock);
  }

  /** Whether other instances may be using it too. */
  public boolean isShared() {
    return database instanceof Database.Postgres;
  }

  long now() {
    return clock.millis();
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

  /** A row is a single value, or a record whose components are named after the columns. */
  <T> List<T> list(Class<T> type, String sql, Object... values) {
    return read(db -> rows(db, type, sql, values).list());
  }

  /** As {@link #list}, for a query that has at most one row. */
  <T> Optional<T> find(Class<T> type, String sql, Object... values) {
    return read(db -> rows(db, type, sql, values).findOne());
  }

  /** As {@link #list}, for more rows of one text than should be in memory at once. */
  void forEach(Consumer<String> action, String sql, Object... values) {
    Function<Handle, Integer> stream =
        db ->
            db.select(sql, values)
                .setFetchSize(FETCHED)
                .mapTo(String.class)
                .forEachWithCount(action);
    // PostgreSQL's driver streams only in a transaction. In SQLite, one would take the write lock.
    read(db -> isShared() ? db.inTransaction(stream::apply) : stream.apply(db));
  }

  private <T> ResultIterable<T> rows(Handle db, Class<T> type, String sql, Object... values) {
    Query query = db.select(sql, values);
    return type.isRecord() ? query.map(mappers.of(type, sql)) : query.mapTo(type);
  }

  /**
   * Makes a change in a transaction, and returns when it is on disk. The change may run on another
   * thread, and may run again after a rollback, so it must do nothing but SQL. Other writers wait
   * for it, so keep it short.
   */
  public void write(Consumer<Handle> change) {
    writeOften(shared -> change.accept(shared.db));
  }

  /** As {@link #write}, for a change that has a result. */
  public <T> T compute(Function<Handle, T> change) {
    return computeOften(shared -> change.apply(shared.db));
  }

  /** As {@link #compute}, for a change that is made for each message, with prepared statements. */
  <T> T computeOften(Function<Transaction, T> change) {
    return commit(true, change);
  }

  void writeOften(Consumer<Transaction> change) {
    computeOften(
        shared -> {
          change.accept(shared);
          return true;
        });
  }

  /** As {@link #write}, for one statement. Returns how many rows changed. */
  int update(String sql, @Nullable Object... values) {
    return computeOften(shared -> shared.update(sql, values));
  }

  /** As {@link #compute}, for a change that an idle instance makes, and whose loss does no harm. */
  <T> T housekeep(Function<Handle, T> change) {
    return commit(false, shared -> change.apply(shared.db));
  }

  void commitNothing() {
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

  private static final class StorableText extends AbstractArgumentFactory<String> {
    StorableText() {
      super(Types.VARCHAR);
    }

    @Override
    protected Argument build(String text, ConfigRegistry config) {
      return (position, statement, context) -> statement.setString(position, storable(text));
    }
  }

  /** The list in parts that are small enough for one statement or transaction. */
  public static <T> List<List<T>> chunks(List<T> all) {
    return IntStream.iterate(0, from -> from < all.size(), from -> from + CHUNK)
        .mapToObj(from -> all.subList(from, Math.min(all.size(), from + CHUNK)))
        .toList();
  }

  /** The condition that a column has one of so many values, at least one. */
  static String in(String column, int values) {
    return column + " IN (?" + ", ?".repeat(values - 1) + ")";
  }

  @Override
  public void close() {
    writer.close();
    pool.close();
  }
}
