package dev.triage.ledger.sql;

import static dev.triage.ledger.sql.LedgerTest.change;
import static dev.triage.ledger.sql.LedgerTest.execute;
import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.ledger.LedgerException;
import dev.triage.ledger.LedgerSession;
import dev.triage.testing.Postgres;
import dev.triage.util.Clock;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("system")
class LedgerOnPostgresTest {
  private static Postgres postgres;

  @BeforeAll
  static void start() {
    postgres = Postgres.start();
  }

  @AfterAll
  static void stop() {
    postgres.close();
  }

  @Test
  void aLedgerOfTheFirstReleaseOpensWhole() throws Exception {
    LedgerTest.assertMigrates(postgres.newDatabase("first"));
  }

  @ParameterizedTest
  @CsvSource({"off, on", "local, local", "remote_apply, remote_apply"})
  void aWriteWaitsForTheDiskAndForAnyStandbyThatTheServerAsksFor(String server, String used) {
    String url = postgres.newDatabase("sync_" + server);
    postgres.execute("ALTER DATABASE sync_" + server + " SET synchronous_commit = " + server);
    try (Ledger ledger = Ledger.open(url, Clock.system())) {
      String setting = ledger.compute(db -> one(db, "SHOW synchronous_commit"));
      assertThat(setting).isEqualTo(used);
    }
  }

  /** In transaction mode, PgBouncer gives each transaction whichever session is free. */
  @Test
  void nothingIsLeftInTheSessionAndNothingIsExpectedOfIt() {
    try (Ledger ledger = Ledger.open(postgres.newDatabase("pooled"), Clock.system())) {
      for (int i = 0; i < 10; i++) {
        change(ledger);
      }
      String prepared =
          ledger.compute(db -> one(db, "SELECT count(*) FROM pg_prepared_statements"));
      assertThat(prepared).isEqualTo("0");

      String show = "SHOW idle_in_transaction_session_timeout";
      String outside = ledger.read(db -> one(db, show));
      assertThat(outside).isEqualTo("0");
      ledger.write(db -> db.execute("RESET ALL"));
      String inside = ledger.compute(db -> one(db, show));
      assertThat(inside).isEqualTo("5s");
    }
  }

  @Test
  void anInstanceThatHasCaughtUpNoticesTheLossOfAnothersChanges() {
    String url = postgres.newDatabase("shared");
    Ledger.open(url, Clock.system()).close();
    try (Ledger owner = Ledger.open(url, Clock.system())) {
      String idle = owner.progress();
      try (Ledger joined = Ledger.open(url, Clock.system())) {
        owner.catchUp();
        assertThat(owner.progress()).isEqualTo(idle);
        postgres.backUp("shared");
        change(joined);
      }
      owner.catchUp();
      String progress = owner.progress();
      owner.catchUp();
      assertThat(owner.progress()).isEqualTo(progress).isNotEqualTo(idle);

      LedgerSession session = owner.openSession();
      postgres.restore("shared");
      until(
          "the loss to be noticed",
          () -> {
            assertThatThrownBy(() -> change(owner)).isInstanceOf(LedgerException.class);
            return !session.isCurrent();
          });
      try (Ledger later = Ledger.open(url, Clock.system())) {
        assertThat(later.hasReached(progress)).isFalse();
      }
    }
  }

  @Test
  void corruptionIsNamedWithoutTheLogin() throws Exception {
    String url = postgres.newDatabase("damaged");
    try (Ledger ledger = Ledger.open(url + "&password=secret", Clock.system())) {
      execute(
          url,
          "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql"
              + " AS 'BEGIN RAISE data_corrupted; END';"
              + " CREATE TRIGGER fail BEFORE INSERT ON attempts EXECUTE FUNCTION fail()");
      assertThatThrownBy(() -> change(ledger))
          .hasMessageContainingAll("/damaged is corrupt", "restore it from a backup")
          .hasMessageNotContaining("secret");
    }
  }

  private static String one(Handle db, String query) {
    return db.select(query).mapTo(String.class).one();
  }
}
