package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** A side call tells as much about its partner as any other call. */
class SideCallRefusalTest extends OnRig {
  private void tap(int times, String partnerKeys) {
    start("- wireTap: { uri: PARTNER/tap }", partnerKeys, QUICKLY);
    for (int i = 1; i <= times; i++) {
      assertThat(rig.gate("shop").state()).hasToString("ok");
      sendAndSettle("m");
      rig.awaitCalls(i);
      until("the side call's end", () -> rig.gate("shop").inFlight() == 0);
    }
  }

  @Test
  void theThird403InARowPauses() {
    answer(403, 403, 200, 403);
    tap(6, IDEMPOTENT);
    assertThat(rig.gate("shop").state()).hasToString("paused");
  }

  @Test
  void aPausesReasonIsMasked() {
    answer(400);
    tap(
        1,
        """
        auth: { bearer: s3cr3t-token }
        rules: [ { status: 400, then: credential, why: They have revoked s3cr3t-token. } ]
        """);
    assertThat(rig.gate("shop").why()).contains("They have revoked ***").doesNotContain("s3cr3t");
  }

  @Test
  void theMetricsCountIt() {
    answer(200, 503);
    tap(2, IDEMPOTENT);
    assertThat(rig.triage().metrics().scrape(List.of("in")).lines())
        .filteredOn(line -> line.startsWith("triage_attempts_total") && line.endsWith(" 1.0"))
        .hasSize(2)
        .anyMatch(line -> line.contains("transient"));
  }
}
