package dev.triage.console;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.cli.support.Api;
import dev.triage.console.access.TrustedProxy;
import dev.triage.testing.Answer;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import dev.triage.testing.Shell;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An instance in which one word stands wherever a body, a header or a response can. */
class ViewerTest {
  private static final String PRIVATE = "zebra";

  /** What a viewer may use beside GET. They concern only its own sign-in. */
  private static final Set<String> OWN =
      Set.of("POST /api/session", "DELETE /api/session", "POST /api/codes");

  private static Served served;
  private static Client viewer;
  private static Client operator;
  private static String letter;
  private static String group;
  private static String job;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    Rig rig =
        new Rig(folder)
            .feed("orders", "- toD: PARTNER/warehouse/${header.about}")
            .feed("prices", "- toD: PARTNER/shop/${header.about}")
            .feed("charges", "- toD: PARTNER/bank/${header.about}")
            .feed(
                "broken",
                "- throwException: { exceptionType: java.lang.IllegalStateException, message: '${body}' }")
            .settings(
                """
                partners:
                  warehouse: { url: PARTNER/warehouse/, idempotent: true }
                  shop: { url: PARTNER/shop/, idempotent: true }
                  bank: { url: PARTNER/bank/, idempotent: true }
                feeds:
                  prices: { retry: { first-wait: 5m } }
                history: { bodies: true }
                """);
    Map<String, Integer> statuses = Map.of("warehouse", 422, "shop", 500, "bank", 401);
    rig.partner.answer(
        call ->
            Answer.status(
                    call.body().contains("fine")
                        ? 200
                        : statuses.get(call.path().split("/", -1)[1]))
                .header("X-About", PRIVATE)
                .body("No " + PRIVATE + " here"));
    served = Served.start(rig);
    viewer = Client.named(served, "prometheus", "viewer");
    operator = Client.named(served, "ana", "operator");

    Map<String, Object> headers = Map.of("about", PRIVATE, PRIVATE, "x", "JMSXGroupID", "order-42");
    rig.queues().send("orders", "A fine " + PRIVATE, headers);
    for (String feed : List.of("orders", "prices", "charges", "broken")) {
      rig.queues().send(feed, "A " + PRIVATE, headers);
    }
    rig.awaitSettled("orders", 2);
    rig.awaitSettled("broken", 1);
    until(
        "a retry and a pause",
        () -> rig.status("prices").waitingCount() == 1 && rig.gate("bank").why() != null);

