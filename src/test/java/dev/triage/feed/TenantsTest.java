package dev.triage.feed;

import static dev.triage.testing.Rig.TESTER;
import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.alert.Alert;
import dev.triage.app.Controls;
import dev.triage.gate.PartnerStatus;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import jakarta.jms.JMSException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TenantsTest extends OnRig {
  private static final String BY_TENANT =
      """
      idempotent: true
      tenant: ${header.customer}
      auth: { bearer-file: "tokens/{tenant}" }
      """;

  private void send(String customer) {
    rig.queues().send("in", customer, Map.of("customer", customer));
  }

  private List<String> closedTenants() {
    return rig.triage().status(null, 10).tenants().get(0).shown().stream()
        .map(PartnerStatus::name)
        .toList();
  }

  @Test
  void aRevokedOrMissingTokenPausesOneCustomerUntilItsFileChanges() throws JMSException {
    rig.partner.answer(
        call -> Answer.status(call.header("Authorization").contains("revoked") ? 401 : 200));
    rig.write("tokens/acme", "acme-revoked").write("tokens/bolt", "bolt-token");
    start(TO_PARTNER, BY_TENANT, "");
    List.of("acme", "newcomer", "../triage.yaml", "bolt").forEach(this::send);
    rig.awaitSettled("in", 2);
    until("two pauses", () -> closedTenants().size() == 2);

    assertThat(closedTenants()).containsExactlyInAnyOrder("shop/acme", "shop/newcomer");
    assertThat(onlyDeadLetter("unreadable").getStringProperty("triageWhy"))
        .contains("`../triage.yaml` cannot be a tenant of shop");
    until("the alerts", () -> rig.triage().alerts().open().size() == 3);
    assertThat(rig.triage().alerts().open())
        .extracting(Alert::text)
        .anySatisfy(
            it ->
                assertThat(it)
                    .contains(
                        "At least one tenant of shop refuses the credential, status 401",
                        "shop/acme"))
        .anySatisfy(
            it ->
                assertThat(it)
                    .contains(
                        "a credential is missing",
                        "shop/newcomer",
                        "tokens/newcomer does not exist")
                    .doesNotContain("refuse"));

    rig.stop();
    rig.write("tokens/acme", "acme-token").start();
    rig.awaitSettled("in", 1);
    assertThat(closedTenants()).containsExactly("shop/newcomer");
    rig.write("tokens/newcomer", "newcomer-token");
    rig.awaitSettled("in", 2);
    assertThat(calls())
        .extracting(call -> call.body() + " " + call.header("Authorization"))
        .containsExactlyInAnyOrder(
            "acme Bearer acme-revoked",
            "bolt Bearer bolt-token",
            "acme Bearer acme-token",
            "newcomer Bearer newcomer-token");
    assertThat(rig.triage().secrets().mask("newcomer-token")).isEqualTo("***");
    assertThat(rig.triage().metrics().scrape(List.of()))
        .contains("partner=\"shop\"")
        .doesNotContain("acme");
  }

  @Test
  void anOperatorPausesOneTenantOrAll() {
    start(TO_PARTNER, "tenant: ${header.customer}", "");
    Controls controls = rig.triage().controls();
    assertThat(controls.pause("shop/a", TESTER)).startsWith("Tenant shop/a is paused.");
    controls.pause("partner:shop/b", TESTER);
    assertThatThrownBy(() -> controls.pause("shop/../a", TESTER))
        .hasMessageContaining("No feed or partner");
    List.of("a", "b", "c").forEach(this::send);
    rig.awaitSettled("in", 1);

    controls.pause("shop", TESTER);
    send("d");
    assertThat(controls.resume("shop/a", TESTER))
        .contains("resumed", "The whole of shop is still paused");
    awaitPausedWith("shop", 3);
    assertThat(rig.status("in").waiting())
        .extracting(it -> it.waitsFor())
        .contains("shop/d, which is paused");
    assertThat(bodies()).containsExactly("c");

    assertThat(controls.resume("shop", TESTER)).contains("Still paused: 1 tenant.");
    rig.awaitSettled("in", 3);
    assertThat(bodies()).containsExactlyInAnyOrder("c", "a", "d");
    assertThat(controls.resume("partner:shop/*", TESTER)).isEqualTo("Resumed 1 tenant of shop.");
    rig.awaitSettled("in", 4);
  }

  @Test
  void eachHostOfAPatternHasItsOwnCircuitAndProbe() {
    try (Partner down = Partner.start()) {
      down.answer(call -> Answer.status(429));
      rig.feed("in", "- toD: http://127.0.0.1:${header.customer}/hook")
          .settings(
              "partners: { hooks: { url: '*', circuit-after: 1, probe: /up, retry: { first-wait: 10ms } } }")
          .start();
      send(down.url().replaceAll(".*:", ""));
      until("an open circuit", () -> !closedTenants().isEmpty());
      assertThat(closedTenants()).containsExactly(down.url().replace("http://", "hooks/"));
      until(
          "the alert",
          () ->
              rig.triage().alerts().open().stream()
                  .anyMatch(it -> it.detail().contains("when a trial call succeeds")));
      send(rig.partner.url().replaceAll(".*:", ""));
      rig.awaitSettled("in", 1);

      down.answer(call -> Answer.status(200));
      rig.awaitSettled("in", 2);
      assertThat(down.calls()).extracting(Call::path).startsWith("/hook", "/up").endsWith("/hook");
      assertThat(calls()).extracting(Call::path).containsExactly("/hook");
      assertThat(rig.triage().status(null, 0).partners())
          .extracting(PartnerStatus::name)
          .containsExactly("hooks");
    }
  }
}
