package dev.triage.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ledger that knows of the charges in flight is not the one that meets them again. */
@Tag("system")
class SeparateLedgersIT {
  private static final int CHARGES = 40;

  @TempDir Path folder;
  private final Partner partner = Partner.start();
  private final CompletableFuture<Answer> bank = new CompletableFuture<>();

  @AfterEach
  void stop() {
    partner.close();
  }

  @Test
  void anInstanceWithItsOwnLedgerStandsBySaysSoAndChargesNobodyTwice() throws Exception {
    try (BrokerProcess broker = BrokerProcess.current(folder).start();
        Queues queues = new Queues(broker.url());
        TriageProcess first = Shop.in(folder.resolve("first"), partner).broker(broker.url());
        TriageProcess second = Shop.in(folder.resolve("second"), partner).broker(broker.url())) {
      first.start().awaitReady();
      List<String> inFlight = chargesInFlight(queues);
      second.start().awaitReady();
      Wait.until("a standby", () -> second.feed("charges").path("why").asText().contains("ledger"));
      assertThat(second.feed("charges").path("state").asText()).isEqualTo("standby");

      first.kill();

      assertNobodyIsChargedTwice(queues, inFlight);
    }
  }

  @Test
  void aLostLedgerChargesNobodyTwice() throws Exception {
    try (TriageProcess triage = Shop.in(folder, partner);
        Queues queues = new Queues(triage.brokerUrl())) {
      triage.start().awaitReady();
      List<String> inFlight = chargesInFlight(queues);

      triage.kill();
      Files.delete(triage.data().resolve("ledger.db"));
      Files.deleteIfExists(triage.data().resolve("ledger.db-wal"));
      Files.deleteIfExists(triage.data().resolve("ledger.db-shm"));
      triage.start().awaitReady();

      assertNobodyIsChargedTwice(queues, inFlight);
    }
  }

  @Test
  void aCleanStopWithAReceiptWaitingChargesNobodyTwiceOnAnotherLedger() throws Exception {
    partner.answer(
        call ->
            call.path().equals("/orders") && call.body().equals("first")
                ? Answer.status(503).header("Retry-After", "3600")
                : Answer.status(200).body(call.body()));
    try (BrokerProcess broker = BrokerProcess.current(folder).start();
        Queues queues = new Queues(broker.url());
        TriageProcess first = withReceipts(folder.resolve("first")).broker(broker.url());
        TriageProcess second = withReceipts(folder.resolve("second")).broker(broker.url())) {
      first.start().awaitReady();
      queues.send("charges", "first");
      // The last message received is settled, which is when a broker flags none of the others.
      queues.send("charges", "last");
      Wait.until("both receipts", () -> Shop.bodies(partner, "/orders").size() == 2);

      first.terminate();
      partner.answer(call -> Answer.status(200));
      second.start().awaitReady();
      Shop.awaitEmpty(queues, "charges");

      assertThat(Shop.bodies(partner, "/charges")).containsExactlyInAnyOrder("first", "last");
      assertThat(Shop.deadBodies(queues, "charges", "outcome-unknown")).containsExactly("first");
    }
  }

  private TriageProcess withReceipts(Path home) throws Exception {
    TriageProcess triage = Shop.in(home, partner);
    String route = Files.readString(triage.routes().resolve("charges.camel.yaml"));
    String receipt = "        - to: " + partner.url() + "/orders?httpMethod=POST\n";
    return triage.write("charges.camel.yaml", route + receipt);
  }

  private List<String> chargesInFlight(Queues queues) {
    partner.answer(call -> bank.join());
    queues.sendAll("charges", CHARGES, (session, i) -> session.createTextMessage("charge " + i));
    Wait.until("16 charges in flight", () -> partner.atOnce() == 16);
    return Shop.bodies(partner, "/charges");
  }

  private void assertNobodyIsChargedTwice(Queues queues, List<String> inFlight) throws Exception {
    bank.complete(Answer.status(200));
    Shop.awaitEmpty(queues, "charges");
    queues.send("charges", "a new one");
    Shop.awaitEmpty(queues, "charges");

    List<String> charged = Shop.bodies(partner, "/charges");
    List<String> dead = Shop.deadBodies(queues, "charges", "outcome-unknown");
    assertThat(charged).doesNotHaveDuplicates().contains("a new one");
    assertThat(dead).containsAll(inFlight);
    Set<String> accountedFor = new HashSet<>(charged);
    accountedFor.addAll(dead);
    assertThat(accountedFor).hasSize(CHARGES + 1);
  }
}