    Shell ana = operator.shell();
    letter = ana.run("dlq", "list", "--feed", "orders", "--json").json().at("/0/id").asText();
    Path edit = Files.writeString(folder.resolve("edit"), "Another " + PRIVATE);
    ana.run("dlq", "replay", "--yes", letter, "--body", edit.toString());
    ana.run("dlq", "replay", "--yes", "--feed", "broken", "--search", PRIVATE);
    group = ana.run("dlq", "show", letter, "--json").json().path("group").asText();
    ana.run("dlq", "replay", "--yes", "--group", group);
    job = ana.run("dlq", "jobs", "--json").json().at("/0/id").asText();
    until("the history", () -> operator.get("/api/history").body().contains("A fine"));
    until("alerts", () -> rig.triage().alerts().open().size() >= 3);
  }

  @AfterAll
  static void stop() throws IOException {
    served.close();
  }

  private static List<String> routes() {
    return served.server().router().routes().stream().map(Router.Route::name).toList();
  }

  /** Every GET, with real ids in its path. */
  private static Stream<String> reads() {
    return routes().stream()
        .filter(route -> route.startsWith("GET "))
        .map(
            route ->
                route.substring(4).replaceAll("\\{\\w+}", route.contains("/jobs/") ? job : letter));
  }

  @Test
  void everyPathThatIsNoGetRefusesAViewer() {
    assertThat(routes())
        .filteredOn(route -> !route.startsWith("GET ") && !OWN.contains(route))
        .hasSizeGreaterThan(10)
        .allSatisfy(
            route ->
                assertThat(viewer.call(route.replaceAll("[{}]", ""), "{\"all\": true}"))
                    .extracting(HttpResponse::statusCode, HttpResponse::body)
                    .containsExactly(403, "{\"error\":\"This needs the role operator.\"}"));
  }

  @Test
  void noPathShowsAViewerWhatManyShowAnOperator() {
    List<String> paths =
        reads()
            .flatMap(
                path ->
                    Stream.of("", "?search=order-42", "?key=order-42", "?whole=true")
                        .map(path::concat))
            .toList();

    assertThat(paths).filteredOn(path -> viewer.get(path).body().contains(PRIVATE)).isEmpty();
    assertThat(reads())
        .filteredOn(path -> operator.get(path).body().contains(PRIVATE))
        .contains(
            "/api/status",
            "/api/audit",
            "/api/history",
            "/api/dlq/groups",
            "/api/dlq/letters",
            "/api/dlq/list",
            "/api/dlq/export",
            "/api/dlq/letters/" + letter);
    assertThat(reads())
        .filteredOn(path -> viewer.get(path).statusCode() == 403)
        .containsExactlyInAnyOrder("/api/dlq/export", "/api/tokens");
  }

  @Test
  void noSearchTellsAViewerWhetherAGuessIsRight() {
    String error =
        operator.shell().run("dlq", "show", letter, "--json").json().path("error").asText();
    for (String guess : List.of(PRIVATE, "order-42\n" + error.substring(0, 4))) {
      assertThat(reads())
          .filteredOn(path -> path.startsWith("/api/") && !path.equals("/api/recent"))
          .allSatisfy(
              path ->
                  assertThat(found(path, guess)).as(path).isEqualTo(found(path, guess + "wrong")));
    }
    assertThat(viewer.get("/api/dlq/letters?group=" + group).statusCode()).isEqualTo(403);
    assertThat(reads()).noneMatch(path -> viewer.get(path).body().contains(group));
  }

  /** The status and the number of objects in the answer, since its times and ages move. */
  private static List<Integer> found(String path, String search) {
    HttpResponse<String> answer = viewer.get(Api.query(path, "search", search));
    return List.of(answer.statusCode(), answer.body().split("\"(id|who)\":", -1).length);
  }

  @Test
  void aViewersCommandsStillSayHowThingsStand() {
    Shell shell = viewer.shell();

    assertThat(viewer.get("/metrics").body()).contains("triage_dead_letters{feed=\"orders\"} 1.0");
    assertThat(shell.run("status").out()).contains("prices", "bank", "paused", "order-42");
    assertThat(shell.run("status", "order-42").out()).contains(letter);
    assertThat(shell.run("dlq", "groups").out()).contains("orders", "rejected", "422");
    assertThat(shell.run("dlq", "list").out()).contains(letter, "(hidden)");
    assertThat(shell.run("dlq", "show", letter).out()).contains("order-42", "422", "(hidden)");
    assertThat(shell.run("history", "--key", "order-42").out()).contains("delivered", "422");
    assertThat(shell.run("audit").out()).contains("ana", "--feed broken --search (hidden)");
    assertThat(shell.run("pause", "orders").err()).contains("needs the role operator");
    assertThat(shell.run("status").out()).doesNotContain(": (hidden)", "\n  (hidden)");
    assertThat(shell.run("dlq", "groups").out()).doesNotContain("--group");
    assertThat(shell.run("dlq", "show", letter).out()).contains("Body\n  (hidden)");
    assertThat(shell.run("dlq", "jobs").out()).contains("1 selected, 1 replayed, 1 failed");
    assertThat(shell.run("audit", "--action", "pauze").err()).contains("not an action", "pause");
  }

  @Test
  void aNamedTokenLimitsACommandBesideTheDataFolderToo() {
    String data = served.rig().data().toString();
    Shell shell = new Shell(Map.of("TRIAGE_DATA", data, "TRIAGE_TOKEN", viewer.bearer()));

    assertThat(shell.run("resume", "orders").err()).contains("needs the role operator");
  }

  @Test
  void aTokenIsAViewersUnlessItsRoleIsGiven() throws IOException {
    String root = Files.readString(served.rig().data().resolve("token")).strip();

    assertThat(
            new Client(viewer.url(), root).call("POST /api/tokens", "{\"name\": \"kim\"}").body())
        .contains("viewer");
  }

  @Test
  void onlyTheInstanceTokenMakesAndRevokesTokensAndNoSecretIsKept() throws IOException {
    Client bob = Client.named(served, "bob", "operator");
    Client session = bob.signIn();
    Shell root = served.shell();

    assertThat(bob.shell().run("token", "create", "eve").err()).contains("Only the instance token");
    assertThat(bob.shell().run("token", "revoke", "ana").err()).contains("Only the instance token");
    assertThat(root.run("token", "create", "bob").err()).contains("named bob already");
    assertThat(root.run("token", "create", "Bob/x").err()).contains("lower-case letters");
    assertThat(root.run("token", "create", "eve", "--role", "admin").err())
        .contains("viewer or operator");
    assertThat(root.run("token", "revoke", "eve").err()).contains("No token is named eve");
    assertThat(bob.shell().run("token", "list").out()).containsPattern("prometheus +viewer");

    assertThat(root.run("token", "revoke", "bob", "--note", "leaked " + bob.bearer()).exit())
        .isZero();
    assertThat(List.of(bob, session))
        .map(it -> it.get("/api/status").statusCode())
        .containsOnly(401);
    assertThat(bob.get("/api/status").body()).contains("may be revoked");
    assertThat(root.run("audit", "--action", "revoke-token").out()).contains("bob", "leaked ***");
    for (String file : List.of("ledger.db", "ledger.db-wal")) {
      assertThat(served.rig().data().resolve(file))
          .content(StandardCharsets.ISO_8859_1)
          .doesNotContain(bob.bearer());
    }
  }

  @Test
  void aNameIsVerifiedByItsTokenOrByAProxyAtATrustedAddress(@TempDir Path data) throws IOException {
    String[] headers = {"X-User", "zoe", "Content-Type", "application/json"};
    String send = "{\"queue\": \"unread\", \"messages\": [{\"text\": \"x\"}]}";
    String root = Files.readString(served.rig().data().resolve("token")).strip();
    for (String trusted : List.of("10.0.0.0/8", "127.0.0.0/8")) {
      try (ConsoleServer server =
          ConsoleServer.bind("0").behind(TrustedProxy.of(List.of("::1", trusted), "x-user"))) {
        server.serve(served.rig().triage(), data, false, root);
        new Client(server.url(), root).call("POST /api/send?who=boss", send, headers);
        new Client(server.url(), operator.bearer()).call("POST /api/send?who=boss", send, headers);
        assertThat(new Client(server.url(), "").call("GET /api/status", "", headers).statusCode())
            .isEqualTo(401);
      }
    }

    assertThat(served.rig().triage().audit().latest(4))
        .map(entry -> entry.who() + "/" + entry.verifiedBy() + "/" + entry.token())
        .containsExactly("zoe/proxy/ana", "zoe/proxy/", "ana/token/ana", "boss//");
    assertThat(viewer.shell().run("audit", "--who", "zoe").out()).contains("by proxy, token ana");
  }
}
