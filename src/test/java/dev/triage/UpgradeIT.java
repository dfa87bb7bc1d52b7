package dev.triage;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.TriageProcess;
import dev.triage.testing.Zips;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A data folder that a release left, as {@link UpgradeSample} made it. */
class UpgradeIT {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = "release-0.1.0.zip")
  void itsWorkIsFinishedUnderTheSameKeysAndNoChargeIsRepeated(String sample) throws Exception {
    Zips.unpack(sample, folder);
    List<String> before = Files.readAllLines(folder.resolve("calls.txt"));
    try (Partner partner = Partner.start();
        TriageProcess triage = new TriageProcess(folder).env("SHOP", partner.url())) {
      triage.start().awaitReady();
      assertThat(triage.partner("courier").path("state").asText()).isEqualTo("paused");
      triage.cli("resume", "courier");
      for (String feed : List.of("escaped", "alike", "parts", "paused")) {
        until(feed, () -> triage.feed(feed).path("delivered").asInt() == 1);
      }
      assertThat(partner.calls().stream().map(UpgradeSample::line)).hasSize(4).isSubsetOf(before);

      triage.cli("dlq", "replay", "--all", "--yes");

      assertThat(partner.calls().subList(4, partner.calls().size()))
          .extracting(Call::body)
          .containsExactly("paid rejected");
      assertThat(triage.cli("dlq", "list", "--json").json().findValuesAsText("reason"))
          .containsExactly("outcome-unknown");
    }
  }
}
