package dev.triage.ledger.sql;

import dev.triage.ledger.Database;
import dev.triage.ledger.LedgerSession;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.UnableToExecuteStatementException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Numbers this process's transactions, in a row of its own, to notice a ledger that has gone back
 * in time. Both databases lose commits only from the end, so a ledger that has one commit has all
 * that came before it, from any process. One count for the whole ledger would not do: instances
 * would queue for its lock, and a restored ledger could count up to it again.
 */
final class CommitCounter {
  /** What this process knows to be committed. */
  private record Known(String ledger, String writer, long commits) {}

  private static final Logger LOG = LoggerFactory.getLogger(CommitCounter.class);

  private static final String INTACT =
      " WHERE id = ? AND commits >= ? AND EXISTS (SELECT 1 FROM identity WHERE identity.id = ?)";
  private static final String COUNT =
      "UPDATE writers SET commits = ?, changes = changes + ?" + INTACT;

  private final Jdbi writer;
  private final KeptStatements statements = new KeptStatements();
  private final String countSql;
  private final Set<LedgerSession> sessions = ConcurrentHashMap.newKeySet();
  private volatile Known known;
  private volatile Known progress;

  /** Never reused, because a transaction that failed may have been committed. */
  private long lastNumber;

  CommitCounter(Jdbi writer, Database database) {
    this.writer = writer;
    // As further conditions of the same statement, the settings cost no round trip.
    this.countSql = COUNT + database.transactionSettings();
    this.known = register(null);
    this.progress = known;
  }

  private Known register(@Nullable String formerLedger) {
    return writer.inTransaction(
        db -> {
          String fresh = UUID.randomUUID().toString();
          db.execute(
              "INSERT INTO identity (only_row, id) VALUES (1, ?) ON CONFLICT DO NOTHING", fresh);
          if (formerLedger != null) {
            // The first instance to notice changes the id, which tells all the others.
            db.execute("UPDATE identity SET id = ? WHERE id = ?", fresh, formerLedger);
          }
          String ledger = db.select("SELECT id FROM identity").mapTo(String.class).one();
          Known first = new Known(ledger, UUID.randomUUID().toString(), 0);
          db.execute("INSERT INTO writers (id, commits, changes) VALUES (?, 0, 0)", first.writer());
          count(new Transaction(db, statements), first, 0, false);
          return first;
        });
  }

  /** Runs and counts one transaction. For one thread at a time. */
  void commit(boolean isProgress, Consumer<Transaction> work) {
    requireCurrentSessions();
    Known before = known;
    long number = ++lastNumber;
    boolean intact =
        writer.inTransaction(
            db -> {
              Transaction transaction = new Transaction(db, statements);
              if (!count(transaction, before, number, isProgress)) {
                return false;
              }
              work.accept(transaction);
              return true;
            });
    if (!intact) {
      known = register(before.ledger());
      countLatestAsProgress();
      LOG.warn(
          "The ledger has gone back in time, as after a restore or a failover. Its rows are kept,"
              + " and each feed subscribes to its queue again as it would with a new ledger.");
      throw wentBack();
    }
    known = new Known(before.ledger(), before.writer(), number);
    if (isProgress) {
      countLatestAsProgress();
    }
  }

  synchronized void countLatestAsProgress() {
    progress = known;
  }

  private boolean count(Transaction transaction, Known before, long number, boolean isProgress) {
    int changes = isProgress ? 1 : 0;
    return transaction.update(
            countSql, number, changes, before.writer(), before.commits(), before.ledger())
        > 0;
  }

  /** Whether the database that this handle reads has all that this process has committed. */
  boolean isIntact(Handle db) {
    Known now = known;
    return returnsRow(
        db, "SELECT 1 FROM writers" + INTACT, now.writer(), now.commits(), now.ledger());
  }

  /** Plain JDBC, since it comes before every read. */
  private static boolean returnsRow(Handle db, String sql, Object... values) {
    try (PreparedStatement statement = db.getConnection().prepareStatement(sql)) {
      Transaction.bind(statement, values);
      return statement.executeQuery().next();
    } catch (SQLException e) {
      throw new UnableToExecuteStatementException(e, null);
    }
  }

  /** How many changes other processes have committed. */
  long changesOfOthers(Transactions ledger) {
    return ledger
        .find(Long.class, "SELECT SUM(changes) FROM writers WHERE id <> ?", known.writer())
        .orElse(0L);
  }

  String ledgerId() {
    return known.ledger();
  }

  /** Names a commit of this process. A stored format. */
  String progress() {
    Known now = progress;
    return now.writer() + ":" + now.commits();
  }

  static boolean hasReached(Handle db, String progress) {
    if (!progress.matches("[0-9a-f-]+:\\d{1,18}")) {
      return false;
    }
    int colon = progress.indexOf(':');
    return returnsRow(
        db,
        "SELECT 1 FROM writers WHERE id = ? AND commits >= ?",
        progress.substring(0, colon),
        Long.parseLong(progress.substring(colon + 1)));
  }

  LedgerSession openSession() {
    LedgerSession session = new LedgerSession(this::ledgerId, sessions::remove);
    sessions.add(session);
    return session;
  }

  void requireCurrentSessions() {
    if (!sessions.stream().allMatch(LedgerSession::isCurrent)) {
      throw wentBack();
    }
  }

  private static IllegalStateException wentBack() {
    return new IllegalStateException(
        "it has gone back in time, and is used again when every feed has released its messages");
  }
}
