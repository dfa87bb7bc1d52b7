package dev.triage.partner;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.config.Config;
import dev.triage.config.Secrets;
import dev.triage.gate.Gate;
import dev.triage.gate.Gates;
import dev.triage.gate.Pauses;
import dev.triage.gate.Ticket;
import dev.triage.ledger.sql.Ledger;
import dev.triage.util.Clock;
import dev.triage.util.Scheduler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A credential changes at an awkward moment. */
class CredentialWatchTest {
  @TempDir Path folder;
  private Ledger ledger;
  private Gates gates;
  private CredentialWatch watch;

  @BeforeEach
  void open() {
    ledger = Ledger.open(Ledger.urlIn(folder), Clock.system());
    Scheduler stopped =
        new Scheduler() {
          @Override
          public long millis() {
            return nanos() / 1_000_000;
          }

          @Override
          public long nanos() {
            return 0;
          }

          @Override
          public void afterNanos(long delay, Runnable task) {
            throw new AssertionError("No call has to wait");
          }
        };
    Pauses pauses = new Pauses(ledger.pauses(), stopped);
    gates = new Gates(pauses, stopped);
    watch = new CredentialWatch(gates, pauses, ledger.audit());
  }

  @AfterEach
  void close() {
    ledger.close();
  }

  private Partners settings(String auth) throws IOException {
    Files.writeString(
        folder.resolve("triage.yaml"),
        "partners: {shop: {url: http://shop, auth: {" + auth + "}}}");
    return new Partners(Config.load(folder, Map.of()), new Secrets(), Clock.system());
  }

  private Partner adopt(String auth) throws IOException {
    Partners partners = settings(auth);
    watch.adopt(partners);
    return partners.named("shop");
  }

  private Gate.Permit permit(Partner partner) {
    return gates
        .of(partner.gate(), partner.config())
        .enter(
            new Ticket(0, true, false, false) {
              @Override
              protected void admitted(Gate.Permit permit) {
                throw new AssertionError("No call has to wait");
              }

              @Override
              protected void turnedAway() {
                throw new AssertionError("The circuit is closed");
              }
            });
  }

  private boolean isPausedAfterALook(Partner partner) {
    watch.look();
    return gates.of(partner.gate(), partner.config()).isPaused();
  }

  private Partners adoptShops(String file) throws IOException {
    Files.writeString(
        folder.resolve("triage.yaml"),
        "partners: {shops: {url: 'http://*.shop', auth: {bearer-file: '" + file + "'}}}");
    Partners partners = new Partners(Config.load(folder, Map.of()), new Secrets(), Clock.system());
    watch.adopt(partners);
    return partners;
  }

  @ParameterizedTest
  @CsvSource({"token, token", "{tenant}, a.shop"})
  void aTenantStaysPausedOnlyWhileTheRefusedSecretIsInUse(String setting, String name)
      throws IOException {
    Path file = Files.writeString(folder.resolve(name), "first-token");
    Partners partners = adoptShops(setting);
    Partner tenant = partners.named("shops/a.shop");
    Gate.Permit early = permit(tenant);
    Files.writeString(file, "second-token");
    watch.refused(tenant, early, "401", 401);
    early.release();
    assertThat(isPausedAfterALook(tenant)).isFalse();

    watch.refused(tenant, permit(tenant), "401", 401);
    assertThat(isPausedAfterALook(tenant)).isTrue();
    assertThat(isPausedAfterALook(partners.named("shops/b.shop"))).isFalse();
    Files.writeString(file, "third-token");
    assertThat(isPausedAfterALook(tenant)).isFalse();
    assertThat(tenant.credentials().headers()).containsValue("Bearer third-token");
  }

  @Test
  void anIdleTenantsCredentialsGoWithItsGate() throws IOException {
    Path file = Files.writeString(folder.resolve("a.shop"), "a-token");
    Partners partners = adoptShops("{tenant}");
    permit(partners.named("shops/a.shop")).answered();
    Files.delete(file);
    for (int second = 0; second <= 30; second++) {
      assertThat(partners.named("shops/a.shop").credentials().headers())
          .containsValue("Bearer a-token");
      watch.look();
      watch.releaseIdle();
    }
    assertThatThrownBy(partners.named("shops/a.shop").credentials()::headers)
        .hasMessageContaining("a.shop does not exist");
  }

  @Test
  void aRefusalOfTheOldSecretDoesNotPauseTheNewOne() throws IOException {
    Path file = Files.writeString(folder.resolve("token"), "old-token");
    Partner shop = adopt("bearer-file: token");
    Gate.Permit early = permit(shop);
    Files.writeString(file, "new-token");
    watch.look();

    watch.refused(shop, early, "401", 401);
    assertThat(isPausedAfterALook(shop)).isFalse();

    watch.refused(shop, permit(shop), "401", 401);
    assertThat(isPausedAfterALook(shop)).isTrue();
  }

  @Test
  void aCallOfReplacedSettingsPausesOnlyIfItsCredentialIsStillInUse() throws IOException {
    Partner first = adopt("bearer: old-token");
    Partner second = adopt("bearer: new-token");
    Partner third = adopt("bearer: new-token");

    watch.refused(first, permit(first), "401", 401);
    assertThat(isPausedAfterALook(third)).isFalse();

    watch.refused(second, permit(second), "401", 401);
    assertThat(isPausedAfterALook(third)).isTrue();
  }

  @Test
  void aLookThatBeganBeforeAnEditDoesNotEndThePauseOfTheNewCredential() throws Exception {
    Partner before = adopt("bearer: old-token");
    Partners edited = settings("bearer: new-token");
    Thread look = new Thread(watch::look);
    Thread edit = new Thread(() -> watch.adopt(edited));
    synchronized (before.credentials()) {
      look.start();
      until("the look to reach the old credential", () -> look.getState() == Thread.State.BLOCKED);
      edit.start();
      until("the edit to end or wait", () -> edit.getState() != Thread.State.RUNNABLE);
    }
    look.join();
    edit.join();

    Partner shop = edited.named("shop");
    watch.refused(shop, permit(shop), "401", 401);

    assertThat(isPausedAfterALook(shop)).isTrue();
  }
}
