package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Postgres;
import dev.triage.testing.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("system")
class RestoredPostgresTest extends OnRig {
  private static final int CHARGES = 40;

  @Test
  void aRestoreUnderTwoInstancesThatShareAFeedChargesNobodyAgain() throws Exception {
    String steps = "- to: PARTNER/charge\n- to: PARTNER/receipt?httpMethod=PUT";
    rig.partner.answer(
        call -> Answer.status(call.path().equals("/charge") ? 200 : 503).body(call.body()));
    try (Postgres postgres = Postgres.start();
        Rig joined = new Rig(folder.resolve("joined"))) {
      shareFeedWith(joined, steps, postgres.newDatabase("ledger"));
      postgres.backUp("ledger");
      for (int i = 0; i < CHARGES; i++) {
        rig.queues().send("in", "charge " + i, Map.of("odd", i % 2 == 1));
      }
      until("every receipt", () -> bodies("/receipt").stream().distinct().count() == CHARGES);
      assertThat(joined.status("in").held()).isEqualTo(CHARGES / 2);

      postgres.restore("ledger");

      until(
          "the messages to run again",
          () -> rig.deadLetters("in").size() == CHARGES || bodies("/charge").size() > CHARGES);
      assertThat(bodies("/charge")).hasSize(CHARGES);
      rig.queues().send("in", "a new message", Map.of("odd", true));
      until("its receipt", () -> bodies("/receipt").contains("a new message"));
      rig.stop();
    }
  }

  private List<String> bodies(String path) {
    return calls().stream().filter(call -> call.path().equals(path)).map(Call::body).toList();
  }
}
