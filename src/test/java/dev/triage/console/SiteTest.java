package dev.triage.console;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.testing.Answer;
import dev.triage.testing.Partner;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SiteTest {
  @TempDir static Path folder;
  private static Partner hook;
  private static Served served;
  private static String token;

  @BeforeAll
  static void start() throws IOException {
    hook = Partner.start();
    served =
        Served.start(
            new Rig(folder)
                .feed("orders", "- to: PARTNER/orders")
                .settings(
                    """
                    partners:
                      warehouse: { url: "PARTNER", idempotent: true }
                      shops: { url: "https://*.shop.example/" }
                    feeds:
                      orders: { retry: { attempts: 2, first-wait: 10ms } }
                    alerts:
                      to: ["%s/hook?sig=a%%2Bb"]
                    """
                        .formatted(hook.url())));
    token = Files.readString(served.rig().data().resolve("token")).strip();
  }

  @AfterAll
  static void stop() throws IOException {
    served.close();
    hook.close();
  }

  private static HttpResponse<String> call(String request, String body, String... headers)
      throws Exception {
    return Client.send(served.server().url(), request, body, headers);
  }

  private static HttpResponse<String> as(String bearer, String request) throws Exception {
    return call(request, "", "Authorization", "Bearer " + bearer);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET /metrics",
        "GET /api/status",
        "GET /api/recent",
        "GET /api/audit",
        "GET /api/session",
        "GET /api/dlq/letters",
        "GET /api/dlq/export",
        "POST /api/codes",
        "POST /api/pause",
        "POST /api/resume",
        "POST /api/skip",
        "POST /api/send",
        "POST /api/dlq/replay",
        "POST /api/dlq/discard"
      })
  void onlyTheTokenInItsHeaderOpensAPath(String request) throws Exception {
    assertThat(call(request, "").statusCode()).isEqualTo(401);
    assertThat(as(token.substring(1), request).statusCode()).isEqualTo(401);
    assertThat(call(request + "?token=" + token, "", "Cookie", "token=" + token).statusCode())
        .isEqualTo(401);
  }

  @Test
  void anotherSitesPreflightGetsNoPermission() throws Exception {
    HttpResponse<String> answer =
        call(
            "OPTIONS /api/pause",
            "",
            "Origin",
            "http://localhost:3000",
            "Access-Control-Request-Method",
            "POST");

    assertThat(answer.statusCode()).isEqualTo(405);
    assertThat(answer.headers().map().keySet())
        .noneMatch(name -> name.startsWith("access-control"));
  }

  @Test
  void healthAndThePagesNeedNoTokenAndNoOtherResourceIsServed() throws Exception {
    assertThat(call("GET /health/ready", "").statusCode()).isEqualTo(200);
    assertThat(call("HEAD /health/live", "").statusCode()).isEqualTo(200);
    assertThat(call("GET /", "").headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("default-src 'none'", "frame-ancestors 'none'")
        .doesNotContain("unsafe");
    assertThat(call("GET /assets/app.js", "").statusCode()).isEqualTo(200);
    assertThat(call("GET /assets/..%2Fconsole%2Fapp.js", "").statusCode()).isEqualTo(404);
  }

  @Test
  void theConsoleCommandsLinkGivesOneSessionThatCannotMakeMore() throws Exception {
    String link = served.shell().run("console").out().strip();
    assertThat(link).startsWith(served.server().url() + "/#code=").doesNotContain(token);
    String signIn = "{\"secret\": \"" + link.substring(link.indexOf('=') + 1) + "\"}";

    HttpResponse<String> first = call("POST /api/session", signIn);
    String session = Router.json().readTree(first.body()).path("session").asText();

    assertThat(first.headers().firstValue("Set-Cookie")).isEmpty();
    assertThat(as(session, "GET /api/status").statusCode()).isEqualTo(200);
    assertThat(as(session, "POST /api/codes").statusCode()).isEqualTo(403);
    assertThat(call("POST /api/session", signIn).statusCode()).isEqualTo(401);
  }

  @Test
  void signingOutEndsThatSessionAlone() throws Exception {
    String signIn = "{\"secret\": \"" + token + "\"}";
    String mine =
        Router.json().readTree(call("POST /api/session", signIn).body()).at("/session").asText();
    String theirs =
        Router.json().readTree(call("POST /api/session", signIn).body()).at("/session").asText();

    assertThat(as(mine, "DELETE /api/session").statusCode()).isEqualTo(200);

    assertThat(as(mine, "GET /api/status").statusCode()).isEqualTo(401);
    assertThat(as(theirs, "GET /api/status").statusCode()).isEqualTo(200);
    assertThat(as(token, "DELETE /api/session").statusCode()).isEqualTo(400);
    assertThat(as(token, "PUT /api/session").headers().firstValue("Allow"))
        .hasValue("DELETE, GET, POST");
  }

  @Test
  void metricsCanBeOpenedWhileTheRestStaysShut(@TempDir Path data) throws Exception {
    try (ConsoleServer open = ConsoleServer.bind("0")) {
      open.serve(served.rig().triage(), data, true, "a-token-that-is-given");

      assertThat(call("GET " + open.url() + "/metrics", "").statusCode()).isEqualTo(200);
      assertThat(call("GET " + open.url() + "/api/status", "").statusCode()).isEqualTo(401);
      assertThat(as("a-token-that-is-given", "GET " + open.url() + "/api/status").statusCode())
          .isEqualTo(200);
    } finally {
      served.rig().triage().alerts().link(served.server().url());
    }
    assertThat(data.resolve("url")).doesNotExist();
  }

  @Test
  void whatHappensShowsInMetricsTheChartAndAlerts() throws Exception {
    served.rig().partner.answer(call -> Answer.status(Integer.parseInt(call.body())));
    served.shell().pipe("200\n200\n200\n422\n422\n503", "send", "orders", "--lines");
    served.rig().awaitSettled("orders", 6);
    until(
        "a count of the backlog",
        () -> as(token, "GET /metrics").body().contains("triage_backlog_age_seconds{"));

    String metrics = as(token, "GET /metrics").body();
    assertThat(metrics.lines())
        .contains(
            "triage_delivered_total{feed=\"orders\"} 3.0",
            "triage_attempts_total{feed=\"orders\",outcome=\"ok\",partner=\"warehouse\"} 3.0",
            "triage_attempts_total{feed=\"orders\",outcome=\"transient\",partner=\"warehouse\"} 2.0",
            "triage_attempts_total{feed=\"orders\",outcome=\"credential\",partner=\"warehouse\"} 0.0",
            "triage_call_seconds_count{feed=\"orders\",partner=\"warehouse\"} 7",
            "triage_dead_lettered_total{bucket=\"permanent\",feed=\"orders\",reason=\"rejected\"} 2.0",
            "triage_dead_letters{feed=\"orders\"} 3.0",
            "triage_partner_state{partner=\"warehouse\",state=\"ok\"} 1.0",
            "triage_partner_state{partner=\"warehouse\",state=\"paused\"} 0.0",
            "triage_ledger_up 1.0");
    String manual = Files.readString(Path.of("docs/monitoring.md"));
    assertThat(Pattern.compile("triage_[a-z_]+").matcher(manual).results().map(MatchResult::group))
        .isNotEmpty()
        .allSatisfy(name -> assertThat(metrics).contains("# TYPE " + name + " "));

    JsonNode steps = Router.json().readTree(as(token, "GET /api/recent").body());
    assertThat(List.of("delivered", "failed", "deadLettered"))
        .map(name -> steps.findValues(name).stream().mapToInt(JsonNode::asInt).sum())
        .containsExactly(3, 4, 3);

    until("an alert for each cause", () -> hook.calls().size() == 2);
    assertThat(hook.calls())
        .allSatisfy(alert -> assertThat(alert.toString()).startsWith("POST /hook?sig=a%2Bb "))
        .allSatisfy(
            alert -> assertThat(alert.body()).contains(served.server().url() + "/#/letters"))
        .map(alert -> Router.json().readTree(alert.body()).path("reason").asText())
        .containsExactlyInAnyOrder("rejected", "exhausted");
  }
}
