package dev.triage.partner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.config.Config;
import dev.triage.config.Secrets;
import dev.triage.util.Clock;
import java.io.IOException;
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
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Partners partners =
            new Partners(Config.load(routes, Map.of()), new Secrets(), Clock.system())) {
      String url = "http://127.0.0.1:" + server.getLocalPort();
      PartnerHttpClient http = partners.at(url).http();
      FutureTask<HttpReply> first = get(http, url);
      try (Socket socket = server.accept()) {
        socket.setSoTimeout(60_000);
        answer(socket);
        assertThat(first.get().status()).isEqualTo(204);

        http.closeIdle(1);
        FutureTask<HttpReply> second = get(http, url);
        answer(socket);
        assertThat(second.get().status()).isEqualTo(204);

        http.closeIdle(0);
        assertThat(socket.getInputStream().read()).isEqualTo(-1);
      }
    }
  }

  private static FutureTask<HttpReply> get(PartnerHttpClient http, String url) {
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

  private static void answer(Socket socket) throws IOException {
    StringBuilder request = new StringBuilder();
    while (request.indexOf("\r\n\r\n") < 0) {
      int next = socket.getInputStream().read();
      assertThat(next).as("the connection is open").isNotNegative();
      request.append((char) next);
    }
    socket.getOutputStream().write("HTTP/1.1 204 No Content\r\n\r\n".getBytes(UTF_8));
  }
}
