package dev.triage.console.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.ledger.sql.Ledger;
import dev.triage.ledger.sql.SessionStore;
import dev.triage.ledger.sql.TokenStore;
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
    return instance(token, namedTokens());
  }

  private Access instance(String token, NamedTokens tokens) {
    Sessions sessions = new Sessions(new SessionStore(ledger), () -> available, later::add, clock);
    return new Access(token, tokens, sessions, clock);
  }

  private NamedTokens namedTokens() {
    return new NamedTokens(new TokenStore(ledger), () -> available, clock);
  }

  @Test
  void theTokenIsKeptForItsOwnerAloneUntilAnotherIsGiven(@TempDir Path data) throws IOException {
    String token = InstanceToken.keep(data, null);

    assertThat(token).hasSizeGreaterThan(40);
    assertThat(Files.getPosixFilePermissions(data.resolve("token")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(InstanceToken.keep(data, " ")).isEqualTo(token);
    assertThat(InstanceToken.keep(data, "from-the-variable\r\n")).isEqualTo("from-the-variable");
    assertThatThrownBy(() -> InstanceToken.keep(data, "two words")).hasMessageContaining("ASCII");
    assertThatThrownBy(() -> InstanceToken.keep(data, "triage_" + "x".repeat(43)))
        .hasMessageContaining("is a named token");
  }

  @Test
  void aShortTokenIsRefusedWithItsFixWhereverItComesFrom(@TempDir Path data) throws IOException {
    assertThatThrownBy(() -> InstanceToken.keep(data, "fifteen-letters"))
        .hasMessageContainingAll("TRIAGE_TOKEN", "at least 16", "openssl rand")
        .hasMessageNotContaining("fifteen-letters");
    assertThat(data).isEmptyDirectory();

    Path file = Files.writeString(data.resolve("token"), "secret\n");
    assertThatThrownBy(() -> InstanceToken.keep(data, null))
        .hasMessageContainingAll(file.toString(), "Delete");
    assertThat(InstanceToken.keep(data, "sixteen--letters")).isEqualTo("sixteen--letters");
  }

  @Test
  void aCodeSignsInOnceAndOnlyForAWhile() {
    String code = access.newCode("the-token");
    String late = access.newCode("the-token");

    assertThat(access.identify(code)).isNull();
    assertThat(access.identify(access.signIn(code))).isNotNull();
    assertThat(access.signIn(code)).isNull();
    now = now.plus(Access.CODE_LIFETIME);
    assertThat(access.signIn(late)).isNull();
  }

  @Test
  void signingOutAtOneInstanceEndsTheSessionAtAllAndThroughRestarts() {
    Access other = instance("the-token");
    String session = access.signIn("the-token");
    String sameMoment = access.signIn("the-token");
    assertThat(other.identify(session)).isNotNull();

    assertThat(other.signOut(session)).isTrue();

    for (Access each : List.of(access, other, instance("the-token"))) {
      assertThat(each.identify(session)).isNull();
      assertThat(each.identify(sameMoment)).isNotNull();
    }
  }

  @Test
  void withTheLedgerUnavailableAnInstanceAdmitsOnlyWhatItKnowsAndRevokesLater() {
    String open = access.signIn("the-token");
    String ended = access.signIn("the-token");
    access.signOut(ended);
    available = false;

    assertThat(instance("the-token").identify(ended)).isNull();
    assertThat(access.identify(open)).isNotNull();
    String local = access.signIn("the-token");
    assertThat(access.identify(local)).isNotNull();
    assertThat(access.signOut(open)).isFalse();
    assertThat(access.identify(open)).isNull();
    later.remove().run();

    available = true;
    later.remove().run();
    assertThat(later).isEmpty();
    assertThat(instance("the-token").identify(open)).isNull();
    assertThat(access.identify(local)).isNotNull();
  }

  @Test
  void aLedgerThatFailsUnannouncedLocksNobodyOut() {
    String open = access.signIn("the-token");
    ledger.write(db -> db.execute("ALTER TABLE sessions RENAME TO gone"));
    try {
      assertThat(access.identify(open)).isNotNull();
      assertThat(access.identify(access.signIn("the-token"))).isNotNull();
      assertThat(access.signOut(open)).isFalse();
      assertThat(access.identify(open)).isNull();
    } finally {
      ledger.write(db -> db.execute("ALTER TABLE gone RENAME TO sessions"));
    }
  }

  @Test
  void aSessionOutlivesARestartButNotItsTimeOrItsToken() {
    String session = access.signIn("the-token");

    assertThat(instance("the-token").identify(session)).isNotNull();
    assertThat(instance("a-new-token").identify(session)).isNull();
    assertThat(access.identify("9" + session)).isNull();
    assertThat(access.signIn(session)).as("it cannot renew itself").isNull();
    now = now.plus(Access.SESSION_LIFETIME);
    assertThat(access.identify(session)).isNull();
  }

  @Test
  void aRevokedTokenEndsAtEveryInstanceWithItsSessionsAndCodesThoughItsNameIsUsedAgain() {
    NamedTokens elsewhere = namedTokens();
    String secret = elsewhere.create("ana", Role.VIEWER);
    String session = access.signIn(access.newCode(secret));
    String code = access.newCode(secret);
    assertThat(List.of(secret, session))
        .map(access::identify)
        .containsOnly(new Caller(Role.VIEWER, "ana", ""));

    elsewhere.revoke("ana");
    elsewhere.create("ana", Role.OPERATOR);

    assertThat(List.of(secret, session)).map(access::identify).containsOnlyNulls();
    assertThat(List.of(secret, code)).map(access::signIn).containsOnlyNulls();
  }

  @Test
  void aViewerCannotTurnItsSessionIntoAnothersAndTheStoredHashIsNoCredential() {
    NamedTokens tokens = namedTokens();
    String secret = tokens.create("reader", Role.VIEWER);
    String hash = NamedTokens.hashOf(secret);
    String other = NamedTokens.hashOf(tokens.create("writer", Role.OPERATOR));
    String session = access.signIn(secret);

    assertThat(List.of(session.replace(hash, other), session.replace("." + hash, ""), hash))
        .map(access::identify)
        .containsOnlyNulls();
    assertThat(tokens.all().toString()).contains(hash).doesNotContain(secret);
  }

  @Test
  void withTheLedgerUnavailableAnInstanceGoesByItsLastReadingOfTheTokens() {
    NamedTokens here = namedTokens();
    Access instance = instance("the-token", here);
    String kept = namedTokens().create("kept", Role.OPERATOR);
    String revoked = here.create("revoked", Role.OPERATOR);
    namedTokens().revoke("revoked");
    here.refresh();

    available = false;

    assertThat(instance.identify(instance.signIn(kept)).name()).isEqualTo("kept");
    assertThat(instance.identify(revoked)).isNull();
  }
}
