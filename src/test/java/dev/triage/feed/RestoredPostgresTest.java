package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.messaging.activemq.ActiveMqBroker;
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
    String settings =
        """
        partners: { shop: { url: "PARTNER/", circuit-after: 0 } }
        feeds: { in: { order: none, retry: { attempts: 500, first-wait: 1s, multiplier: 1 } } }
        """;
    rig.partner.answer(
        call -> Answer.status(call.path().equals("/charge") ? 200 : 503).body(call.body()));
    try (Postgres postgres = Postgres.start();
        Rig joined = new Rig(folder.resolve("joined"))) {
      String ledger = postgres.newDatabase("ledger");
      joined.broker(rig.brokerUrl(), ActiveMqBroker.Access.OPEN);
      for (Rig instance : List.of(rig, joined)) {
        // The broker would give them all to its first consumer.
        String from = "jms:queue:in?selector=" + (instance == joined ? "odd" : "NOT odd");
        instance.write(
            "in.camel.yaml", Rig.route(from, steps.replace("PARTNER", rig.partner.url())));
        instance.settings(settings.replace("PARTNER", rig.partner.url())).ledger(ledger).start();
      }
      until("the second instance to join", () -> joined.status("in").state().equals("running"));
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
