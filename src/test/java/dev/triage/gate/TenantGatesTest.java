package dev.triage.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.alert.AlertCondition;
import dev.triage.config.Config;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Secrets;
import dev.triage.gate.PartnerStatus.State;
import dev.triage.ledger.PauseStore;
import dev.triage.partner.Partner;
import dev.triage.partner.Partners;
import dev.triage.util.Scheduler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TenantGatesTest {
  @TempDir Path routes;
  private final List<PauseStore.Pause> stored = new ArrayList<>();
  private long seconds;
  private Pauses pauses;
  private Gates gates;
  private Config config;

  private final Scheduler clock =
      new Scheduler() {
        @Override
        public long millis() {
          return seconds * 1000;
        }

        @Override
        public long nanos() {
          return seconds * 1_000_000_000;
        }

        @Override
        public void afterNanos(long delay, Runnable task) {}
      };

  private final PauseStore store =
      new PauseStore() {
        @Override
        public void begin(Pause pause) {
          stored.add(pause);
        }

        @Override
        public void takeOver(String name, String why) {
          throw new AssertionError("Only an operator pauses twice.");
        }

        @Override
        public void end(String name, long now) {
          stored.removeIf(it -> it.name().equals(name));
        }

        @Override
        public List<Pause> all() {
          return List.copyOf(stored);
        }

        @Override
        public void prune(long endedBefore) {}
      };

  @BeforeEach
  void start() throws IOException {
    pauses = new Pauses(store, clock);
    gates = new Gates(pauses, clock);
    configure("");
  }

  private void configure(String keys) throws IOException {
    Files.writeString(
        routes.resolve("triage.yaml"),
        "partners: {crm: {url: 'http://crm', tenant: '${header.t}', circuit-after: 1, "
            + keys
            + "}}");
    config = Config.load(routes, Map.of());
    gates.configure(crm());
  }

  private PartnerConfig crm() {
    return config.partners().get(0);
  }

  private Gate.Permit enter(String tenant) {
    return enter(gates.of(GateId.named("crm/" + tenant), crm()));
  }

  private static Gate.Permit enter(Gate gate) {
    return gate.enter(
        new Ticket(0, true, false, false) {
          @Override
          protected void admitted(Gate.Permit permit) {
            permit.answered();
          }

          @Override
          protected void turnedAway() {
            throw new AssertionError("It waits for as long as it takes");
          }
        });
  }

  private static Gate.Miss down(Duration namedWait) {
    return new Gate.Miss("HTTP 503", namedWait, false);
  }

  private List<String> tenantsAfter(int passing) {
    for (int i = 0; i < passing; i++) {
      seconds++;
      gates.releaseIdle();
    }
    return gates.tenants().stream().map(GateId::tenant).sorted().toList();
  }

  @Test
  void onlyAGateWithNothingToRememberIsReleased() {
    enter("done").answered();
    enter("busy");
    enter("down").failed(down(null));
    enter("later").failed(down(Duration.ofHours(1)));
    enter("waiting").failed(down(null));
    assertThat(enter("waiting")).isNull();
    pauses.begin("partner:crm/paused", "Paused.", 0, null);

    assertThat(tenantsAfter(30)).contains("done");
    assertThat(tenantsAfter(1)).containsExactly("busy", "down", "later", "paused", "waiting");
    assertThat(gates.isClosed("crm/down")).isTrue();
    assertThat(tenantsAfter(600)).containsExactly("busy", "later", "paused", "waiting");
    assertThat(gates.isClosed("crm/down")).isFalse();
    assertThat(tenantsAfter(3600)).containsExactly("busy", "paused", "waiting");
  }

  @Test
  void aGateThatHasJustBeenHandedOutIsNotReleased() {
    enter("a").answered();
    tenantsAfter(30);
    gates.of(GateId.named("crm/a"), crm());
    assertThat(tenantsAfter(30)).containsExactly("a");
  }

  @Test
  void aReleaseDoesNotLetATenantExceedItsRate() throws IOException {
    configure("rate: 1/h");
    enter("a").answered();
    tenantsAfter(3000);
    assertThat(enter("a")).isNull();
    assertThat(enter("b")).isNotNull();
  }

  @Test
  void aTenantThatWasBusyHangsWithOnlyTheCallsThatItHas() {
    Gate.Permit only = enter("a");
    for (int i = 0; i < 20; i++) {
      enter("a");
    }
    only.answered();
    tenantsAfter(1);
    assertThat(Arrays.asList(enter("a"), enter("a"), enter("a"))).doesNotContainNull();

    tenantsAfter(1);
    assertThat(enter("a")).isNull();
    assertThat(gates.status().get(0).allowed()).isEqualTo(3);
  }

  @Test
  void aTenantsConcurrencyRisesOnlyWhileCallsWait() {
    for (int i = 0; i < 20; i++) {
      enter("a").answered();
    }
    Gate.Permit only = enter("a");
    for (int i = 0; i < 20; i++) {
      assertThat(enter("a")).isNull();
    }
    only.answered();
    assertThat(gates.status().get(0).allowed()).isEqualTo(16);
  }

  @Test
  void anEditChangesTheLimitsOfEveryTenant() throws IOException {
    enter("a").answered();
    configure("rate: 1/h");
    enter("a").answered();
    assertThat(enter("a")).isNull();
    assertThat(enter("b")).isNotNull();
  }

  @Test
  void aPartnersPauseClosesItsTenantsAndItsEndLeavesTheirOwn() {
    enter("a").answered();
    pauses.begin("partner:crm/b", "Paused.", 0, null);
    pauses.begin("partner:crm", "Paused.", 0, null);
    assertThat(List.of("crm/a", "crm/b", "crm/new")).allMatch(gates::isClosed);
    assertThat(gates.exists("crm/new")).isFalse();
    assertThat(gates.conditions())
        .extracting(AlertCondition::partner)
        .containsExactly("crm", "crm/*");

    pauses.end("partner:crm");
    assertThat(List.of("crm/a", "crm/b", "crm/new"))
        .filteredOn(gates::isClosed)
        .containsExactly("crm/b");
  }

  @Test
  void aPausedTenantIsReportedAfterARestartBeforeItHasAMessage() throws IOException {
    pauses.begin("partner:crm/a", "Refused.", 401, "1234");
    start();
    assertThat(gates.conditions())
        .singleElement()
        .extracting(AlertCondition::text)
        .asString()
        .contains("crm/a: Refused.", "`triage resume crm/a`");
  }

  @Test
  void aThousandTenantsThatAreDownMakeOneAlertAndOneRow() {
    for (int i = 0; i < 5_000; i++) {
      if (i < 1_000) {
        enter("t" + i).failed(down(null));
        enter("t" + i);
      } else {
        enter("t" + i).answered();
      }
    }
    enter("t7");

    assertThat(gates.conditions())
        .singleElement()
        .satisfies(
            alert -> {
              assertThat(alert.count()).isEqualTo(1_001);
              assertThat(alert.text()).startsWith("1,000 tenants: crm/t7, ").hasSizeLessThan(300);
            });
    assertThat(gates.status())
        .singleElement()
        .extracting(PartnerStatus::why, PartnerStatus::waiting)
        .containsExactly("5,000 tenants, 1,000 circuit-open", 1_001L);
    TenantsStatus tenants = gates.tenantsStatus(null, 2).get(0);
    assertThat(tenants.states()).containsEntry(State.OK, 4_000);
    assertThat(tenants.matching()).isEqualTo(1_000);
    assertThat(tenants.shown()).extracting(PartnerStatus::name).containsExactly("crm/t7", "crm/t0");
    assertThat(gates.tenantsStatus("t4999", 2).get(0).shown()).hasSize(1);
  }

  @Test
  void unlistedHostsAfterTheFirstFiftyAreCountedTogetherAndReleased() {
    try (Partners partners = new Partners(config, new Secrets(), clock)) {
      for (int i = 0; i < 200; i++) {
        Partner host = partners.at("http://h" + i + ".example/x");
        enter(gates.of(host.gate(), host.config())).failed(down(null));
      }
      pauses.begin("partner:h199.example", "Paused.", 0, null);
      assertThat(gates.status())
          .hasSize(52)
          .extracting(PartnerStatus::name)
          .contains("(unlisted)", "h49.example");
      assertThat(tenantsAfter(0)).hasSize(150);
      assertThat(tenantsAfter(601)).containsExactly("h199.example");
    }
  }
}
