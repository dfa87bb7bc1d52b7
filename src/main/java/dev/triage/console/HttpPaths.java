package dev.triage.console;

import static dev.triage.console.access.Role.OPERATOR;
import static dev.triage.console.access.Role.VIEWER;

import dev.triage.app.Controls;
import dev.triage.app.Triage;
import dev.triage.messaging.BrokerException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** Every path of a running instance. */
record HttpPaths(Triage triage, Access access) {
  record Named(@Nullable String name) {}

  record MessageId(@Nullable String id) {}

  record Unsubscription(@Nullable String queue, boolean force) {}

  record SignIn(@Nullable String secret) {}

  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  Router router(boolean openMetrics) {
    StatusApi status = new StatusApi(triage);
    Router router =
        new Router(bearer -> access.admits(bearer) ? OPERATOR : null, triage.secrets()::mask);

    router.open("GET /", request -> asset("index.html"));
    router.open("GET /assets/{name}", request -> asset(request.param("name")));
    router.open("GET /health/live", request -> Response.text(200, "live\n"));
    router.open("GET /health/ready", request -> ready());
    if (openMetrics) {
      router.open("GET /metrics", request -> status.metrics());
    } else {
      router.add("GET /metrics", VIEWER, request -> status.metrics());
    }

    router.open("POST /api/session", this::signIn);
    router.add("GET /api/session", VIEWER, request -> Map.of("signedIn", true));
    router.add("DELETE /api/session", VIEWER, this::signOut);
    router.add("POST /api/codes", OPERATOR, this::newCode);

    router.add("GET /api/status", VIEWER, status::status);
    router.add("GET /api/recent", VIEWER, request -> triage.metrics().recent());
    router.add(
        "GET /api/audit",
        VIEWER,
        request -> triage.audit().latest(request.number("limit", 100, 10_000)));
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
    new DeadLetterApi(triage.deadLetters(), triage.clock()).addTo(router);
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

  private Object signIn(Request request) throws IOException {
    String session = access.signIn(given("secret", request.body(SignIn.class).secret()));
    if (session == null) {
      throw new ApiException(401, "That is not this instance's token.");
    }
    return Map.of("session", session);
  }

  private Object signOut(Request request) {
    if (!access.signOut(request.bearer())) {
      throw new ApiException(
          503,
          "You are signed out of this instance. The ledger is unavailable, so the session ends"
              + " everywhere only when it is back, and only if this instance is still running.");
    }
    return Map.of("signedIn", false);
  }

  private Object newCode(Request request) {
    if (!access.isToken(request.bearer())) {
      throw new ApiException(403, "Only the token can make a code, or a session would never end.");
    }
    return Map.of("code", access.newCode());
  }

  private static String name(Request request) throws IOException {
    return given("name", request.body(Named.class).name());
  }

  private static String given(String field, @Nullable String value) {
    if (value == null || value.isBlank()) {
      throw new ApiException(400, "The " + field + " is missing.");
    }
    return value.strip();
  }

  private static Map<String, String> said(String sentence) {
    return Map.of("message", sentence);
  }
}
