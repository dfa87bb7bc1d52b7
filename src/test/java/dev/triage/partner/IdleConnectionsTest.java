package dev.triage.partner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.config.Config;
import dev.triage.config.PartnerConfig;
import dev.triage.util.Clock;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IdleConnectionsTest {
  @Test
  void aConnectionIsKeptWithinTheLimitAndClosedBeyondIt(@TempDir Path routes) throws Exception {
    PartnerConfig partner = Config.load(routes, Map.of()).partnerFor("http://127.0.0.1/");
    var limits = new PartnerHttpClient.Limits(Integer.MAX_VALUE, 1);
    try (ServerSocket one = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ServerSocket other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        CallTimeouts timeouts = new CallTimeouts(Clock.system());
        PartnerHttpClient http =
            new PartnerHttpClient(partner, limits, () -> null, timeouts, PartnerAccess.REAL)) {
      FutureTask<HttpReply> first = get(http, one);
      try (Socket kept = one.accept()) {
        answer(kept, first);

        FutureTask<HttpReply> second = get(http, other);
        try (Socket beyond = other.accept()) {
          answer(beyond, second);
          assertThatThrownBy(beyond.getInputStream()::read).hasMessage("Connection reset");
        }

        http.closeIdle();
        answer(kept, get(http, one));
      }
    }
  }

  private static FutureTask<HttpReply> get(PartnerHttpClient http, ServerSocket server) {
    String url = "http://127.0.0.1:" + server.getLocalPort();
    var call =
        new FutureTask<>(
            () ->
                http.send(
                    new HttpGet(url),
                    new PartnerHttpClient.RequestContext(),
                    true,
                    HttpReply.Wanted.NONE));
    new Thread(call).start();
    return call;
  }

  private static void answer(Socket socket, FutureTask<HttpReply> call) throws Exception {
    socket.setSoTimeout(60_000);
    StringBuilder request = new StringBuilder();
    while (request.indexOf("\r\n\r\n") < 0) {
      int next = socket.getInputStream().read();
      assertThat(next).as("the connection is open").isNotNegative();
      request.append((char) next);
    }
    socket.getOutputStream().write("HTTP/1.1 204 No Content\r\n\r\n".getBytes(UTF_8));
    assertThat(call.get().status()).isEqualTo(204);
  }
}
