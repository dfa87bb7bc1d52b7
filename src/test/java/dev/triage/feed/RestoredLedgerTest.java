package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.activemq.Browse;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Served;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Forty messages have been charged and wait for their receipts, and the ledger forgets it. */
class RestoredLedgerTest extends OnRig {
  private static final int CHARGES = 40;
  private static final String STEPS = "- to: PARTNER/charge\n- to: PARTNER/receipt?httpMethod=PUT";
  private static final String PATIENTLY =
      "retry: { attempts: 500, first-wait: 500ms, multiplier: 1 }";

  @BeforeEach
  void writeRoutes() {
    write(STEPS, UNSAFE + "\ncircuit-after: 0", PATIENTLY);
  }

  @Test
  void aBackupChargesNobodyAgainThoughTheFeedComesBackAfterOthersAndRestarts() throws Exception {
    rig.start();
    sqlite("backup to " + backup());
    chargeAndHoldReceipts();
    rig.stop();
    sqlite("restore from " + backup());

    // Another feed takes the restored ledger further than it had ever been.
    answer(200);
    Files.delete(rig.routes().resolve("in.camel.yaml"));
    rig.settings("feeds: { other: { order: strict } }").feed("other", TO_PARTNER).start();
    rig.queues().sendAll("other", 4 * CHARGES, (session, i) -> session.createTextMessage("x"));
    rig.awaitSettled("other", 4 * CHARGES);
    rig.stop();

    // This start notices, but settles nothing.
    write("- to: PARTNER/stock?httpMethod=GET\n" + STEPS, UNSAFE, PATIENTLY);
    answer(503);
    rig.start();
    until("the redeliveries", () -> rig.status("in").held() == CHARGES);
    rig.stop();
    answer(200);
    rig.start();

    assertNobodyIsChargedAgain();
  }

  @Test
  void afterACleanStopABackupDoubtsNoMessageThatWasOnlyReadAhead() throws Exception {
    write(STEPS, UNSAFE, PATIENTLY + "\nkey: ${header.key}");
    rig.partner.answer(
        call -> Answer.status(call.path().equals("/charge") ? 200 : 503).body(call.body()));
    rig.start();
    sqlite("backup to " + backup());
    rig.queues().send("in", "charged", Map.of("key", "a"));
    rig.queues().send("in", "read ahead", Map.of("key", "a"));
    until("both", () -> rig.status("in").held() == 2 && !calls("/receipt").isEmpty());
    rig.stop();
    sqlite("restore from " + backup());

    answer(200);
    rig.start().awaitSettled("in", 2);
    assertThat(onlyDeadLetter("outcome-unknown").getBody(String.class)).isEqualTo("charged");
    assertThat(calls("/charge")).extracting(Call::body).containsExactly("charged", "read ahead");
  }

  @Test
  void aLedgerWithoutItsWriteAheadLogChargesNobodyAgain() throws Exception {
    rig.start().restart();
    chargeAndHoldReceipts();
    Path file = rig.data().resolve("ledger.db");
    Files.copy(file, backup());
    rig.stop();
    Files.copy(backup(), file, StandardCopyOption.REPLACE_EXISTING);
    answer(200);
    rig.start();

    assertNobodyIsChargedAgain();
  }

  @Test
  void aRestoreUnderARunningInstanceChargesNobodyAgain() throws Exception {
    rig.start();
    sqlite("backup to " + backup());
    chargeAndHoldReceipts();
    sqlite("restore from " + backup());
    // An edit makes every waiting message run again from the top.
    rig.feed("in", STEPS + "\n- log: done");

    assertNobodyIsChargedAgain();
  }

