package dev.triage.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Served;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** Replies whose status alone does not say whether the partner acted. */
class AmbiguousReplyTest extends OnRig {
  private static final String LOGIN =
      "<html><body><form action=\"/login\"><input type=\"password\" name=\"pw\"></form></body></html>";
  private static final String ASK_FOR_JSON =
      "- setHeader: { name: Accept, constant: application/json }\n";

  private final Set<String> seen = ConcurrentHashMap.newKeySet();

  private static Answer html(String page) {
    return Answer.status(200).header("Content-Type", "text/html").body(page);
  }

  private List<String> deadLetters() throws JMSException {
    List<String> all = new ArrayList<>();
    for (Message letter : rig.deadLetters("in")) {
      all.add(letter.getBody(String.class) + " " + letter.getStringProperty("triageReason"));
    }
    return all;
  }

  @Test
  void aChargeIsSentAgainOnlyAfterAReplyThatProvesARefusal() throws Exception {
    rig.partner.answer(
        call ->
            !seen.add(call.body())
                ? Answer.status(200)
                : switch (call.body()) {
                  case "proxy" -> Answer.status(503).body("no healthy upstream");
                  case "rule" -> Answer.status(503).body("closed for stocktaking");
                  default ->
                      Answer.status(Integer.parseInt(call.body())).header("Retry-After", "0");
                });
    write(
        TO_PARTNER,
        "rules: [{ body: stocktaking, then: transient, acted: false, why: They are closed. }]",
        QUICKLY);
    try (Served served = Served.start(rig)) {
      sendAndSettle("503", "408", "302", "429", "proxy", "rule");
      served.shell().run("dlq", "replay", "--all", "--yes");

      assertThat(bodies())
          .containsExactlyInAnyOrder(
              "503", "408", "302", "429", "429", "proxy", "proxy", "rule", "rule");
      assertThat(deadLetters())
          .containsExactlyInAnyOrder(
              "503 outcome-unknown", "408 outcome-unknown", "302 outcome-unknown");
      assertThat(rig.deadLetters("in").get(0).getStringProperty("triageWhy"))
          .contains("`idempotent: true`", "`acted: false`");
    }
  }

  @Test
  void aDeleteThatFindsNothingIsDeliveredOnlyIfAnEarlierOneMayHaveWorked() throws Exception {
    rig.partner.answer(
        call -> {
          boolean first = seen.add(call.path());
          return switch (call.path()) {
            case "/lost" -> first ? Answer.hangUp() : Answer.status(404);
            case "/throttled" -> Answer.status(first ? 429 : 404);
            case "/replayed" -> Answer.status(first ? 204 : 410);
            case "/audit/replayed" -> Answer.status(first ? 422 : 200);
            case "/absent" -> Answer.status(404);
            default -> Answer.status(200);
          };
        });
    write(
        """
        - setHeader: { name: id, simple: '${body}' }
        - toD: PARTNER/${header.id}?httpMethod=DELETE
        - toD: PARTNER/audit/${header.id}?httpMethod=PUT
        """,
        UNSAFE,
        QUICKLY);
    try (Served served = Served.start(rig)) {
      sendAndSettle("lost", "throttled", "replayed", "absent");
      served.shell().run("dlq", "replay", "--all", "--yes");
      assertThat(deadLetters()).containsExactlyInAnyOrder("throttled rejected", "absent rejected");
    }
  }

  @Test
  void aLoginPageIsNoDeliveryButAnotherPageIs() throws Exception {
    rig.partner.answer(call -> html(call.body().equals("login") ? LOGIN : "<p>Thank you.</p>"));
    start(ASK_FOR_JSON + TO_PARTNER, UNSAFE, QUICKLY);
    sendAndSettle("login", "honest");
    assertThat(deadLetters()).containsExactly("login outcome-unknown");
    assertThat(rig.deadLetters("in").get(0).getStringProperty("triageWhy")).contains("login page");
  }

  @Test
  void aLoginPagePausesAnIdempotentPartnerUnlessAPageWasAskedFor() {
    rig.partner.answer(call -> html(LOGIN));
    start("- to: PARTNER/page?httpMethod=GET\n" + ASK_FOR_JSON + TO_PARTNER, IDEMPOTENT, QUICKLY);
    rig.queues().send("in", "{}");
    awaitPausedWith("shop", 1);
    assertThat(calls()).extracting(Call::path).containsExactly("/page", "/orders");
    assertThat(rig.gate("shop").why()).contains("login page");
  }
}
