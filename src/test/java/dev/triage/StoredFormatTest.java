package dev.triage;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import dev.triage.testing.Shell;
import dev.triage.testing.Zips;
import jakarta.jms.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A ledger and a broker store that an earlier version left, as {@link StoredFormatSample} made
 * them.
 */
class StoredFormatTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = "format-1.zip")
  void everythingStoredOpensWholeAndGoesOn(String sample) throws Exception {
    Zips.unpack(sample, folder);
    List<String> keysBefore = Files.readAllLines(folder.resolve("keys.txt"));
    Rig rig = new Rig(folder);
    rig.env.put("SHOP", rig.partner.url());
    rig.partner.answer(call -> Answer.status(call.body().equals("waiting") ? 503 : 200));
    try (Served served = Served.start(rig)) {
      Shell shell = served.shell();

      // The waiting message goes on from its first attempt, under the keys that it had.
      rig.awaitSettled("prices", 1);
      assertThat(lines(rig.partner.calls())).hasSize(2).isSubsetOf(keysBefore);
      assertThat(rig.deadLetters("prices").get(1).getIntProperty("triageAttempts")).isEqualTo(2);

      assertThat(rig.gate("courier").state()).hasToString("paused");
      assertThat(shell.run("audit").out()).contains("tester", "feed:prices");

      Message letter = rig.deadLetters("charges").get(0);
      assertThat(letter.getBody(String.class)).isEqualTo("10 €");
      assertThat(letter.getObjectProperty("a.b")).isEqualTo(7);
      JsonNode listed = shell.run("dlq", "list", "--json").json();
      assertThat(listed.findValuesAsText("reason"))
          .containsExactly("rejected", "outcome-unknown", "rejected", "exhausted");
      List<String> ids = listed.findValuesAsText("id");
      assertThat(shell.run("dlq", "show", ids.get(0)).out())
          .contains("10 €", "no address", "t-1", "/shop/receipt");

      // The charge's recorded reply makes the receipt. Neither of the other two reaches a partner.
      shell.run("dlq", "replay", "--yes", ids.get(0), ids.get(1), ids.get(2));
      shell.run("resume", "courier");
      rig.awaitSettled("parcels", 1);
      assertThat(rig.partner.calls())
          .extracting(call -> call.path() + " " + call.body())
          .containsExactly(
              "/shop/price sent",
              "/shop/price waiting",
              "/shop/receipt charge 77",
              "/courier/parcel parcel");
      assertThat(shell.run("dlq", "list", "--json").json()).hasSize(3);
    }
  }

  private static List<String> lines(List<Call> calls) {
    return calls.stream().map(call -> call.path() + " " + call.body() + " " + call.key()).toList();
  }
}
