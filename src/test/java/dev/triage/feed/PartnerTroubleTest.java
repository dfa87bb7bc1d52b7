package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.gate.PartnerStatus;
import dev.triage.testing.Answer;
import dev.triage.testing.Rig;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PartnerTroubleTest extends OnRig {
  @Test
  void aRefusedCredentialPausesAcrossARestartAndRetriesStillWorkAfterwards() {
    answer(401);
    start(TO_PARTNER, IDEMPOTENT, "retry: { attempts: 2, first-wait: 10ms }");
    rig.queues().send("in", "a");
    awaitPausedWith("shop", 1);
    until(
        "the alert",
        () -> rig.triage().alerts().open().stream().anyMatch(a -> a.reason().equals("credential")));
    rig.restart();
    awaitPausedWith("shop", 1);
    assertThat(calls()).hasSize(1);
    assertThat(rig.status("in").waiting().get(0).waitsFor()).isEqualTo("shop, which is paused");

    answer(503, 200);
    rig.triage().controls().resume("shop", Rig.TESTER);
    rig.awaitSettled("in", 1);
    assertThat(calls()).hasSize(3);
    assertThat(rig.deadLetters("in")).isEmpty();
  }

  @Test
  void aRevokedTokenStopsTheCallsAndANewOneDrainsTheFeed() throws Exception {
    Path token = Files.writeString(folder.resolve("token"), "old-secret-token\n");
    rig.partner.answer(
        call ->
            call.header("Authorization").equals("Bearer new-secret-token")
                ? Answer.status(200)
                : Answer.status(401).body("revoked: " + call.header("Authorization")));
    write(
        TO_PARTNER,
        UNSAFE + "\nconcurrency: 4\nauth: { bearer-file: " + token + " }",
        "order: none");
    rig.queues().sendAll("in", 200, (session, i) -> session.createTextMessage("m" + i));
    rig.start();
    awaitPausedWith("shop", 200);
    assertThat(calls()).hasSizeBetween(1, 4);
    assertThat(rig.gate("shop").why()).contains("revoked: Bearer ***");

    Files.writeString(token, "new-secret-token\n");
    rig.awaitSettled("in", 200);
    assertThat(rig.status("in").delivered()).isEqualTo(200);
    rig.stop();
    assertThat(Files.readString(rig.data().resolve("ledger.db"), StandardCharsets.ISO_8859_1))
        .contains("revoked: Bearer ***")
        .doesNotContain("secret-token");
  }

  @Test
  void aFetchedTokenIsRenewedOnceAndThenThePartnerIsPaused() {
    AtomicInteger issued = new AtomicInteger();
    rig.partner.answer(
        call ->
            call.path().equals("/token")
                ? Answer.status(200)
                    .body("{\"access_token\": \"token-" + issued.incrementAndGet() + "\"}")
                : Answer.status(
                    call.header("Authorization").endsWith("-1") || call.body().equals("never")
                        ? 401
                        : 200));
    start(
        TO_PARTNER,
        UNSAFE
            + "\nauth: { oauth2: { token-url: PARTNER/token, client-id: me, client-secret: my-secret } }",
        "retry: { attempts: 1 }");
    sendAndSettle("a", "b", "c");
    assertThat(rig.status("in").delivered()).isEqualTo(3);
    assertThat(issued).hasValue(2);

    rig.queues().send("in", "never");
    awaitPausedWith("shop", 1);
    assertThat(bodies()).filteredOn("never"::equals).hasSize(2);
    assertThat(issued).hasValue(3);
  }

  @Test
  void aForbiddenRecordIsDeadLetteredAndTheThirdInARowPauses() {
    answer(403, 200, 403);
    start(TO_PARTNER, IDEMPOTENT, "order: strict\nafter-dead-letter: continue");
    sendAndSettle("1", "2", "3", "4");
    rig.queues().send("in", "5");
    awaitPausedWith("shop", 1);
    assertThat(rig.deadLetters("in"))
        .extracting(m -> m.getBody(String.class) + " " + m.getStringProperty("triageReason"))
        .containsExactly("1 forbidden", "3 forbidden", "4 forbidden");
  }

  @Test
  void badMessagesCannotKeepTheCircuitOpenAgainstAGoodOne() {
    rig.partner.answer(call -> Answer.status(call.body().equals("good") ? 200 : 500));
    start(TO_PARTNER, IDEMPOTENT, "order: none");
    rig.queues().sendAll("in", 100, (session, i) -> session.createTextMessage("bad"));
    until(
        "an open circuit",
        () ->
            rig.gate("shop").state() == PartnerStatus.State.CIRCUIT_OPEN
                && rig.gate("shop").inFlight() == 0
                && rig.status("in").waitingCount() == 100);
    int before = calls().size();
    assertThat(before).isLessThan(40);
    rig.queues().send("in", "good");
    rig.awaitSettled("in", 1);
    assertThat(bodies().indexOf("good")).isLessThanOrEqualTo(before + 2);
  }

  @Test
  void aSlowPartnerGetsItsConcurrencyAndStarvesNoOtherOnItsHost() {
    Semaphore reply = new Semaphore(0);
    rig.partner.answer(
        call -> {
          if (call.path().startsWith("/slow")) {
            reply.acquireUninterruptibly();
          }
          return Answer.status(200);
        });
    rig.feed("in", "- toD: PARTNER/${body}/x")
        .settings(
            """
            partners:
              slow: { url: PARTNER/slow/, idempotent: true, concurrency: 40 }
              quick: { url: PARTNER/quick/, idempotent: true }
            feeds:
              in: { order: none, retry: { attempts: 1 } }
            """)
        .start();
    rig.queues().sendAll("in", 100, (session, i) -> session.createTextMessage("slow"));
    until("40 at once", () -> rig.partner.atOnce() == 40 && rig.gate("slow").waiting() == 60);
    sendAndSettle("quick");
    assertThat(calls()).hasSize(41);
    reply.release(100);
    rig.awaitSettled("in", 101);
    assertThat(rig.status("in").delivered()).isEqualTo(101);
  }

  @Test
  void aFallbackAnswersTheRequesterAndAtOnceWhileTheCircuitIsOpen() {
    rig.partner.answer(
        call -> Answer.status(call.body().equals("unknown") ? 404 : 503).body("no such product"));
    rig.write(
        "cache.camel.yaml", Rig.route("direct:cached", "- setBody: { simple: 'cached ${body}' }"));
    start(
        TO_PARTNER + "\n- setBody: { simple: '${body}!' }",
        IDEMPOTENT + "\nfallback: direct:cached\ncircuit-after: 2",
        QUICKLY + "\nreply: true");
    assertThat(ask("unknown")).contains("\"reason\":\"rejected\"", "no such product");
    assertThat(ask("A")).isEqualTo("cached A!");
    assertThat(calls()).hasSize(4);
    assertThat(ask("B")).isEqualTo("cached B!");
    assertThat(calls()).hasSize(5);
    assertThat(ask("C")).isEqualTo("cached C!");
    assertThat(calls()).as("one probe at most").hasSizeLessThanOrEqualTo(6);
    assertThat(rig.deadLetters("in")).hasSize(1);
  }

  private String ask(String body) {
    try (var session = rig.queues().connection().createSession()) {
      var answers = session.createTemporaryQueue();
      Message request = session.createTextMessage(body);
      request.setJMSReplyTo(answers);
      request.setJMSCorrelationID("ask " + body);
      session.createProducer(session.createQueue("in")).send(request);
      Message reply = session.createConsumer(answers).receive(60_000);
      assertThat(reply.getJMSCorrelationID()).isEqualTo("ask " + body);
      until("the request to be settled", () -> rig.status("in").held() == 0);
      return reply.getBody(String.class);
    } catch (JMSException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void aFallbackThatFailsLeavesADeadLetter() throws Exception {
    answer(503);
    rig.write("cache.camel.yaml", Rig.route("direct:cached", "- to: PARTNER/cache"));
    start(TO_PARTNER, IDEMPOTENT + "\nfallback: direct:cached", QUICKLY);
    sendAndSettle("a");
    assertThat(calls()).hasSize(6);
    onlyDeadLetter("exhausted");
  }
}
