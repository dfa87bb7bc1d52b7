package dev.triage.ledger.sql;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.triage.ledger.AttemptStore;
import dev.triage.ledger.CallStore;
import dev.triage.ledger.ConsumerStore;
import dev.triage.ledger.Database;
import dev.triage.ledger.DeliveryLedger;
import dev.triage.ledger.KeyUseStore;
import dev.triage.ledger.LedgerException;
import dev.triage.ledger.LedgerSession;
import dev.triage.ledger.OwnerBeats;
import dev.triage.ledger.PauseStore;
import dev.triage.util.Clock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.flywaydb.core.Flyway;

/** The SQL ledger, migrated and ready. */
public final class Ledger extends Transactions implements DeliveryLedger {
  private final AuditTrail audit = new AuditTrail(this);
  private volatile long changesOfOthers;

  private Ledger(Database database, HikariDataSource pool, HikariDataSource writer, Clock clock) {
    super(database, pool, writer, clock);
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
      Flyway.configure().dataSource(pools.get(0)).locations("classpath:ledger").load().migrate();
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
  public ConsumerStore consumers(String queue) {
    return new SqlConsumerStore(this, queue, UUID.randomUUID().toString());
  }

  @Override
  public AuditTrail audit() {
    return audit;
  }

  public SqlDeadLetterIndex deadLetters() {
    return new SqlDeadLetterIndex(this);
  }

  public DeadLetterSearch deadLetterSearch() {
    return new DeadLetterSearch(this);
  }

  public DeadLetterJobs deadLetterJobs() {
    return new DeadLetterJobs(this);
  }

  public DeadLetterQueues deadLetterQueues() {
    return new DeadLetterQueues(this);
  }

  @Override
  public void doubtIndexOf(String deadLetterQueue) {
    if (deadLetterQueues().all().contains(deadLetterQueue)) {
      deadLetterQueues().markUnread(deadLetterQueue);
    }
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
      long changes = counter.changesOfOthers(this);
      if (changes != changesOfOthers) {
        commitNothing();
        counter.countLatestAsProgress();
        changesOfOthers = changes;
      }
    }
  }

  @Override
  public void close() {
    audit.flush();
    super.close();
  }
}
