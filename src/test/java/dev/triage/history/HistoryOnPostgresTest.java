package dev.triage.history;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.ledger.LedgerException;
import dev.triage.ledger.sql.Ledger;
import dev.triage.testing.Postgres;
import dev.triage.util.Clock;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("system")
class HistoryOnPostgresTest extends HistoryTest {
  private static final AtomicInteger DATABASES = new AtomicInteger();
  private static Postgres postgres;
  private String name;

  @BeforeAll
  static void startServer() {
    postgres = Postgres.start();
  }

  @AfterAll
  static void stopServer() {
    postgres.close();
  }

  @Override
  @BeforeEach
  void chooseDatabase() {
    name = "history" + DATABASES.incrementAndGet();
    url = postgres.newDatabase(name);
  }

  @Override
  String historyUrl() {
    return url;
  }

  @Test
  void besideTheLedgerAnInstanceIsAGapOnlyWhileItIsSilent() {
    Ledger.open(url, Clock.system()).close();
    Instance first = start();
    Instance second = start();
    assertThat(all(second).gaps()).isEmpty();
    now += 1_000;
    first.history().flush();
    long lastWrite = now;

    now += 9_000;
    assertThat(all(second).gaps()).isEmpty();
    now += 2_000;
    assertThat(all(second).gaps()).containsExactly(new Gap(lastWrite, null, Gap.Cause.STOPPED));

    deliver(first, "late", "1");
    first.history().flush();
    assertThat(all(second).gaps()).isEmpty();
    assertThat(all(second).entries()).hasSize(1);
    Ledger.open(url, Clock.system()).close();
  }

  @Test
  void aRestoreUnderARunningInstanceLeavesAGap() {
    Instance on = start();
    long backedUp = now;
    postgres.backUp(name);
    now += HOUR / 4;
    deliver(on, "lost", "1");
    on.history().flush();
    postgres.restore(name);
    now += 1_000;
    deliver(on, "kept", "2");

    until("the history to be written again", () -> isWritten(on));

    assertThat(all(on).entries()).extracting(Entry::id).containsExactly("kept");
    assertThat(all(on).gaps()).containsExactly(new Gap(backedUp, now, Gap.Cause.RESTORED));
  }

  private static boolean isWritten(Instance on) {
    on.history().flush();
    try {
      return all(on).problem() == null;
    } catch (LedgerException e) {
      return false;
    }
  }
}
