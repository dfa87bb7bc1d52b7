package dev.triage.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Child;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A partner that is not idempotent, behind Debian's builds of three proxies. */
@Tag("system")
class BehindProxyTest extends OnRig {
  private final int port = Child.freePort();
  private Child proxy;

  @AfterEach
  void stopProxy() {
    proxy.terminate();
  }

  private void startBehind(String command, String config) throws IOException {
    String origin = URI.create(rig.partner.url()).getAuthority();
    Files.writeString(
        folder.resolve("proxy.conf"),
        fill(config.replace("ORIGIN", origin).replace("FOLDER", folder.toString())));
    List<String> words = List.of(fill(command).replace("FOLDER", folder.toString()).split(" "));
    proxy = new Child(words, Map.of(), folder.resolve("proxy.log"));
    proxy.await("the proxy", () -> Child.listening(port));
    rig.feed("in", fill("- to: http://LISTEN/orders"))
        .settings("feeds: { in: { " + QUICKLY + " } }")
        .start();
  }

  private String fill(String text) {
    return text.replace("LISTEN", "127.0.0.1:" + port);
  }

  private void assertALostReplyIsNotRetried(int status) throws Exception {
    rig.partner.answer(call -> Answer.hangUp());
    sendAndSettle("lost");
    assertThat(bodies()).containsExactly("lost");
    assertThat(onlyDeadLetter("outcome-unknown").getIntProperty("triageStatus")).isEqualTo(status);
  }

  private void assertTheNextIsRetried() throws Exception {
    sendAndSettle("refused");
    assertThat(bodies()).containsExactly("lost");
    assertThat(rig.deadLetters("in").get(1).getStringProperty("triageReason"))
        .isEqualTo("exhausted");
    assertThat(rig.deadLetters("in").get(1).getIntProperty("triageAttempts")).isEqualTo(3);
  }

  @Test
  void varnishAnswers503AfterTheOriginHasActed() throws Exception {
    startBehind(
        "/usr/sbin/varnishd -F -j none -a LISTEN -T none -n FOLDER/varnish -f FOLDER/proxy.conf",
        "vcl 4.1; backend default { .host = \"ORIGIN\"; }");
    assertALostReplyIsNotRetried(503);
  }

  @Test
  void haproxyAnswers503OnlyWhenItReachedNoServer() throws Exception {
    startBehind(
        "/usr/sbin/haproxy -f FOLDER/proxy.conf",
        """
        listen shop
          mode http
          bind LISTEN
          retries 0
          server origin ORIGIN
        """);
    assertALostReplyIsNotRetried(502);
    rig.partner.stop();
    assertTheNextIsRetried();
  }

  @Test
  void nginxAnswers503OnlyAtItsOwnLimit() throws Exception {
    startBehind(
        "/usr/sbin/nginx -e stderr -c FOLDER/proxy.conf",
        """
        daemon off;
        master_process off;
        pid FOLDER/nginx.pid;
        events {}
        http {
          access_log off;
          client_body_temp_path FOLDER/body;
          proxy_temp_path FOLDER/proxy;
          fastcgi_temp_path FOLDER/fastcgi;
          uwsgi_temp_path FOLDER/uwsgi;
          scgi_temp_path FOLDER/scgi;
          limit_req_zone $server_port zone=all:1m rate=1r/m;
          server {
            listen LISTEN;
            location / { limit_req zone=all; proxy_pass http://ORIGIN; }
          }
        }
        """);
    assertALostReplyIsNotRetried(502);
    assertTheNextIsRetried();
  }
}
