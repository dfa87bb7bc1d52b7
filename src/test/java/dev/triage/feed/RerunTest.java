package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A message runs its route again, and the route or a lookup has changed meanwhile. */
class RerunTest extends OnRig {
  private static final String OFTEN =
      "order: none\nretry: { attempts: 500, first-wait: 100ms, multiplier: 1 }";
  private static final String RECEIPT = "- to: PARTNER/receipt?httpMethod=PUT\n";
  private static final String RESERVE = "- to: PARTNER/api?op=reserve\n";
  private static final String CHARGE = "- to: PARTNER/api?op=charge\n";
  private static final String PAY_EACH =
      """
      - to: PARTNER/list?httpMethod=GET
      - split: { tokenize: ",", steps: [ { to: PARTNER/charge } ] }
      """;

  @Test
  void aStepPutAboveItsLookAlikeDoesNotShiftTheChargeToANewRow() throws Exception {
    stopAt("/receipt", CHARGE + RECEIPT, UNSAFE, "");
    rig.feed("in", RESERVE + CHARGE + RECEIPT);
    runAgain("");
    assertThat(callsTo("/api")).hasSize(1);
    assertThat(why()).contains("edited");
  }

  @Test
  void aStepWhoseLookAlikeIsRemovedDoesNotTakeItsReply() throws Exception {
    stopAt("op=charge", RESERVE + CHARGE, UNSAFE, "");
    rig.feed("in", CHARGE);
    runAgain("");
    assertThat(why()).contains("edited");
  }

  @Test
  void lookAlikesThatAreLeftAloneKeepTheirRows() {
    stopAt("/receipt", RESERVE + CHARGE + RECEIPT, UNSAFE, "");
    runAgain("");
    assertThat(callsTo("/api")).hasSize(2);
    assertThat(rig.status("in").delivered()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"split: { tokenize: ',',", "loop: { constant: 1,", "multicast: {"})
  void anotherBranchDoesNotChargeAgainWhateverStandsAroundItsCall(String construct)
      throws Exception {
    String steps =
        """
        - choice:
            when:
              - simple: "'{{env:WAY}}' == 'a'"
                steps: [ { %1$s steps: [ { to: PARTNER/bank/a } ] } } ]
            otherwise:
              steps: [ { %1$s steps: [ { to: PARTNER/bank/b } ] } } ]
        """;
    rig.env.put("WAY", "a");
    stopAt("/receipt", steps.formatted(construct) + RECEIPT, UNSAFE, "");
    rig.env.put("WAY", "b");
    runAgain("");
    assertThat(callsTo("/bank")).hasSize(1);
    assertThat(why()).contains("another way");
  }

  @Test
  void aMulticastGoesOnWithTheBranchThatFailedThoughOtherFeedsHaveItsStep() {
    String steps =
        "- multicast: { parallelProcessing: true, steps: [ { to: PARTNER/a }, { to: PARTNER/b } ] }";
    rig.partner.answer(call -> Answer.status(call.path().equals("/a") ? 429 : 200));
    rig.feed("ahead", "- to: PARTNER/a").feed("later", "- to: PARTNER/a");
    start(steps, UNSAFE, OFTEN);
    rig.queues().send("in", "m");
    until("both branches", () -> !callsTo("/a").isEmpty() && !callsTo("/b").isEmpty());
    rig.stop();
    rig.feed("in", steps.replace("true", "false"));
    runAgain("");
    assertThat(callsTo("/b")).hasSize(1);
    assertThat(rig.status("in").delivered()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"false, 'A,B', 1", "false, 'B,A', 0", "true, 'A,B', 1", "true, 'B,A', 0"})
  void recipientsInAnotherOrderAreNotChargedAgain(boolean idempotent, String again, int delivered) {
    String steps =
        """
        - to: PARTNER/list?httpMethod=GET
        - setProperty: { name: who, simple: "${bodyAs(String)}" }
        - recipientList: { simple: "${exchangeProperty.who}" }
        """;
    stopAt("/receipt", steps + RECEIPT, "idempotent: " + idempotent, recipients("A,B"));
    runAgain(recipients(again));
    assertThat(callsTo("/pay").stream().map(call -> call.target() + call.key()).distinct())
        .hasSize(2);
    assertThat(rig.status("in").delivered()).isEqualTo(delivered);
  }

  private String recipients(String names) {
    return Stream.of(names.split(","))
        .map(name -> rig.partner.url() + "/pay?who=" + name)
        .collect(Collectors.joining(","));
  }

