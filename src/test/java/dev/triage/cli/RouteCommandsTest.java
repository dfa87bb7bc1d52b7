package dev.triage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Partner;
import dev.triage.testing.Rig;
import dev.triage.testing.Shell;
import dev.triage.testing.TriageProcess.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** init, check and try, none of which needs a broker. */
class RouteCommandsTest {
  private final Partner partner = Partner.start();
  @TempDir Path folder;
  private Path routes;
  private Shell shell;

  @BeforeEach
  void init() {
    routes = folder.resolve("routes");
    shell =
        new Shell(
            Map.of(
                "TRIAGE_ROUTES",
                routes.toString(),
                "PARTNER_URL",
                partner.url(),
                "SHOP_TOKEN",
                "very-secret"));
    assertThat(shell.run("init", routes.toString()).exit()).isZero();
  }

  @AfterEach
  void nothingWasSent() {
    partner.close();
    assertThat(partner.calls()).isEmpty();
  }

  private Result tryOut(String body) throws IOException {
    Path message = Files.writeString(folder.resolve("message.json"), body);
    return shell.run(
        "try", "orders", message.toString(), "--header", "JMSXGroupID=42", "--reply", "ch_1");
  }

  @Test
  void aNewFolderPassesItsCheckWithNoWarningAndIsNeverOverwritten() {
    Result check = shell.run("check");
    assertThat(check.exit()).isZero();
    assertThat(check.out())
        .contains("POST " + partner.url() + "/orders", "12 attempts")
        .doesNotContain("warning");
    assertThat(shell.run("check", "--json").json().at("/feeds/0/calls/0/safeToRepeat").asText())
        .isEqualTo("false");
    assertThat(shell.run("init", routes.toString()).exit()).isEqualTo(1);
  }

  @Test
  void aMistakeExitsWithTwoAndOneLine() throws IOException {
    Files.writeString(routes.resolve("orders.camel.yaml"), Rig.route("jms:orders", "- to: seda:x"));
    Result check = shell.run("check");
    assertThat(check.exit()).isEqualTo(2);
    assertThat(check.err()).hasLineCount(1).contains("orders.camel.yaml:4: ");
  }

  @Test
  void tryPrintsEachRequestWithCredentialsMasked() throws IOException {
    Files.writeString(
        routes.resolve("orders.camel.yaml"),
        Rig.route(
            "jms:orders",
            """
            - setHeader: { name: X-Shop, constant: "{{env:SHOP_TOKEN}}" }
            - to: "{{env:PARTNER_URL}}/charges"
            - toD: "{{env:PARTNER_URL}}/receipts/${body}?httpMethod=PUT"
            - to: jms:queue:done
            """));
    Result result = tryOut("\uFEFF{\"total\": 1.10}");
    assertThat(result.exit()).isZero();
    assertThat(result.out())
        .containsSubsequence(
            "Key: 42",
            "POST ",
            "X-Shop: ***",
            "\n{\"total\": 1.10}",
            "PUT ",
            "/receipts/ch_1",
            "queue:done",
            "Nothing was sent")
        .doesNotContain("very-secret");
  }

  @Test
  void trySaysWhenAMessageWouldBecomeADeadLetter() throws IOException {
    Files.writeString(
        routes.resolve("orders.camel.yaml"), Rig.route("jms:orders", "- unmarshal: { json: {} }"));
    Result result = tryOut("{broken");
    assertThat(result.exit()).isEqualTo(1);
    assertThat(result.out()).contains("would become a dead letter");
  }

  @Test
  void tryShowsAStatementWithItsParametersAndTheRepliesThatWereNotUsed() throws IOException {
    Files.writeString(
        routes.resolve("orders.camel.yaml"),
        """
        - beans: [ { name: db, type: org.postgresql.ds.PGSimpleDataSource } ]
        - from:
            uri: jms:orders
            steps:
              - to: "sql:update stock set n = n + 1, pw = :#password where sku = :#sku or sku like 'x%'"
        """);
    String file = Files.writeString(folder.resolve("order.json"), "{}").toString();

    Result result =
        shell.run(
            "try",
            "orders",
            file,
            "--replies=500",
            "--header=sku=A-1",
            "--header=password=hunter2",
            "--header=other=1");

    assertThat(result.out())
        .containsSubsequence(
            "sql:update stock set n = n + 1, pw = :#password where sku = :#sku or sku like 'x%'",
            "password: ***", "sku: A-1", "No HTTP call asked for these replies: [500].")
        .doesNotContain("hunter2", "other");
  }

  @Test
  void tryShowsEachRetryAndTheOutcome() throws IOException {
    String file =
        Files.writeString(folder.resolve("order.json"), "{\"order\": {\"id\": 7}}").toString();
    Shell samples = new Shell(Map.of("PARTNER_URL", partner.url()));
    String replies = "503, 429;Retry-After=30,timeout,400 Unknown SKU, sorry";

    Result rejected = samples.run("try", "orders", file, "--replies", replies);
    assertThat(rejected.exit()).isEqualTo(1);
    assertThat(rejected.out())
        .containsSubsequence(
            "--- Reply: 503",
            "--- Attempt 1 of 4 failed, and the next is in 500ms: HTTP 503",
            "--- Request 2, after 500ms, the same as request 1",
            "the next is in 30s",
            "--- Reply: a timeout",
            "--- Request 4, after 1m 2.5s",
            "would become a dead letter: rejected.",
            "Unknown SKU, sorry");

    var paused =
        samples
            .run(
                "try",
                "payments",
                file,
                "--json",
                "--reply",
                "ch_1",
                "--replies",
                "refused,201",
                "--replies",
                "401")
            .json();
    assertThat(paused.at("/outcome").asText()).isEqualTo("waiting");
    assertThat(paused.at("/failure").asText()).contains("mailer, which is paused", "401");
    assertThat(paused.at("/requests/2").asText()).endsWith("ch_1");
    assertThat(paused.at("/retries/0/waitMillis").asLong()).isPositive();

    for (String wrong : List.of("", "5033", "503,,200", "99", "timeout;A=b", "refused why")) {
      Result result = samples.run("try", "orders", file, "--replies", wrong);
      assertThat(result.exit()).as(wrong).isEqualTo(2);
      assertThat(result.err()).contains("--replies");
    }
  }

  @Test
  void tryTakesABinaryFileAsSendDoes() throws IOException {
    byte[] pdf = new byte[2 << 20];
    pdf[0] = (byte) 0xFF;
    String file = Files.write(folder.resolve("scan.pdf"), pdf).toString();

    Result asText = shell.run("try", "orders", file);
    assertThat(asText.exit()).isEqualTo(2);
    assertThat(asText.err()).contains("--binary");

    Result result =
        shell.run("try", "orders", file, "--binary", "--header", "Content-Type=application/pdf");
    assertThat(result.out()).contains("Content-Type: application/pdf", "(2097152 bytes, not text)");
  }

  @Test
  void theHelpOfDemoNamesTheFolderThatItWouldUse() {
    System.setProperty("triage.home", "/opt/triage");
    try {
      assertThat(new Shell(Map.of()).run("demo", "--help").out().replaceAll("\\s+", ""))
          .contains("Default:/opt/triage/routes.")
          .doesNotContain("elseroutes");
    } finally {
      System.clearProperty("triage.home");
    }
  }
}
