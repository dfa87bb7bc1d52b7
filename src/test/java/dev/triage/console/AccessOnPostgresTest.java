package dev.triage.console;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Postgres;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class AccessOnPostgresTest {
  private static Served instance(Path folder, Postgres postgres) throws IOException {
    return Served.start(
        new Rig(folder).feed("orders", "- to: PARTNER/orders").ledger(postgres.url()));
  }

  @Test
  void aRevocationHoldsAtOnceAtAnotherInstanceAndAnOutageLocksNobodyOut(@TempDir Path folder)
      throws IOException {
    try (Postgres postgres = Postgres.start();
        Served first = instance(folder.resolve("first"), postgres);
        Served second = instance(folder.resolve("second"), postgres)) {
      Client ana =
          new Client(second.server().url(), Client.named(first, "ana", "operator").bearer());
      Client bob =
          new Client(second.server().url(), Client.named(first, "bob", "operator").bearer());
      Client bobsConsole = bob.signIn();
      assertThat(bobsConsole.get("/api/status").statusCode()).isEqualTo(200);

      first.shell().run("token", "revoke", "bob");
      assertThat(bobsConsole.get("/api/status").statusCode()).isEqualTo(401);

      postgres.stop();
      until("the outage to show", () -> !second.rig().triage().ledgerIsAvailable());
      assertThat(bob.get("/api/status").statusCode()).isEqualTo(401);
      assertThat(
              ana.signIn().shell().run("status", "--json").json().path("ledgerProblem").asText(""))
          .isNotEmpty();
      assertThat(ana.shell().run("pause", "orders", "--note", "in the outage").exit()).isZero();

      postgres.restart();
      until(
          "the pause to reach the audit trail",
          () -> first.shell().run("audit", "--who", "ana").out().contains("in the outage"));
    }
  }
}
