package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Postgres;
import dev.triage.testing.Rig;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A message has been charged and waits for its receipt. Others were only read ahead. */
class CleanStopTest extends OnRig {
  private static final String STEPS = "- to: PARTNER/charge\n- to: PARTNER/receipt?httpMethod=PUT";
  private static final String FEED =
      "order: key\nkey: ${header.key}\nretry: { attempts: 500, first-wait: 500ms }";

  @Test
  void aNewLedgerDoubtsOnlyTheMessageThatHadBegunACallThoughItIsLostTwice() throws Exception {
    int readAhead = 50;
    holdReceipts();
    start(STEPS, UNSAFE, FEED);
    rig.queues().send("in", "charged", Map.of("key", "a"));
    for (int i = 0; i < readAhead; i++) {
      rig.queues().send("in", "read ahead " + i, Map.of("key", "a"));
    }
    until("all of them", () -> rig.status("in").held() == readAhead + 1 && calls().size() > 1);
    rig.stop();
    deleteLedger();

    // This process receives none of them, and must pass on what the first one knew.
    rig.write("in.camel.yaml", Rig.route("jms:queue:in?selector=other", "- log: other")).start();
    rig.stop();
    deleteLedger();

    answer(200);
    start(STEPS, UNSAFE, FEED);
    rig.awaitSettled("in", readAhead + 1);
    assertThat(onlyDeadLetter("outcome-unknown").getBody(String.class)).isEqualTo("charged");
    assertThat(charges()).hasSize(readAhead + 1).doesNotHaveDuplicates();
  }

  @Test
  @Tag("system")
  void theLastOfTwoInstancesToStopRecordsTheCallsOfBoth() throws Exception {
    rig.partner.answer(
        call -> Answer.status(isChargeOf("charged", call) ? 200 : 429).body(call.body()));
    try (Postgres postgres = Postgres.start();
        Rig joined = new Rig(folder.resolve("joined"))) {
      shareFeedWith(joined, STEPS, postgres.newDatabase("lost"));
      rig.queues().send("in", "charged by the owner", Map.of("odd", false));
      rig.queues().send("in", "declined", Map.of("odd", false));
      until(
          "both",
          () -> charges().contains("declined") && charges().contains("charged by the owner"));
      rig.stop();
      rig.queues().send("in", "charged after the owner's stop", Map.of("odd", true));
      until("its charge", () -> charges().contains("charged after the owner's stop"));
      joined.stop();

      answer(200);
      rig.feed("in", STEPS).ledger(postgres.newDatabase("empty")).start();
      rig.awaitSettled("in", 3);
      assertThat(deadBodies())
          .containsExactlyInAnyOrder("charged by the owner", "charged after the owner's stop");
      rig.stop();
    }
  }

  private void holdReceipts() {
    rig.partner.answer(call -> Answer.status(isChargeOf("", call) ? 200 : 503).body(call.body()));
  }

  private static boolean isChargeOf(String start, Call call) {
    return call.path().equals("/charge") && call.body().startsWith(start);
  }

  private List<String> charges() {
    return calls().stream().filter(call -> isChargeOf("", call)).map(Call::body).toList();
  }

  private List<String> deadBodies() throws JMSException {
    List<String> bodies = new ArrayList<>();
    for (Message letter : rig.deadLetters("in")) {
      bodies.add(letter.getBody(String.class));
    }
    return bodies;
  }

  private void deleteLedger() throws IOException {
    for (String suffix : List.of("", "-wal", "-shm")) {
      Files.deleteIfExists(rig.data().resolve("ledger.db" + suffix));
    }
  }
}
