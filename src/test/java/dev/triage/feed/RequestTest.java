package dev.triage.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import jakarta.jms.Message;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RequestTest extends OnRig {
  @Test
  void aSenderCannotSteerTheCall() {
    start(
        "- to: PARTNER/orders?a=x%2Fy&b=2",
        IDEMPOTENT + "\nauth: { bearer: configured-token }\nforward-headers: [X-Tenant]", QUICKLY);
    rig.queues()
        .send(
            "in",
            "a",
            Map.of(
                "CamelHttpPath", "/admin",
                "camelhttpquery", "all=1",
                "CamelHttpMethod", "DELETE",
                "Authorization", "Bearer theirs",
                "Cookie", "c=1",
                "X-Tenant", "north\r\nX-Evil: ü"));
    Call call = rig.awaitCalls(1).get(0);
    assertThat(call.method() + " " + call.target()).isEqualTo("POST /orders?a=x%2Fy&b=2");
    assertThat(call.body()).isEqualTo("a");
    assertThat(call.header("Authorization")).isEqualTo("Bearer configured-token");
    assertThat(call.header("X-Tenant")).isEqualTo("north%0D%0AX-Evil: %C3%BC");
    assertThat(call.headers().keySet())
        .map(name -> name.toLowerCase(Locale.ROOT))
        .containsExactlyInAnyOrder(
            "accept-encoding",
            "authorization",
            "connection",
            "content-length",
            "content-type",
            "host",
            "idempotency-key",
            "traceparent",
            "user-agent",
            "x-correlation-id",
            "x-tenant");
  }

  @Test
  void theRouteReadsEveryHeaderAndSendsOnlyItsOwn() {
    rig.partner.answer(
        call ->
            Answer.status(200)
                .header("Set-Cookie", "session=1")
                .header("X-Mine", "the partner's")
                .header("Location", "/orders/7")
                .header("Content-Type", "text/html"));
    start(
        """
        - setHeader: { name: X-Mine, constant: mine }
        - setHeader: { name: X-Same, simple: "${header.X-Same}" }
        - to: PARTNER/first
        - setHeader: { name: X-From-Reply, simple: "${header.Location}" }
        - to: PARTNER/second
        - to: jms:queue:out
        """,
        IDEMPOTENT,
        QUICKLY);
    rig.queues().send("in", "a", Map.of("X-Same", "sent", "X-Other", "sent"));
    rig.awaitSettled("in", 1);
    assertThat(calls().get(1).headers())
        .containsEntry("X-Mine", "mine")
        .containsEntry("X-Same", "sent")
        .containsEntry("X-From-Reply", "/orders/7")
        .containsEntry("Content-Type", "application/json")
        .doesNotContainKeys("X-Other", "Cookie", "Set-Cookie", "Location");
    assertThat(rig.queues().peek("out"))
        .singleElement()
        .satisfies(
            out -> {
              assertThat(out.getStringProperty("X-Other")).isEqualTo("sent");
              assertThat(out.getStringProperty("X-Mine")).isEqualTo("mine");
              assertThat(out.getStringProperty("Set-Cookie")).isNull();
            });
  }

  @Test
  void aDeadLetterKeepsTheSendersPropertiesAndNoneOfTheReplys() throws Exception {
    rig.partner.answer(
        call ->
            Answer.status(400)
                .header("Set-Cookie", "session=1")
                .header("X-Trace-Id", "theirs")
                .body("bad " + call.header("Authorization") + " and " + call.header("X-Api-Key")));
    start(TO_PARTNER, "auth: { bearer: configured-token }\nforward-headers: [X-Api-Key]", QUICKLY);
    rig.queues()
        .send("in", "a", Map.of("X-Trace-Id", "ours", "a.b", 7, "X-Api-Key", "senders-secret"));
    rig.awaitSettled("in", 1);
    Message letter = onlyDeadLetter("rejected");
    assertThat(letter.getObjectProperty("X-Trace-Id")).isEqualTo("ours");
    assertThat(letter.getObjectProperty("a.b")).isEqualTo(7);
    assertThat(letter.getObjectProperty("Set-Cookie")).isNull();
    assertThat(letter.getStringProperty("triageReply")).isEqualTo("bad Bearer *** and ***");
    assertThat(letter.getStringProperty("triageRequest"))
        .doesNotContain("configured-token", "senders-secret");
  }

  @Test
  void aRepliesCharsetCorruptsNeitherTheRetryNorTheNextCall() {
    AtomicInteger calls = new AtomicInteger();
    rig.partner.answer(
        call ->
            Answer.status(calls.getAndIncrement() == 0 ? 503 : 200)
                .header("Content-Type", "text/plain; charset=ISO-8859-1")
                .body("déjà".getBytes(StandardCharsets.ISO_8859_1)));
    start("- to: PARTNER/first\n- to: PARTNER/second", IDEMPOTENT, QUICKLY);
    sendAndSettle("Größe 五");
    assertThat(bodies()).containsExactly("Größe 五", "Größe 五", "déjà");
  }

  @Test
  void aBinaryReplyThatNamesACharsetIsPassedOnUnchanged() {
    byte[] pdf = {'%', (byte) 0xE2, (byte) 0xE3};
    rig.partner.answer(
        call ->
            Answer.status(200)
                .header("Content-Type", "application/pdf;charset=ISO-8859-1")
                .body(pdf));
    start("- to: PARTNER/invoice\n- to: PARTNER/archive", IDEMPOTENT, QUICKLY);
    sendAndSettle("a");
    assertThat(calls().get(1).bytes()).isEqualTo(pdf);
  }

  @Test
  void aValueInAUrlStaysOneSegmentAndKeepsTheMethodAndBody() throws Exception {
    start(
        "- toD: PARTNER/items/${body}/price?note=${urlEncode(${body})}&httpMethod=PUT",
        IDEMPOTENT,
        "order: strict\nafter-dead-letter: continue");
    sendAndSettle("A/1", "A?x=1&httpMethod=DELETE", "50% é+#", "{{env:HOME}}", "..");
    assertThat(calls()).extracting(Call::method).containsOnly("PUT");
    assertThat(calls())
        .extracting(Call::target)
        .containsExactly(
            "/items/A%2F1/price?note=A%2F1",
            "/items/A%3Fx%3D1%26httpMethod%3DDELETE/price?note=A%3Fx%3D1%26httpMethod%3DDELETE",
            "/items/50%25%20%C3%A9%2B%23/price?note=50%25%20%C3%A9%2B%23",
            "/items/%7B%7Benv%3AHOME%7D%7D/price?note=%7B%7Benv%3AHOME%7D%7D");
    assertThat(calls().get(0).body()).isEqualTo("A/1");
    assertThat(onlyDeadLetter("unreadable").getStringProperty("triageWhy")).contains("'..'");
  }

  @Test
  void aSendersUrlIsRetriedAsItIsAndItsOtherEndpointsAreDeadLettered() throws Exception {
    answer(503, 200);
    start("- recipientList: { simple: '${body}' }", IDEMPOTENT, QUICKLY);

    sendAndSettle(rig.partner.url() + "/a%2Fb?tel=%2B44", "file:" + folder + "?fileName=x.txt");

    assertThat(calls())
        .extracting(Call::target)
        .containsExactly("/a%2Fb?tel=%2B44", "/a%2Fb?tel=%2B44");
    assertThat(onlyDeadLetter("unreadable").getStringProperty("triageWhy"))
        .contains("${body}", "not an HTTP URL");
    assertThat(folder.resolve("x.txt")).doesNotExist();
  }

  @Test
  void aRouteMaySteerItsOwnCall() {
    start(
        """
        - setHeader: { name: CamelHttpMethod, constant: PATCH }
        - setHeader: { name: CamelHttpQuery, simple: "q=${urlEncode(${body})}" }
        - toD: PARTNER/v1/${urlRaw(${body})}
        """,
        IDEMPOTENT,
        QUICKLY);
    sendAndSettle("a/b");
    assertThat(calls())
        .extracting(c -> c.method() + " " + c.target())
        .containsExactly("PATCH /v1/a/b?q=a%2Fb");
  }

  @Test
  void anEndlessReplyIsCutOffAndFailsOnlyARouteThatNeedsIt() throws Exception {
    rig.partner.answer(call -> Answer.endless(call.body().equals("refused") ? 400 : 200));
    start(
        """
        - setProperty: { name: sent, simple: "${body}" }
        - to: PARTNER/orders
        - filter:
            simple: "${exchangeProperty.sent} == 'needed'"
            steps:
              - setBody: { simple: "got ${body}" }
        """,
        IDEMPOTENT,
        "order: strict\nafter-dead-letter: continue");
    sendAndSettle("ignored", "needed", "refused");
    List<Message> letters = rig.deadLetters("in");
    assertThat(letters)
        .extracting(m -> m.getBody(String.class))
        .containsExactly("needed", "refused");
    assertThat(letters.get(0).getStringProperty("triageWhy")).contains("max-response-size");
    assertThat(letters.get(1).getStringProperty("triageReply")).hasSizeBetween(1, 8 * 1024);
  }

  @Test
  void versionOrderSendsTheKeyAndTheVersion() {
    start(
        TO_PARTNER,
        IDEMPOTENT,
        "order: version\nkey: ${jsonpath($.sku)}\nversion: ${jsonpath($.v)}");
    sendAndSettle("{\"sku\": \"A\", \"v\": 7}");
    assertThat(calls().get(0).headers())
        .containsEntry("Entity-Key", "A")
        .containsEntry("Entity-Version", "7");
  }
}
