package dev.triage.feed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import jakarta.jms.Message;
import java.net.URI;
import java.util.List;
import org.apache.camel.support.GZIPHelper;
import org.junit.jupiter.api.Test;

/** A reply that is large, is not what its headers say, or comes from a proxy. */
class OddReplyTest extends OnRig {
  @Test
  void anEncodingThatIsNoneIsIgnoredAndTheStatusCounts() throws Exception {
    byte[] zipped = GZIPHelper.compressGZIP("unzipped".getBytes(ISO_8859_1));
    rig.partner.answer(
        call ->
            switch (call.body()) {
              case "ok" -> encoded(200, "UTF-8").body("plain");
              case "zipped" -> encoded(200, "UTF-8, GZIP").body(zipped);
              case "bad" -> encoded(400, "UTF-8").body("no address");
              case "bad gzip" -> encoded(400, "gzip").body("no city");
              case "refused" -> encoded(401, "UTF-8").body("who?");
              default -> Answer.status(200);
            });
    start(
        TO_PARTNER + "\n- to: PARTNER/next", UNSAFE, "order: strict\nafter-dead-letter: continue");

    sendAndSettle("ok", "zipped", "bad", "bad gzip");
    rig.queues().send("in", "refused");
    awaitPausedWith("shop", 1);

    assertThat(bodies())
        .containsExactly("ok", "plain", "zipped", "unzipped", "bad", "bad gzip", "refused");
    List<Message> letters = rig.deadLetters("in");
    assertThat(letters.get(0).getStringProperty("triageError")).isEqualTo("HTTP 400: no address");
    assertThat(letters.get(1).getStringProperty("triageError")).isEqualTo("HTTP 400: no city");
  }

  @Test
  void aSuccessWithABrokenBodyIsNeverSentAgainUnconfirmed() throws Exception {
    rig.partner.answer(call -> encoded(201, call.body()).body("this is not compressed"));
    write(TO_PARTNER, UNSAFE, "");
    try (Served served = Served.start(rig)) {
      sendAndSettle("gzip", "deflate", "br");
      served.shell().run("dlq", "replay", "--all", "--yes");

      assertThat(calls()).hasSize(3);
      for (Message letter : rig.deadLetters("in")) {
        assertThat(letter.getStringProperty("triageReason")).isEqualTo("outcome-unknown");
        assertThat(letter.getStringProperty("triageError")).contains("201");
      }
    }
  }

  @Test
  void aLargeReplyReachesTheRouteThatCalledASubRoute() {
    rig.partner.answer(call -> Answer.status(200).body("x".repeat(600_000)));
    rig.write("sub.camel.yaml", Rig.route("direct:sub", TO_PARTNER));
    start("- to: direct:sub\n- to: PARTNER/next", UNSAFE, "");

    sendAndSettle("m");

    assertThat(calls().get(1).bytes()).hasSize(600_000);
  }

  @Test
  void aPartnersLimitReplacesTheDefaultAlsoForARecordedReply() {
    rig.partner.answer(
        call ->
            call.path().equals("/size")
                ? Answer.status(503)
                : Answer.status(200).body("x".repeat(16_000_000)));
    start(
        TO_PARTNER
            + "\n- setBody: { simple: '${bodyAs(String).length}' }\n- to: PARTNER/size?httpMethod=PUT",
        UNSAFE + "\nmax-response-size: 16MB",
        "");
    rig.queues().send("in", "m");
    rig.awaitCalls(2);
    rig.stop();
    answer(200);
    rig.start().awaitSettled("in", 1);

    assertThat(rig.status("in").delivered()).isEqualTo(1);
    assertThat(bodies()).containsOnlyOnce("m").containsOnly("m", "16000000");
  }

  @Test
  void aTunnelThatTheProxyRefusesIsRetried() throws Exception {
    answer(502);
    int proxy = URI.create(rig.partner.url()).getPort();
    start("- to: https://127.0.0.1:1/x?proxyHost=127.0.0.1&proxyPort=" + proxy, "", QUICKLY);

    sendAndSettle("m");

    onlyDeadLetter("exhausted");
    assertThat(calls()).extracting(Call::method).containsExactly("CONNECT", "CONNECT", "CONNECT");
  }

  @Test
  void theProxyOfTheJvmIsUsed() {
    List<String> properties = List.of("http.proxyHost", "http.proxyPort", "http.nonProxyHosts");
    List<String> before = properties.stream().map(System::getProperty).toList();
    System.setProperty("http.proxyHost", "127.0.0.1");
    System.setProperty("http.proxyPort", "" + URI.create(rig.partner.url()).getPort());
    System.setProperty("http.nonProxyHosts", ""); // By default, loopback is never proxied.
    try {
      start("- to: http://127.0.0.1:1/orders", "", QUICKLY);
      sendAndSettle("m");
    } finally {
      for (int i = 0; i < properties.size(); i++) {
        System.clearProperty(properties.get(i));
        if (before.get(i) != null) {
          System.setProperty(properties.get(i), before.get(i));
        }
      }
    }

    assertThat(calls())
        .extracting((Call call) -> call.header("Host"))
        .containsExactly("127.0.0.1:1");
  }

  private static Answer encoded(int status, String encoding) {
    return Answer.status(status).header("Content-Encoding", encoding);
  }
}
