package dev.triage.ledger.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.ledger.LedgerException;
import dev.triage.ledger.LedgerSession;
import dev.triage.util.Clock;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
  @TempDir Path folder;

  @Test
  void aLedgerOfTheFirstReleaseOpensWhole() throws Exception {
    assertMigrates(Ledger.urlIn(folder));
  }

  static void assertMigrates(String url) throws Exception {
    Flyway.configure().dataSource(url, null, null).locations("ledger").target("1").load().migrate();
    execute(url, "INSERT INTO identity VALUES (1, 'first')");
    execute(url, "INSERT INTO calls VALUES ('key', 'm', 'charge', 'f', 0, 'c', 'reply', 1)");
    try (Ledger ledger = Ledger.open(url, Clock.system());
        LedgerSession session = ledger.openSession()) {
      assertThat(session.ledgerId()).isEqualTo("first");
      assertThat(ledger.calls().find("key").orElseThrow().reply()).isEqualTo("reply");
    }
  }

  @Test
  void aChangeMovesTheProgressAndHousekeepingDoesNot() {
    try (Ledger ledger = Ledger.open(Ledger.urlIn(folder), Clock.system())) {
      String before = ledger.progress();
      ledger.ownerBeats().raise("in");
      new AlertRows(ledger).apply(List.of());
      ledger.calls().prune(0);
      ledger.attempts().prune(0);
      ledger.pauses().prune(0);
      ledger.catchUp();
      assertThat(ledger.progress()).isEqualTo(before);

      change(ledger);
      assertThat(ledger.progress()).isNotEqualTo(before);
      assertThat(ledger.hasReached(ledger.progress())).isTrue();
      assertThat(ledger.hasReached(ledger.progress() + "0")).isFalse();
      assertThat(ledger.hasReached("not a progress")).isFalse();
    }
  }

  @Test
  void theLossOfOneCommitStopsEveryInstanceUntilItsSessionsAreClosed() throws Exception {
    String url = Ledger.urlIn(folder);
    try (Ledger busy = Ledger.open(url, Clock.system());
        Ledger idle = Ledger.open(url, Clock.system())) {
      LedgerSession busySession = busy.openSession();
      LedgerSession idleSession = idle.openSession();
      change(busy);
      execute(url, "backup to " + folder.resolve("backup"));
      change(busy);
      execute(url, "restore from " + folder.resolve("backup"));

      for (Ledger ledger : List.of(busy, idle, busy, idle)) {
        assertThatThrownBy(() -> ledger.calls().find("key")).hasMessageContaining("back in time");
        assertThatThrownBy(() -> change(ledger)).hasMessageContaining("back in time");
      }
      assertThat(busySession.isCurrent()).isFalse();
      assertThat(idleSession.isCurrent()).isFalse();
      busySession.close();
      idleSession.close();
      change(busy);
      change(idle);
      assertThat(busy.openSession().ledgerId())
          .isEqualTo(idle.openSession().ledgerId())
          .isNotEqualTo(busySession.ledgerId());
    }
  }

  @Test
  void aCorruptFileIsNamedAtStartWithWhatToDo() throws Exception {
    Path data = Files.createDirectory(folder.resolve("my data"));
    Files.writeString(data.resolve("ledger.db"), "not a database ".repeat(500));
    assertThatThrownBy(() -> Ledger.open(Ledger.urlIn(data), Clock.system()))
        .hasMessageContainingAll(data.resolve("ledger.db") + " is corrupt", "move that file");
  }

  @Test
  void aCorruptTableIsNamedWhenItIsReadAndTheFileIsNotUsedAgain() throws Exception {
    String url = Ledger.urlIn(folder);
    long page;
    try (Ledger ledger = Ledger.open(url, Clock.system())) {
      String where = "SELECT rootpage FROM sqlite_master WHERE name = 'pauses'";
      page = ledger.read(db -> db.select(where).mapTo(Long.class).one());
    }
    Path file = folder.resolve("ledger.db");
    try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
      bytes.seek((page - 1) * 4096);
      bytes.write(new byte[4096]);
    }
    try (Ledger ledger = Ledger.open(url, Clock.system())) {
      change(ledger);
      assertThatThrownBy(() -> ledger.pauses().all())
          .hasMessageContainingAll(file + " is corrupt", "move that file");
      assertThatThrownBy(() -> change(ledger)).hasMessageContaining(file + " is corrupt");
    }
  }

  @Test
  void aLedgerThatRefusesWritesFailsItsCheckUntilItTakesOne() throws Exception {
    String url = Ledger.urlIn(folder);
    try (Ledger ledger = Ledger.open(url, Clock.system())) {
      execute(
          url, "CREATE TRIGGER no BEFORE UPDATE ON writers BEGIN SELECT RAISE(ABORT, 'no'); END");
      assertThatThrownBy(() -> change(ledger)).isInstanceOf(LedgerException.class);
      assertThat(ledger.pauses().all()).isEmpty();
      assertThatThrownBy(ledger::checkWritable).hasMessageContaining("ledger.db");
      execute(url, "DROP TRIGGER no");
      ledger.checkWritable();
    }
  }

  static void change(Ledger ledger) {
    ledger.attempts().save("in", "message", "step", "{}");
  }

  static void execute(String url, String sql) throws Exception {
    try (Connection db = DriverManager.getConnection(url);
        Statement statement = db.createStatement()) {
      statement.executeUpdate(sql);
    }
  }
}
