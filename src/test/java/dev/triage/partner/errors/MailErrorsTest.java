package dev.triage.partner.errors;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Child;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Camel's mail producer against a server that fails at one point of the conversation. */
class MailErrorsTest {
  private static final String GREETING = "greeting";

  @AutoClose private static final Endpoints ENDPOINTS = new Endpoints();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          greeting   | 421 4.3.2 closing down  | | transient, did not act
          greeting   | 421-busy\\r\\n421 later | | transient, did not act
          greeting   | 554 no service here     | | permanent, did not act
          greeting   | hang up                 | | transient, did not act
          greeting   | reset                   | | transient, did not act
          EHLO       | reset                   | | transient, did not act
          STARTTLS   | 454 4.7.0 no TLS now    | &mail.smtp.starttls.enable=true | transient, did not act
          AUTH       | 454 4.7.0 try later     | | transient, did not act
          AUTH       | 421 4.3.2 closing down  | | transient, did not act
          AUTH       | hang up                 | | transient, did not act
          AUTH       | reset                   | | transient, did not act
          AUTH       | 432 4.7.12 new password | | credential, did not act
          AUTH       | 535 5.7.8 wrong login   | | credential, did not act
          AUTH       | 504 5.5.4 no such way   | | credential, did not act
          MAIL       | 451 4.3.0 try later     | | transient, did not act
          MAIL       | 530 5.7.0 log in first  | | credential, did not act
          MAIL       | hang up                 | | transient, did not act
          RCPT TO:<b | 450 4.2.0 greylisted    | | transient, did not act
          RCPT TO:<b | 550 5.1.1 no such user  | | permanent, did not act
          RCPT TO:<b | reset                   | | transient, did not act
          RCPT TO:<b | 450 4.2.0 greylisted    | &mail.smtp.sendpartial=true | transient, may have acted
          RCPT TO:<b | 550 5.1.1 no such user  | &mail.smtp.sendpartial=true | permanent, may have acted
          RCPT       | 550 5.1.1 no such user  | &mail.smtp.sendpartial=true | permanent, did not act
          DATA       | 451 4.3.0 try later     | | transient, did not act
          DATA       | hang up                 | | transient, did not act
          .          | 452 4.3.1 disk full     | | transient, did not act
          .          | 554 5.7.1 spam          | | permanent, did not act
          .          | hang up                 | | transient, may have acted
          .          | reset                   | | transient, may have acted
          .          | what?                   | | transient, may have acted
          """)
  void onlyAMailThatWasHandedOverMayHaveBeenSent(
      String at, String failure, @Nullable String options, String verdict) throws IOException {
    CompletableFuture<Boolean> failed;
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String reply = failure.replace("\\r\\n", "\r\n");
      failed = CompletableFuture.supplyAsync(() -> serveAll(server, at, reply));
      String uri = uri(server.getLocalPort()) + (options == null ? "" : options);

      assertThat(ENDPOINTS.verdictOnSending(uri, "Hello")).isEqualTo(verdict);
    }
    assertThat(failed.join()).as("the server failed at %s", at).isTrue();
  }

  @Test
  void aServerThatIsDownGotNothing() {
    assertThat(ENDPOINTS.verdictOnSending(uri(Child.freePort()), "Hello"))
        .isEqualTo("transient, did not act");
  }

  @Test
  void aMailThatCannotBeComposedWasNotSent() {
    assertThat(ENDPOINTS.verdictOnSending("smtp://127.0.0.1:" + Child.freePort(), "To nobody"))
        .isEqualTo("permanent, did not act");
  }

  private static String uri(int port) {
    return "smtp://127.0.0.1:%s?to=a@x.test,b@x.test&from=me@x.test&username=me&password=pw"
            .formatted(port)
        + "&mail.smtp.localhost=x.test";
  }

  /** Jakarta Mail connects a second time when a login fails. */
  private static boolean serveAll(ServerSocket server, String at, String failure) {
    boolean failed = false;
    while (!server.isClosed()) {
      failed |= serve(server, at, failure);
    }
    return failed;
  }

  /** Returns whether the conversation reached the point of failure. */
  private static boolean serve(ServerSocket server, String at, String failure) {
    boolean failed = false;
    try (Socket client = server.accept()) {
      var lines = new BufferedReader(new InputStreamReader(client.getInputStream(), US_ASCII));
      boolean inData = false;
      for (String line = GREETING; line != null; line = lines.readLine()) {
        if (inData && !line.equals(".")) {
          continue;
        }
        String reply = line.startsWith(at) ? failure : usualReplyTo(line);
        failed |= line.startsWith(at);
        if (reply.equals("hang up") || reply.equals("reset")) {
          client.setSoLinger(reply.equals("reset"), 0);
          break;
        }
        inData = reply.startsWith("354");
        client.getOutputStream().write((reply + "\r\n").getBytes(US_ASCII));
      }
    } catch (IOException e) {
      if (!failed && !server.isClosed()) {
        throw new UncheckedIOException(e);
      }
    }
    return failed;
  }

  private static String usualReplyTo(String line) {
    return switch (line.split(" ", 2)[0]) {
      case GREETING -> "220 ready";
      case "EHLO" -> "250-x.test\r\n250-STARTTLS\r\n250 AUTH PLAIN";
      case "AUTH" -> "235 welcome";
      case "DATA" -> "354 go on";
      case "QUIT" -> "221 bye";
      default -> "250 ok";
    };
  }
}
