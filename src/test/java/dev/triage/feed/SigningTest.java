package dev.triage.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Verifier;
import jakarta.jms.Message;
import org.junit.jupiter.api.Test;

class SigningTest extends OnRig {
  private static final String SECRET = Verifier.secret("shop");

  @Test
  void aReceiverVerifiesEachAttemptAndADeadLetterShowsNoSecret() throws Exception {
    Verifier receiver = new Verifier(SECRET);
    rig.partner.answer(
        call -> {
          if (!receiver.accepts(call)) {
            return Answer.status(422);
          }
          return call.body().equals("bad")
              ? Answer.status(400).body("I know " + SECRET)
              : Answer.status(calls().size() == 1 ? 503 : 200);
        });
    start(
        "- setHeader: { name: webhook-signature, constant: own }\n" + TO_PARTNER,
        IDEMPOTENT + "\nsign: { secret: " + SECRET + " }",
        QUICKLY + "\norder: strict");

    sendAndSettle("{\"name\": \"Zoë\"}", "bad");

    assertThat(rig.status("in").delivered()).isEqualTo(1);
    String first = calls().get(0).key();
    String second = calls().get(2).key();
    assertThat(calls())
        .extracting(call -> call.header("webhook-id"))
        .containsExactly(first, first, second);
    Message letter = onlyDeadLetter("rejected");
    assertThat(letter.getStringProperty("triageReply")).isEqualTo("I know whsec_***");
    assertThat(letter.getStringProperty("triageRequest"))
        .contains("webhook-id: " + second, "webhook-signature: ***");
  }

  @Test
  void aRefusedSignaturePausesThePartnerUntilItsFileChanges() {
    Verifier receiver = new Verifier(SECRET);
    rig.partner.answer(call -> Answer.status(receiver.accepts(call) ? 200 : 401));
    rig.write("signing", Verifier.secret("wrong"));
    start(TO_PARTNER, "sign: { secret-file: signing }", "");
    rig.queues().send("in", "a");
    awaitPausedWith("shop", 1);

    rig.write("signing", SECRET + " " + Verifier.secret("wrong"));

    rig.awaitSettled("in", 1);
    assertThat(rig.status("in").delivered()).isEqualTo(1);
  }
}
