package dev.triage.history;

import static dev.triage.testing.Rig.route;
import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import dev.triage.testing.TriageProcess.Result;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class HistoryIT {
  private static final int MESSAGES = 1_200;

  @TempDir Path folder;

  @Test
  void aCleanStopLeavesItCompleteAndAKillLeavesAGap() throws Exception {
    try (Partner partner = Partner.startUnrecorded();
        TriageProcess triage = new TriageProcess(folder)) {
      triage.write("orders.camel.yaml", route("jms:queue:orders", "- to: " + partner.url()));
      triage.start().awaitReady();
      try (Queues queues = new Queues(triage.brokerUrl())) {
        queues.sendAll("orders", MESSAGES, (session, n) -> session.createTextMessage("" + n));
      }
      until("the deliveries", () -> triage.feed("orders").path("delivered").asInt() == MESSAGES);
      triage.terminate();

      Result complete = triage.start().awaitReady().cli("history", "--json");
      assertThat(Set.copyOf(complete.json().findValuesAsText("id"))).hasSize(MESSAGES);
      assertThat(complete.err()).isEmpty();
      triage.kill();

      Result afterKill = triage.start().awaitReady().cli("history", "--json");
      assertThat(afterKill.json()).isEqualTo(complete.json());
      assertThat(afterKill.err()).contains("may have a gap from", "killed");
    }
  }
}
