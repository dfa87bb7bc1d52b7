package dev.triage.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.console.access.Caller;
import dev.triage.console.access.Role;
import dev.triage.console.access.TrustedProxy;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RouterTest {
  record Order(String name, int count) {}

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Router router =
      new Router(
          token -> token.equals("right") ? new Caller(Role.OPERATOR, "", "") : null,
          TrustedProxy.NONE,
          text -> text.replace("hush", "***"));
  private ConsoleServer server;

  @BeforeEach
  void bind() throws IOException {
    server = ConsoleServer.bind("127.0.0.1:0");
  }

  @AfterEach
  void close() {
    server.close();
  }

  private HttpResponse<String> call(String path, String body) throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(server.url() + path))
            .header("Authorization", "Bearer right")
            .timeout(Duration.ofSeconds(30));
    if (body != null) {
      request.POST(HttpRequest.BodyPublishers.ofString(body));
    }
    return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  @Test
  void whileStartingItIsLiveButNotReady() throws Exception {
    assertThat(call("/health/live", null).statusCode()).isEqualTo(200);
    assertThat(call("/health/ready", null).statusCode()).isEqualTo(503);
  }

  @Test
  void aTakenPortIsOneClearLine() {
    String taken = server.url().substring("http://".length());

    assertThatThrownBy(() -> ConsoleServer.bind(taken))
        .hasMessageStartingWith("Cannot listen on " + taken)
        .hasMessageContaining("--listen");
  }

  @ParameterizedTest
  @ValueSource(strings = {"localhost", "127.0.0.1:99999", "http://127.0.0.1:80", "a b:1", ""})
  void anAddressThatCannotWorkSaysWhatToWrite(String listen) {
    assertThatThrownBy(() -> ConsoleServer.bind(listen)).hasMessageContaining("HOST:PORT");
  }

  @Test
  void textInAPathOrQueryArrivesAsItWasSent() throws Exception {
    router.add(
        "GET /things/{id}",
        Role.OPERATOR,
        request -> List.of(request.param("id"), request.actor().note()));
    server.serve(router);

    assertThat(call("/things/a%2Fb+%C3%A9?note=x%26y", null).body())
        .isEqualTo("[\"a/b+é\",\"x&y\"]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{", "[]", "null", "{\"count\":\"x\"}", "{\"cuont\":1}", "{} {}"})
  void aBodyThatIsNotWhatThePathTakesIs400(String body) throws Exception {
    router.add("POST /orders", Role.OPERATOR, request -> request.body(Order.class));
    server.serve(router);

    HttpResponse<String> answer = call("/orders", body);
    assertThat(answer.statusCode()).isEqualTo(400);
    assertThat(answer.body()).startsWith("{\"error\":").doesNotContain("dev.triage");
  }

  @Test
  void aCallerWithNoTokenCannotMakeItReadMuch() throws Exception {
    router.open("POST /orders", request -> request.body(Order.class));
    server.serve(router);

    assertThat(call("/orders", " ".repeat(5_000)).statusCode()).isEqualTo(413);
  }

  @Test
  void aStreamThatFailsIsAnErrorAtFirstAndABrokenConnectionLater() throws Exception {
    router.add(
        "GET /export",
        Role.OPERATOR,
        request ->
            Response.stream(
                "text/plain",
                out -> {
                  if (request.query("late") != null) {
                    out.write(new byte[100_000]);
                  }
                  throw new NoSuchElementException("Nothing matches hush.");
                }));
    server.serve(router);

    assertThat(call("/export", null))
        .extracting(HttpResponse::statusCode, HttpResponse::body)
        .containsExactly(404, "{\"error\":\"Nothing matches ***.\"}");
    assertThatThrownBy(() -> call("/export?late=1", null)).isInstanceOf(IOException.class);
  }

  @Test
  void clientsThatNeverFinishTheirRequestsDoNotStarveTheHealthPath() throws Exception {
    List<Socket> slow = new ArrayList<>();
    try {
      URI address = URI.create(server.url());
      for (int i = 0; i < 200; i++) {
        slow.add(new Socket(address.getHost(), address.getPort()));
        slow.get(i).getOutputStream().write("GET /health/live HTTP/1.1\r\nHo".getBytes(UTF_8));
      }
      assertThat(call("/health/live", null).statusCode()).isEqualTo(200);
    } finally {
      for (Socket socket : slow) {
        socket.close();
      }
    }
  }
}
