package dev.triage.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.ledger.sql.Ledger;
import dev.triage.ledger.sql.SessionStore;
import dev.triage.testing.SuppliedClock;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessTest {
  private Instant now = Instant.parse("2027-01-01T03:00:00Z");
  private final Queue<Runnable> later = new ArrayDeque<>();
  private final Clock clock = new SuppliedClock(() -> now.toEpochMilli());
  private boolean available = true;
  private static Ledger ledger;
  private final Access access = instance("the-token");

  @BeforeAll
  static void openLedger(@TempDir Path folder) {
    ledger = Ledger.open(Ledger.urlIn(folder), Clock.system());
  }

  @AfterAll
  static void closeLedger() {
    ledger.close();
  }

  /** Another instance on the same ledger, or this one after a restart. */
  private Access instance(String token) {
    Sessions sessions = new Sessions(new SessionStore(ledger), () -> available, later::add, clock);
    return new Access(token, sessions, clock);
  }

  @Test
  void theTokenIsKeptForItsOwnerAloneUntilAnotherIsGiven(@TempDir Path data) throws IOException {
    String token = Access.keepToken(data, null);

    assertThat(token).hasSizeGreaterThan(40);
    assertThat(Files.getPosixFilePermissions(data.resolve("token")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(Access.keepToken(data, " ")).isEqualTo(token);
    assertThat(Access.keepToken(data, "from-the-variable\r\n")).isEqualTo("from-the-variable");
    assertThatThrownBy(() -> Access.keepToken(data, "two words")).hasMessageContaining("ASCII");
  }

  @Test
  void aShortTokenIsRefusedWithItsFixWhereverItComesFrom(@TempDir Path data) throws IOException {
    assertThatThrownBy(() -> Access.keepToken(data, "fifteen-letters"))
        .hasMessageContainingAll("TRIAGE_TOKEN", "at least 16", "openssl rand")
        .hasMessageNotContaining("fifteen-letters");
    assertThat(data).isEmptyDirectory();

    Path file = Files.writeString(data.resolve("token"), "secret\n");
    assertThatThrownBy(() -> Access.keepToken(data, null))
        .hasMessageContainingAll(file.toString(), "Delete");
    assertThat(Access.keepToken(data, "sixteen--letters")).isEqualTo("sixteen--letters");
  }

  @Test
  void aCodeSignsInOnceAndOnlyForAWhile() {
    String code = access.newCode();
    String late = access.newCode();

    assertThat(access.admits(code)).isFalse();
    assertThat(access.admits(access.signIn(code))).isTrue();
    assertThat(access.signIn(code)).isNull();
    now = now.plus(Access.CODE_LIFETIME);
    assertThat(access.signIn(late)).isNull();
  }

  @Test
  void signingOutAtOneInstanceEndsTheSessionAtAllAndThroughRestarts() {
    Access other = instance("the-token");
    String session = access.signIn("the-token");
    String sameMoment = access.signIn("the-token");
    assertThat(other.admits(session)).isTrue();

    assertThat(other.signOut(session)).isTrue();

    for (Access each : List.of(access, other, instance("the-token"))) {
      assertThat(each.admits(session)).isFalse();
      assertThat(each.admits(sameMoment)).isTrue();
    }
  }

  @Test
  void withTheLedgerUnavailableAnInstanceAdmitsOnlyWhatItKnowsAndRevokesLater() {
    String open = access.signIn("the-token");
    String ended = access.signIn("the-token");
    access.signOut(ended);
    available = false;

    assertThat(instance("the-token").admits(ended)).isFalse();
    assertThat(access.admits(open)).isTrue();
    String local = access.signIn("the-token");
    assertThat(access.admits(local)).isTrue();
    assertThat(access.signOut(open)).isFalse();
    assertThat(access.admits(open)).isFalse();
    later.remove().run();

    available = true;
    later.remove().run();
    assertThat(later).isEmpty();
    assertThat(instance("the-token").admits(open)).isFalse();
    assertThat(access.admits(local)).isTrue();
  }

  @Test
  void aLedgerThatFailsUnannouncedLocksNobodyOut() {
    String open = access.signIn("the-token");
    ledger.write(db -> db.execute("ALTER TABLE sessions RENAME TO gone"));
    try {
      assertThat(access.admits(open)).isTrue();
      assertThat(access.admits(access.signIn("the-token"))).isTrue();
      assertThat(access.signOut(open)).isFalse();
      assertThat(access.admits(open)).isFalse();
    } finally {
      ledger.write(db -> db.execute("ALTER TABLE gone RENAME TO sessions"));
    }
  }

  @Test
  void aSessionOutlivesARestartButNotItsTimeOrItsToken() {
    String session = access.signIn("the-token");

    assertThat(instance("the-token").admits(session)).isTrue();
    assertThat(instance("a-new-token").admits(session)).isFalse();
    assertThat(access.admits("9" + session)).isFalse();
    assertThat(access.signIn(session)).as("it cannot renew itself").isNull();
    now = now.plus(Access.SESSION_LIFETIME);
    assertThat(access.admits(session)).isFalse();
  }
}