  @Test
  void theRowsOfARestoredLedgerStillCountAndItsDeadLettersAreCheckedAgain() throws Exception {
    write(STEPS, UNSAFE + "\ncircuit-after: 0", PATIENTLY + "\nkey: ${header.key}");
    rig.partner.answer(
        call ->
            Answer.status(
                    call.body().startsWith("bad") ? 422 : call.path().equals("/charge") ? 200 : 429)
                .body(call.body()));
    rig.start();
    rig.queues().send("in", "charged before the backup", Map.of("key", "a"));
    rig.queues().send("in", "bad, and old", Map.of("key", "b"));
    rig.awaitSettled("in", 1);
    until("a receipt", () -> !calls("/receipt").isEmpty());
    sqlite("backup to " + backup());
    rig.partner.answer(
        call ->
            Answer.status(
                    call.body().startsWith("bad") ? 422 : call.body().equals("new") ? 200 : 429)
                .body(call.body()));
    rig.queues().send("in", "new", Map.of("key", "b"));
    rig.queues().send("in", "bad, and not in the backup", Map.of("key", "c"));
    rig.awaitSettled("in", 3);
    rig.stop();
    sqlite("restore from " + backup());
    answer(200);

    try (Served served = Served.start(rig)) {
      rig.awaitSettled("in", 1);
      assertThat(rig.status("in").delivered()).isEqualTo(1);
      until("the index", () -> served.shell().run("dlq", "list", "--json").json().size() == 2);
      JsonNode listed = served.shell().run("dlq", "list", "--json").json();
      served.shell().run("dlq", "replay", "--yes", listed.get(0).get("id").asText());
      served.shell().run("dlq", "replay", "--yes", listed.get(1).get("id").asText());
      assertThat(calls("/charge")).extracting(Call::body).hasSize(4).doesNotHaveDuplicates();
    }
  }

  @Test
  void theMarkFollowsARunningLedgerAndRestsWithItAndAPlainRestartIsTrusted() throws Exception {
    rig.start();
    chargeAndHoldReceipts();
    for (int i = 0; i < 2; i++) {
      String before = mark().getStringProperty("progress");
      until("progress", () -> !mark().getStringProperty("progress").equals(before));
    }
    rig.stop();
    answer(200);
    rig.start().awaitSettled("in", CHARGES);
    assertThat(rig.status("in").delivered()).isEqualTo(CHARGES);
    assertThat(mark().getBooleanProperty("tookOver")).isFalse();

    // A start writes once, to name a commit of the new process.
    rig.stop();
    String stopped = mark().getStringProperty("progress");
    rig.start();
    until("the first write", () -> !mark().getStringProperty("progress").equals(stopped));
    String idle = mark().getStringProperty("progress");
    rig.stop();
    assertThat(mark().getStringProperty("progress")).isEqualTo(idle);
  }

  private Message mark() throws JMSException {
    ActiveMQConnection connection = (ActiveMQConnection) rig.queues().connection();
    List<ActiveMQMessage> marks =
        await()
            .pollDelay(Duration.ZERO)
            .atMost(Duration.ofMinutes(1))
            .until(
                () -> Browse.first(10, connection, "triage.owner.in", null),
                found -> !found.isEmpty());
    return marks.get(marks.size() - 1);
  }

  private void chargeAndHoldReceipts() {
    rig.partner.answer(
        call -> Answer.status(call.path().equals("/charge") ? 200 : 503).body(call.body()));
    rig.queues().sendAll("in", CHARGES, (session, i) -> session.createTextMessage("charge " + i));
    until(
        "every receipt",
        () -> calls("/receipt").stream().map(Call::body).distinct().count() == CHARGES);
  }

  private void assertNobodyIsChargedAgain() throws JMSException {
    until(
        "the messages to run again",
        () -> rig.status("in").deadLettered() == CHARGES || calls("/charge").size() > CHARGES);
    assertThat(calls("/charge")).hasSize(CHARGES);
    for (Message letter : rig.deadLetters("in")) {
      assertThat(letter.getStringProperty("triageReason")).isEqualTo("outcome-unknown");
    }
    answer(200);
    sendAndSettle("a new message");
    assertThat(rig.status("in").delivered()).isEqualTo(1);
  }

  private List<Call> calls(String path) {
    return calls().stream().filter(call -> call.path().equals(path)).toList();
  }

  private Path backup() {
    return folder.resolve("backup.db");
  }

  /** Runs a command of the driver, which uses SQLite's online backup. */
  private void sqlite(String command) throws SQLException {
    try (Connection db = DriverManager.getConnection(Ledger.urlIn(rig.data()));
        Statement statement = db.createStatement()) {
      statement.executeUpdate(command);
    }
  }
}