  @ParameterizedTest
  @CsvSource({"<i>A</i><i>B</i>, 1", "<i>B</i>, 0"})
  void xmlPartsAreToldApart(String again, int delivered) {
    String steps =
        """
        - to: PARTNER/list?httpMethod=GET
        - split: { xpath: /l/i, steps: [ { to: PARTNER/charge } ] }
        """;
    stopAt("<i>B</i>", steps, UNSAFE, "<l><i>A</i><i>B</i></l>");
    runAgain("<l>" + again + "</l>");
    assertThat(bodies()).containsOnlyOnce("<i>A</i>");
    assertThat(rig.status("in").delivered()).isEqualTo(delivered);
  }

  @Test
  void equalPartsOfDifferentOuterPartsAreToldApart() throws Exception {
    String steps =
        """
        - to: PARTNER/list?httpMethod=GET
        - split:
            tokenize: ","
            steps:
              - setHeader: { name: Account, simple: "${body}" }
              - split: { constant: fee, steps: [ { toD: "PARTNER/charge/${header.Account}" } ] }
        """;
    stopAt("/charge/B", steps, UNSAFE, "A,B");
    runAgain("B");
    assertThat(why()).contains("other parts");
  }

  @ParameterizedTest
  @CsvSource({"'A,B', 1", "'A,B,C', 1", "B, 0", "'B,A', 0", "'C,B,A', 0"})
  void anIdempotentPartnerGetsEachPartUnderOneKeyOfItsOwn(String again, int delivered) {
    stopAt(" B", PAY_EACH, IDEMPOTENT, "A,B");
    runAgain(again);
    assertEachPartHasOneKeyOfItsOwn();
    assertThat(rig.status("in").delivered()).isEqualTo(delivered);
  }

  @Test
  void aPartThatHasMovedGoesUnderANewKeyOnlyOnceAPersonConfirmsIt() throws Exception {
    stopAt(" B", PAY_EACH, IDEMPOTENT, "A,B");
    rig.partner.answer(call -> Answer.status(200).body("C"));
    try (Served served = Served.start(rig)) {
      rig.awaitSettled("in", 1);
      assertThat(why()).contains("other parts").doesNotContain("idempotent: true");
      served.shell().run("dlq", "replay", "--all", "--yes");
      assertThat(bodies()).doesNotContain("C");

      assertThat(served.shell().run("dlq", "replay", "--all", "--yes", "--confirm-unknown").exit())
          .isZero();
      assertThat(bodies()).containsOnlyOnce("C");
      assertEachPartHasOneKeyOfItsOwn();
    }
  }

  @Test
  void aPartThatMovesDuringAPauseNeedsOneConfirmation() throws Exception {
    rig.partner.answer(call -> Answer.status(call.body().equals("B") ? 503 : 200).body("A,B"));
    write(PAY_EACH, IDEMPOTENT, OFTEN);
    try (Served served = Served.start(rig)) {
      rig.queues().send("in", "m");
      rig.awaitCalls(3);
      rig.triage().controls().pause("in", Rig.TESTER);
      until("the call to end", () -> rig.gate("shop").inFlight() == 0);
      rig.partner.answer(call -> Answer.status(200).body("C"));
      rig.triage().controls().resume("in", Rig.TESTER);
      rig.awaitSettled("in", 1);

      assertThat(served.shell().run("dlq", "replay", "--all", "--yes", "--confirm-unknown").exit())
          .isZero();
      assertEachPartHasOneKeyOfItsOwn();
    }
  }

  @Test
  void theLetterNamesEveryCallThatAConfirmationWouldMake() throws Exception {
    stopAt(" B", PAY_EACH, UNSAFE, "A,B");
    runAgain("B,A");
    assertThat(why()).contains("1 more in doubt", "part 2 (A)");
  }

  @Test
  void aPartDoesNotInheritTheRejectionOfTheOneThatHadItsPlace() {
    String steps =
        "- onException: { exception: [ java.lang.Exception ], continued: { constant: true } }\n";
    rig.partner.answer(
        call ->
            Answer.status(call.body().equals("A") ? 400 : call.body().equals("B") ? 429 : 200)
                .body("A,B"));
    write(PAY_EACH, UNSAFE, OFTEN)
        .write("in.camel.yaml", steps + Rig.route("jms:queue:in", PAY_EACH))
        .start();
    rig.queues().send("in", "m");
    rig.awaitCalls(3);
    rig.stop();
    int before = calls().size();
    runAgain("B");
    assertThat(bodies().subList(before, calls().size())).containsOnlyOnce("B");
  }

  @Test
  void aLoopThatEndsInAnotherRoundDoesNotChargeAgain() throws Exception {
    String steps =
        """
        - loop:
            constant: 2
            steps:
              - filter:
                  simple: "${exchangeProperty.CamelLoopIndex} == {{env:ROUND}}"
                  steps: [ { to: PARTNER/charge } ]
        """;
    rig.env.put("ROUND", "1");
    stopAt("/receipt", steps + RECEIPT, UNSAFE, "");
    rig.env.put("ROUND", "0");
    runAgain("");
    assertThat(callsTo("/charge")).hasSize(1);
    assertThat(why()).contains("another way");
  }

