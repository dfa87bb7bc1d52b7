package dev.triage.ledger.sql;

import dev.triage.testing.Postgres;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

@Tag("system")
class CallStoreOnPostgresTest extends CallStoreTest {
  private static final AtomicInteger DATABASES = new AtomicInteger();
  private static Postgres postgres;

  @BeforeAll
  static void start() {
    postgres = Postgres.start();
  }

  @AfterAll
  static void stop() {
    postgres.close();
  }

  @Override
  String ledgerUrl() {
    return postgres.newDatabase("calls" + DATABASES.incrementAndGet());
  }
}
