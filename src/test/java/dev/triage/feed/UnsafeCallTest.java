package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnsafeCallTest extends OnRig {
  private static final String CHARGE_AND_RECEIPT =
      "- to: PARTNER/charge\n- to: PARTNER/receipt?httpMethod=PUT";
  private static final String OFTEN =
      "retry: { attempts: 500, first-wait: 100ms, multiplier: 1 }\n";
  private static final Map<String, Object> KEYED = Map.of("Idempotency-Key", "payment-1");

  @Test
  void whatMayHaveBeenActedOnIsNeverRepeated() throws Exception {
    rig.partner.answer(
        call ->
            switch (call.body()) {
              case "hang up" -> Answer.hangUp();
              case "drip" -> Answer.drip(Duration.ofMillis(50));
              case "envoy" ->
                  Answer.status(503)
                      .body("upstream connect error or disconnect/reset before headers");
              default -> Answer.status(Integer.parseInt(call.body()));
            });
    start(TO_PARTNER, "timeout: 2s", QUICKLY);
    sendAndSettle("hang up", "drip", "envoy", "500", "504");
    assertThat(calls()).hasSize(5);
    assertThat(rig.deadLetters("in"))
        .hasSize(5)
        .allSatisfy(
            letter -> {
              assertThat(letter.getStringProperty("triageReason")).isEqualTo("outcome-unknown");
              assertThat(letter.getStringProperty("triageWhy")).contains("idempotent: true");
            });
  }

  @Test
  void aMessageThatEndsBeforeItsVerificationKeepsItsOutcomeUnknown() throws Exception {
    answer(502);
    rig.write("find.camel.yaml", Rig.route("direct:find", "- to: PARTNER/orders?httpMethod=GET"));
    start(TO_PARTNER, "verify: direct:find\nverify-after: 1h", UNORDERED);
    rig.queues().send("in", "a");
    until(
        "its wait",
        () ->
            rig.status("in").waiting().stream()
                .anyMatch(it -> it.attempts() == 1 && it.nextTryAt() != null));
    rig.restart();
    until(
        "its wait again",
        () ->
            rig.status("in").waiting().toString().contains("the verification of its call to shop"));

    rig.triage().controls().skip(rig.status("in").waiting().get(0).id(), Rig.TESTER);
    rig.awaitSettled("in", 1);

    Message letter = onlyDeadLetter("skipped");
    assertThat(letter.getBooleanProperty("triageOutcomeUnknown")).isTrue();
    assertThat(letter.getStringProperty("triageCalls")).endsWith(":UNKNOWN");
    assertThat(letter.getStringProperty("triageWhy")).contains("yet to be verified");
    assertThat(calls()).hasSize(1);
  }

  @Test
  void whatWasDeclinedOrNeverSentIsRetried() {
    answer(429, 421, 200);
    rig.partner.stop();
    start(TO_PARTNER, UNSAFE, "retry: { attempts: 500, first-wait: 20ms, multiplier: 1 }");
    rig.queues().send("in", "a");
    until(
        "a refused connection",
        () -> rig.status("in").waiting().stream().anyMatch(w -> w.attempts() > 0));
    rig.partner.restart();
    rig.awaitSettled("in", 1);
    assertThat(calls()).hasSize(3);
    assertThat(rig.deadLetters("in")).isEmpty();
  }

  @Test
  void aConnectionThatThePartnerHasClosedMakesNoUnknownOutcome() {
    start(TO_PARTNER, UNSAFE, QUICKLY);
    sendAndSettle("a");
    rig.partner.stop();
    rig.partner.restart();
    sendAndSettle("b");
    assertThat(rig.status("in").delivered()).isEqualTo(2);
  }

  @Test
  void aRestartAndAnEditElsewhereRepeatOnlyTheReceipt() {
    awaitReceiptInTrouble(CHARGE_AND_RECEIPT, "order: key");
    rig.stop();
    rig.feed("in", "- to: PARTNER/audit?httpMethod=PUT\n" + CHARGE_AND_RECEIPT);
    answer(200);
    rig.start().awaitSettled("in", 1);

    assertThat(calls()).filteredOn(call -> call.path().equals("/charge")).hasSize(1);
    List<Call> receipts = calls().stream().filter(call -> call.path().equals("/receipt")).toList();
    assertThat(receipts).extracting(Call::body).containsOnly("charge 77");
    assertThat(receipts).extracting(Call::key).containsOnly(receipts.get(0).key());
    assertThat(rig.deadLetters("in")).isEmpty();
  }

  @Test
  void editingTheChargeItselfDoesNotMakeItAgain() throws Exception {
    awaitReceiptInTrouble(CHARGE_AND_RECEIPT, UNORDERED);
    rig.stop();
    rig.feed("in", CHARGE_AND_RECEIPT.replace("/charge", "/v2/charge"));
    rig.start().awaitSettled("in", 1);
    assertThat(calls()).filteredOn(call -> call.path().endsWith("/charge")).hasSize(1);
    assertThat(onlyDeadLetter("outcome-unknown").getStringProperty("triageWhy")).contains("edited");
  }

  @Test
  void aRerunThatGoesAnotherWayDoesNotChargeAgain() throws Exception {
    String steps =
        """
        - choice:
            when:
              - simple: "'{{env:WAY}}' == 'a'"
                steps: [ { to: { id: a, uri: PARTNER/charge } } ]
            otherwise:
              steps: [ { to: { id: b, uri: PARTNER/charge } } ]
        - to: PARTNER/receipt?httpMethod=PUT
        """;
    rig.env.put("WAY", "a");
    awaitReceiptInTrouble(steps, UNORDERED);
    rig.stop();
    rig.env.put("WAY", "b");
    rig.start().awaitSettled("in", 1);
    assertThat(calls()).filteredOn(call -> call.path().equals("/charge")).hasSize(1);
    assertThat(onlyDeadLetter("outcome-unknown").getStringProperty("triageWhy"))
        .contains("another way");
  }

  @ParameterizedTest
  @CsvSource({"'A,B', 1", "B, 0", "'B,A', 0"})
  void partsThatComeOutDifferentlyOnARerunAreNeitherSkippedNorChargedTwice(
      String unpaid, int delivered) {
    rig.partner.answer(call -> Answer.status(call.body().equals("B") ? 429 : 200).body("A,B"));
    start(
        """
        - to: PARTNER/unpaid?httpMethod=GET
        - split: { tokenize: ",", steps: [ { to: PARTNER/charge } ] }
        """,
        UNSAFE,
        OFTEN + UNORDERED);
    rig.queues().send("in", "pay them");
    rig.awaitCalls(3);
    rig.stop();
    rig.partner.answer(call -> Answer.status(200).body(unpaid));
    rig.start().awaitSettled("in", 1);
    assertThat(bodies()).containsOnlyOnce("A");
    assertThat(rig.status("in").delivered()).isEqualTo(delivered);
  }

  @Test
  void aStatusThatTheRouteCallsSuccessIsRecordedWithItsReplyWhole() {
    String reply = "https://bank.example/receipt?token=abc123";
    rig.partner.answer(
        call ->
            call.path().equals("/charge") ? Answer.status(302).body(reply) : Answer.status(503));
    start(
        CHARGE_AND_RECEIPT.replace("/charge", "/charge?okStatusCodeRange=200-399"),
        UNSAFE,
        OFTEN + UNORDERED);
    rig.queues().send("in", "10 EUR");
    rig.awaitCalls(2);
    rig.stop();
    answer(200);
    rig.start().awaitSettled("in", 1);
    assertThat(bodies()).containsOnly("10 EUR", reply).containsOnlyOnce("10 EUR");
  }

  @Test
  void aKeyThatThePartnerHasAcceptedIsNeverReplaced() throws Exception {
    answer(200, 422, 422, 200);
    write("- to: PARTNER/charge\n- to: PARTNER/receipt", IDEMPOTENT, QUICKLY);
    try (Served served = Served.start(rig)) {
      sendAndSettle("10 EUR");
      assertThat(served.shell().run("dlq", "replay", "--all", "--yes").exit()).isEqualTo(1);
      assertThat(served.shell().run("dlq", "replay", "--all", "--yes").exit()).isZero();
      assertThat(calls())
          .filteredOn(call -> call.path().equals("/charge"))
          .hasSize(3)
          .extracting(Call::key)
          .containsOnly(calls().get(0).key());
    }
  }

  @Test
  void aMessageThatReusesAKeyWithAnotherHeaderIsDeadLettered() throws Exception {
    start(
        TO_PARTNER,
        UNSAFE + "\nforward-headers: [Account]",
        "order: strict\nafter-dead-letter: continue");
    rig.queues().send("in", "10 EUR", Map.of("Idempotency-Key", "k", "Account", "1"));
    rig.queues().send("in", "10 EUR", Map.of("Idempotency-Key", "k", "Account", "2"));
    rig.awaitSettled("in", 2);
    assertThat(onlyDeadLetter("rejected").getStringProperty("Account")).isEqualTo("2");
  }

  @Test
  void aLostLedgerDoesNotChargeAgain() throws Exception {
    awaitReceiptInTrouble(CHARGE_AND_RECEIPT, "order: key");
    rig.stop();
    rig.ledger("jdbc:sqlite:" + folder.resolve("new.db")).start().awaitSettled("in", 1);
    assertThat(calls()).filteredOn(call -> call.path().equals("/charge")).hasSize(1);
    onlyDeadLetter("outcome-unknown");

    answer(200);
    sendAndSettle("a new message");
    assertThat(rig.status("in").delivered()).isEqualTo(1);
  }

  private void awaitReceiptInTrouble(String steps, String order) {
    rig.partner.answer(
        call ->
            call.path().equals("/charge")
                ? Answer.status(201).body("charge 77")
                : Answer.status(503));
    start(steps, UNSAFE, OFTEN + order);
    rig.queues().send("in", "10 EUR");
    rig.awaitCalls(2);
  }

  @Test
  void copiesOfOneMessageChargeOnceEvenSideBySide() {
    start(TO_PARTNER, UNSAFE, "order: none");
    rig.queues()
        .sendAll(
            "in",
            8,
            (session, i) -> {
              Message copy = session.createTextMessage("10 EUR");
              copy.setStringProperty("Idempotency-Key", "payment-1");
              return copy;
            });
    rig.awaitSettled("in", 8);
    assertThat(calls()).hasSize(1);
    assertThat(rig.deadLetters("in")).isEmpty();
  }

  @Test
  void theSendersKeyCountsHoweverItsClientSpellsIt() {
    start(TO_PARTNER, UNSAFE, "order: strict\nafter-dead-letter: continue");
    for (String name : List.of("Idempotency-Key", "idempotency-key", "Idempotency_HYPHEN_Key")) {
      rig.queues().send("in", "10 EUR", Map.of(name, "payment-1"));
    }
    rig.awaitSettled("in", 3);
    assertThat(calls()).hasSize(1);
    assertThat(rig.deadLetters("in")).isEmpty();
  }

  @Test
  void aDifferentMessageThatReusesAKeyIsDeadLettered() throws Exception {
    start(TO_PARTNER, UNSAFE, "order: strict\nafter-dead-letter: continue");
    rig.queues().send("in", "10 EUR", KEYED);
    rig.queues().send("in", "99 EUR", KEYED);
    rig.awaitSettled("in", 2);
    assertThat(bodies()).containsExactly("10 EUR");
    assertThat(onlyDeadLetter("rejected").getBody(String.class)).isEqualTo("99 EUR");
  }

  @Test
  void theKeyTravelsOnWithASendToAnotherQueue() {
    rig.feed("next", TO_PARTNER);
    start("- to: jms:queue:next", UNSAFE, "order: strict\nafter-dead-letter: continue");
    rig.queues().send("in", "10 EUR", KEYED);
    rig.queues().send("in", "10 EUR", KEYED);
    rig.awaitSettled("next", 2);
    assertThat(calls()).hasSize(1);
    assertThat(rig.deadLetters("next")).isEmpty();
  }

  @Test
  void aConflictIsTransientOnlyAfterAnUnknownOutcome() throws Exception {
    answer(504, 409, 200, 409);
    start(TO_PARTNER, IDEMPOTENT, QUICKLY);
    sendAndSettle("still running");
    sendAndSettle("stale");
    assertThat(calls()).hasSize(4);
    assertThat(onlyDeadLetter("rejected").getBody(String.class)).isEqualTo("stale");
  }
}
