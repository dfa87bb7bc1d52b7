package dev.triage;

import static dev.triage.StoredFormatSample.CRATES;
import static dev.triage.StoredFormatSample.CRATE_KEYS;
import static dev.triage.testing.Rig.until;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.MessageProperties;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import dev.triage.testing.Shell;
import dev.triage.testing.Zips;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Ledgers and broker stores that earlier versions left. {@link StoredFormatSample} made each, as it
 * was at the time.
 */
class StoredFormatTest {
  @TempDir Path folder;
  @AutoClose final Partner depot = Partner.start();
  private Rig rig;
  private Shell shell;
  private List<String> keysBefore;

  @Test
  void format1OpensWholeAndGoesOn() throws Exception {
    unpack("format-1.zip");
    try (Served served = Served.start(rig)) {
      shell = served.shell();
      retriesPausesAndDeadLettersGoOn();
      assertThat(shell.run("dlq", "list", "--json").json()).hasSize(3);
    }
  }

  @Test
  @Tag("system")
  void format2OpensWholeAndGoesOn() throws Exception {
    unpack("format-2.zip");
    // The history and the keys expire, so the sample is always two hours old.
    Instant stopped = Instant.parse(Files.readString(folder.resolve("stopped-at.txt")));
    rig.at(stopped.plus(Duration.ofHours(2)));
    // Without its record, another selector would cost the subscription its backlog.
    rig.env.putAll(Map.of("DEPOT", depot.url(), "REGION", "south"));
    try (Served served = Served.start(rig)) {
      shell = served.shell();
      theHistoryTheJobAndTheTokenAreThere();
      retriesPausesAndDeadLettersGoOn();
      aKeyThatIsTooOldIsNotUsedAgain();
      theSubscriptionKeepsItsBacklog();
      theWaitQueuesAreReadBack();
      bothKeysAreHeld();
      assertThat(shell.run("dlq", "list", "--json").json()).hasSize(4);
    }
  }

  private void unpack(String sample) throws IOException {
    Zips.unpack(sample, folder);
    keysBefore = Files.readAllLines(folder.resolve("keys.txt"));
    rig = new Rig(folder);
    rig.env.put("SHOP", rig.partner.url());
    rig.partner.answer(call -> Answer.status(call.body().equals("waiting") ? 503 : 200));
  }

  private void retriesPausesAndDeadLettersGoOn() throws JMSException {
    // The waiting message goes on from its first attempt, under the keys that it had.
    rig.awaitSettled("prices", 1);
    assertThat(lines(rig.partner.calls())).hasSize(2).isSubsetOf(keysBefore);
    assertThat(rig.deadLetters("prices").get(1).getIntProperty("triageAttempts")).isEqualTo(2);

    assertThat(rig.gate("courier").state()).hasToString("paused");
    assertThat(shell.run("audit").out()).contains("tester", "feed:prices");

    Message letter = rig.deadLetters("charges").get(0);
    assertThat(letter.getBody(String.class)).isEqualTo("10 €");
    assertThat(letter.getObjectProperty("a.b")).isEqualTo(7);
    assertThat(listed("charges", "reason")).containsExactly("rejected", "outcome-unknown");
    assertThat(listed("prices", "reason")).containsExactly("rejected", "exhausted");
    List<String> charges = listed("charges", "id");
    assertThat(shell.run("dlq", "show", charges.get(0)).out())
        .contains("10 €", "no address", "t-1", "/shop/receipt");

    // The charge's recorded reply makes the receipt. Neither of the other two reaches a partner.
    shell.run(
        "dlq", "replay", "--yes", charges.get(0), charges.get(1), listed("prices", "id").get(0));
    shell.run("resume", "courier");
    rig.awaitSettled("parcels", 1);
    assertThat(rig.partner.calls())
        .extracting(call -> call.path() + " " + call.body())
        .containsExactly(
            "/shop/price sent",
            "/shop/price waiting",
            "/shop/receipt charge 77",
            "/courier/parcel parcel");
  }

  private void theHistoryTheJobAndTheTokenAreThere() {
    JsonNode history = shell.run("history", "--key", "sku-1", "--json").json();
    assertThat(history)
        .extracting(entry -> entry.path("outcome").asText() + " " + entry.at("/attempts/0/status"))
        .containsExactly("delivered 200", "dead-lettered 422");
    assertThat(shell.run("dlq", "jobs", "--json").json())
        .extracting(job -> job.path("action").asText() + " by " + job.path("who").asText())
        .contains("replay by tester");
    assertThat(shell.run("audit", "--key", "A").out()).contains("replay");

    Shell viewer =
        new Shell(
            Map.of(
                "TRIAGE_DATA",
                rig.data().toString(),
                "TRIAGE_TOKEN",
                StoredFormatSample.VIEWER_TOKEN));
    assertThat(viewer.run("status").exit()).isZero();
    assertThat(viewer.run("pause", "prices").err()).contains("needs the role operator");
  }

  private void aKeyThatIsTooOldIsNotUsedAgain() {
    rig.awaitSettled("bookings", 1);
    assertThat(listed("bookings", "reason")).containsExactly("outcome-unknown");
    assertThat(callsTo("/hotel/room")).isEmpty();
  }

  private void theSubscriptionKeepsItsBacklog() {
    rig.awaitSettled("news", 1);
    assertThat(callsTo("/depot/news")).extracting(Call::body).containsExactly("headline");
  }

  private void theWaitQueuesAreReadBack() {
    assertThat(rig.status("crates").onWaitQueues()).isGreaterThan(CRATES / 2);
    assertThat(shell.run("resume", "haulier/acme").exit()).isZero();
    rig.awaitSettled("crates", CRATES);
    assertThat(
            callsTo("/haulier/crate").stream()
                .map(call -> Integer.valueOf(call.body()))
                .collect(groupingBy(n -> n % CRATE_KEYS)))
        .isEqualTo(IntStream.range(0, CRATES).boxed().collect(groupingBy(n -> n % CRATE_KEYS)));
    assertThat(Set.copyOf(keysBefore))
        .filteredOn(line -> line.startsWith("/depot/label"))
        .hasSize(CRATE_KEYS)
        .isSubsetOf(lines(depot.calls()));
  }

  private void bothKeysAreHeld() {
    Message marker = rig.queues().browse("triage.holds.accounts").get(0);
    Envelope marked =
        Envelope.read(MessageProperties.of(new ActiveMqMessage((ActiveMQMessage) marker)));
    assertThat(marked.holds()).isEqualTo("A");

    assertThat(shell.run("resume", "accounts").exit()).isZero();
    rig.awaitSettled("accounts", 2);
    until("B's hold", () -> rig.status("accounts").behindHolds() == 1);
    shell.run("dlq", "replay", "--yes", "--feed", "accounts");
    rig.awaitSettled("accounts", 4);
    assertThat(callsTo("/depot/account"))
        .extracting(Call::body)
        .containsExactly("open A", "deposit A", "open B", "deposit B");
    until("no marker", () -> rig.queues().browse("triage.holds.accounts").isEmpty());
  }

  private List<String> listed(String feed, String field) {
    return shell.run("dlq", "list", "--feed", feed, "--json").json().findValuesAsText(field);
  }

  private List<Call> callsTo(String path) {
    return depot.calls().stream().filter(call -> call.path().equals(path)).toList();
  }

  private static List<String> lines(List<Call> calls) {
    return calls.stream().map(UpgradeSample::line).toList();
  }
}