  @ParameterizedTest
  @CsvSource({"false, 'A,B', 1", "false, B, 0", "true, 'A,B', 1", "true, B, 0"})
  void aSlipsRecipientDoesNotTakeTheReplyOfAnother(
      boolean idempotent, String again, int delivered) {
    String steps =
        "- to: PARTNER/list?httpMethod=GET\n- routingSlip: { simple: '${bodyAs(String)}' }";
    stopAt("pay?who=B ", steps, "idempotent: " + idempotent, recipients("A,B"));
    runAgain(recipients(again));
    assertThat(rig.status("in").delivered()).isEqualTo(delivered);
  }

  @Test
  void aListMayChangeWhereTheRouteSetsEachPartsKey() {
    String steps =
        PAY_EACH.replace("[ {", "[ { setHeader: { name: Idempotency-Key, simple: '${body}' } }, {");
    stopAt(" B", steps, IDEMPOTENT, "A,B");
    runAgain("B");
    assertThat(rig.status("in").delivered()).isEqualTo(1);
  }

  @Test
  void aShorterListOfSafeCallsCastsNoDoubtOnALaterCharge() {
    rig.partner.answer(call -> Answer.status(call.path().equals("/bank") ? 429 : 200).body("A,B"));
    write(PAY_EACH + "- to: PARTNER/bank", IDEMPOTENT, OFTEN)
        .settings(
            """
            partners:
              shop: { url: PARTNER/, idempotent: true }
              bank: { url: PARTNER/bank, idempotent: false }
            """
                + unordered(List.of("in")))
        .start();
    rig.queues().send("in", "m");
    rig.awaitCalls(4);
    rig.stop();
    runAgain("A");
    assertThat(rig.status("in").delivered()).isEqualTo(1);
  }

  @Test
  void equalPartsThatWereRejectedReplayPlainly() throws Exception {
    rig.partner.answer(call -> Answer.status(call.body().equals("A") ? 400 : 200).body("A,A"));
    write(PAY_EACH, IDEMPOTENT, OFTEN);
    try (Served served = Served.start(rig)) {
      sendAndSettle("m");
      rig.partner.answer(call -> Answer.status(200).body("A,A"));
      assertThat(served.shell().run("dlq", "replay", "--all", "--yes").exit()).isZero();
    }
  }

  private void assertEachPartHasOneKeyOfItsOwn() {
    List<Call> charges = callsTo("/charge");
    long pairs = charges.stream().map(call -> call.body() + call.key()).distinct().count();
    assertThat(charges.stream().map(Call::body).distinct()).hasSize((int) pairs);
    assertThat(charges.stream().map(Call::key).distinct()).hasSize((int) pairs);
  }

  @Test
  void aPartThatFailsAfterItsRunIsCutHasSpentAnAttempt() {
    Semaphore answers = new Semaphore(0);
    rig.partner.answer(
        call -> {
          if (call.body().equals("B")) {
            answers.acquireUninterruptibly();
          }
          return Answer.status(500);
        });
    start(
        "- split: { tokenize: ',', parallelProcessing: true, steps: [ { to: PARTNER/part } ] }",
        IDEMPOTENT + "\nconcurrency: 1",
        "retry: { attempts: 2, first-wait: 10ms }");
    rig.queues().send("in", "B,B");
    until("one part at the gate", () -> calls().size() == 1 && rig.gate("shop").waiting() == 1);
    rig.triage().controls().pause("in", Rig.TESTER);
    until("that part to be cut", () -> rig.gate("shop").waiting() == 0);
    answers.release(100);
    rig.triage().controls().resume("in", Rig.TESTER);
    rig.awaitSettled("in", 1);
    assertThat(calls()).hasSize(4);
  }

  /** Runs a message until the call that has these words fails, and stops. Others get the list. */
  private void stopAt(String words, String steps, String partnerKeys, String list) {
    rig.partner.answer(
        call ->
            Answer.status((call.target() + " " + call.body()).contains(words) ? 429 : 200)
                .body(list));
    start(steps, partnerKeys, OFTEN);
    rig.queues().send("in", "m");
    until("a failure", () -> rig.status("in").waiting().stream().anyMatch(w -> w.attempts() > 0));
    rig.stop();
  }

  private void runAgain(String list) {
    rig.partner.answer(call -> Answer.status(200).body(list));
    rig.start().awaitSettled("in", 1);
  }

  private List<Call> callsTo(String prefix) {
    return calls().stream().filter(call -> call.path().startsWith(prefix)).toList();
  }

  private String why() throws Exception {
    return onlyDeadLetter("outcome-unknown").getStringProperty("triageWhy");
  }
}
