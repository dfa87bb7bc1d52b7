package dev.triage.console;

import static dev.triage.console.Request.given;
import static dev.triage.console.access.Role.OPERATOR;
import static dev.triage.console.access.Role.VIEWER;

import dev.triage.app.Controls;
import dev.triage.app.Triage;
import dev.triage.console.access.Access;
import dev.triage.console.access.NamedTokens;
import dev.triage.console.access.TrustedProxy;
import dev.triage.messaging.BrokerException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** Every path of a running instance. */
record HttpPaths(Triage triage, Access access, NamedTokens tokens) {
  record Named(@Nullable String name) {}

  record MessageId(@Nullable String id) {}

  record Unsubscription(@Nullable String queue, boolean force) {}

  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  Router router(boolean openMetrics, TrustedProxy proxy) {
    StatusApi status = new StatusApi(triage);
    Router router =
        new Router(access::identify, proxy, text -> NamedTokens.mask(triage.secrets().mask(text)));

    router.open("GET /", request -> asset("index.html"));
    router.open("GET /assets/{name}", request -> asset(request.param("name")));
    router.open("GET /health/live", request -> Response.text(200, "live\n"));
    router.open("GET /health/ready", request -> ready());
    if (openMetrics) {
      router.open("GET /metrics", request -> status.metrics());
    } else {
      router.add("GET /metrics", VIEWER, request -> status.metrics());
    }

    new AccessApi(access, tokens, triage.audit()).addTo(router);

    router.add("GET /api/status", VIEWER, status::status);
    router.add("GET /api/history", VIEWER, new HistoryApi(triage.history(), triage.clock())::page);
    router.add("GET /api/recent", VIEWER, request -> triage.metrics().recent());
    router.add("GET /api/audit", VIEWER, new AuditApi(triage.audit(), triage.clock())::page);
    Controls controls = triage.controls();
    router.add(
        "POST /api/pause",
        OPERATOR,
        request -> said(controls.pause(name(request), request.actor())));
    router.add(
        "POST /api/resume",
        OPERATOR,
        request -> said(controls.resume(name(request), request.actor())));
    router.add(
        "POST /api/skip",
        OPERATOR,
        request ->
            said(controls.skip(given("id", request.body(MessageId.class).id()), request.actor())));
    router.add("POST /api/unsubscribe", OPERATOR, this::unsubscribe);
    router.add("POST /api/send", OPERATOR, request -> SendApi.send(triage, request));
    new DeadLetterApi(triage.deadLetters(), triage.audit(), triage.clock()).addTo(router);
    return router;
  }

  private Object unsubscribe(Request request) throws IOException, BrokerException {
    Unsubscription asked = request.body(Unsubscription.class);
    String queue = given("queue", asked.queue());
    return said(triage.topics().unsubscribe(queue, asked.force(), request.actor()));
  }

  private Response ready() {
    return triage.ready() ? Response.text(200, "ready\n") : Response.text(503, "not ready\n");
  }

  private static Response asset(String name) throws IOException {
    String type =
        name.matches("[a-z]+\\.[a-z]+") ? TYPES.get(name.replaceFirst(".*\\.", "")) : null;
    try (InputStream in =
        type == null ? null : HttpPaths.class.getResourceAsStream("/console/" + name)) {
      if (in == null) {
        throw new NoSuchElementException("There is no such path.");
      }
      byte[] bytes = in.readAllBytes();
      return Response.stream(type + "; charset=utf-8", out -> out.write(bytes));
    }
  }

  private static String name(Request request) throws IOException {
    return given("name", request.body(Named.class).name());
  }

  private static Map<String, String> said(String sentence) {
    return Map.of("message", sentence);
  }
}
