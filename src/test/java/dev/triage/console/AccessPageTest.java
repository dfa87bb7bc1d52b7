package dev.triage.console;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.console.access.TrustedProxy;
import dev.triage.ledger.Audit;
import dev.triage.ledger.sql.AuditTrail;
import dev.triage.ledger.sql.Ledger;
import dev.triage.testing.Answer;
import dev.triage.testing.Child;
import dev.triage.testing.Shell;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;

class AccessPageTest extends PageTest {
  /** Around the manual's example. */
  private static final String NGINX =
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
        %s
      }
      """;

  private void assertNothingToPress() {
    assertThat(browser.driver.findElements(By.cssSelector("main button, #jobs button")))
        .map(WebElement::getText)
        .noneMatch(
            label ->
                label.matches(
                    "(Pause|Resume|Skip|End hold|Replay|Discard|Edit|Cancel|Show all|It did).*"));
    assertThat(browser.text("body")).doesNotContain("zebra", "undefined", "Out of date");
  }

  @Test
  void aViewerSeesNoControlsAndNoBodiesUntilItsTokenIsRevoked() throws Exception {
    open();
    rig.partner.answer(
        call -> Answer.status(call.body().contains("bad") ? 422 : 401).body("No zebra"));
    rig.queues().send("orders", "A bad zebra", Map.of("JMSXGroupID", "order-42"));
    until("a dead letter", () -> rig.deadLetters("orders").size() == 1);
    rig.queues().send("orders", "A zebra", Map.of("JMSXGroupID", "order-43"));
    browser.click("Sign out");
    browser.type("[name=token]", Client.named(served, "support", "viewer").bearer() + "\n");

    browser.sees("support", "viewer", "order-43", "is paused");
    assertNothingToPress();
    browser.picture("viewer-overview");
    browser.click("Dead letters");
    browser.sees("order-42");
    browser.type("input.search", "order-4");
    browser.sees("No dead letter matches");
    browser.type("input.search", "order-42");
    browser.sees("1 dead letter");
    assertNothingToPress();
    browser.picture("viewer-letters");
    browser.click(rig.deadLetters("orders").get(0).getStringProperty("triageId"));
    browser.sees("Attempt 1", "A viewer sees no bodies");
    assertNothingToPress();
    browser.picture("viewer-letter");
    browser.click("History");
    browser.sees("What happened to each message", "order-42");
    assertNothingToPress();
    browser.picture("viewer-history");

    shell.run("token", "revoke", "support");
    browser.sees("Sign in");
    assertThat(browser.text("body")).doesNotContain("order-42");
  }

  @Test
  void behindNginxAUserNeedsNoTokenAndActsUnderTheirOwnName(@TempDir Path folder) throws Exception {
    open();
    int port = Child.freePort();
    String url = "http://127.0.0.1:" + port;
    Files.writeString(folder.resolve("users"), "ana:{PLAIN}pw\nbob:{PLAIN}pw\n");
    try (ConsoleServer server =
        ConsoleServer.bind("0").behind(TrustedProxy.of(List.of("127.0.0.1"), null))) {
      server.serve(rig.triage(), folder, false, null);
      String example =
          StringUtils.substringBetween(
                  Files.readString(Path.of("docs/access.md")), "```nginx", "```")
              .replace("443 ssl", "127.0.0.1:" + port)
              .replace("/etc/nginx/triage.users", "FOLDER/users")
              .replace("http://127.0.0.1:8080", server.url())
              .replace("OPERATOR_TOKEN", Client.named(served, "staff", "operator").bearer())
              .replace("VIEWER_TOKEN", Client.named(served, "guests", "viewer").bearer());
      Path config = folder.resolve("nginx.conf");
      Files.writeString(config, NGINX.formatted(example).replace("FOLDER", folder.toString()));
      List<String> command = List.of("/usr/sbin/nginx", "-e", "stderr", "-c", config.toString());
      try (Child nginx = new Child(command, Map.of(), folder.resolve("nginx.log"))) {
        nginx.await("nginx", () -> Child.listening(port));
        assertThat(pause(url, "bob", "application/json")).isEqualTo(403);
        assertThat(pause(url, "ana", "text/plain")).as("as another site could").isEqualTo(415);

        // The first visit answers the browser's login prompt.
        browser.driver.get("http://ana:pw@127.0.0.1:" + port + "/health/live");
        browser.driver.get(url);
        browser.clickBeside("warehouse", "Pause");
        assertThat(browser.text("dialog")).doesNotContain("Your name");
        assertThat(browser.text("#session")).contains("ana", "operator").doesNotContain("Sign out");
        browser.click("Pause");
        browser.sees("Paused by ana");
        assertThat(pause(url, "ana", "application/json")).isEqualTo(200);
        browser.click("Audit trail");
        browser.sees("verified by proxy, with the token staff", "It was paused already");
        assertThat(rig.triage().audit().latest(2)).map(AuditTrail.Entry::who).containsOnly("ana");
        browser.driver.get("about:blank");
      }
    } finally {
      rig.triage().alerts().link(served.server().url());
    }
  }

  /** As a user of the proxy who claims to be somebody else. */
  private static int pause(String url, String user, String type) {
    String login =
        Base64.getEncoder().encodeToString((user + ":pw").getBytes(StandardCharsets.UTF_8));
    return Client.send(
            url,
            "POST /api/pause?who=boss",
            "{\"name\": \"warehouse\"}",
            "Authorization",
            "Basic " + login,
            "Content-Type",
            type,
            "X-Forwarded-User",
            "boss")
        .statusCode();
  }

  @Test
  void theAuditTrailHasKeysOutcomesFiltersAndPages() throws Exception {
    open();
    for (int i = 0; i < 30; i++) {
      rig.triage().audit().add(new Audit.Actor("cron", "night " + i), "pause", "feed:orders");
    }
    rig.partner.answer(call -> Answer.status(422));
    Shell lena = Client.named(served, "lena", "operator").shell();
    lena.pipe("{}", "send", "orders", "--header", "JMSXGroupID=order-77");
    until("a dead letter", () -> lena.run("dlq", "list", "--json").json().size() == 1);
    lena.run("dlq", "replay", "--all", "--yes", "--note", "The warehouse says that it is fixed.");

    visit("/audit");
    browser.sees("incomplete", "verified by token", "not verified", "1–25");
    browser.picture("audit");
    browser.click("Next");
    browser.sees("night 0");
    browser.driver.navigate().refresh();
    browser.sees("night 0");
    browser.click("Previous");
    browser.click("order-77");
    browser.sees("key: order-77");
    assertThat(browser.count("tbody tr")).isEqualTo(2);
    browser.picture("audit-key");
    browser.find("[name=outcome]").sendKeys("not");
    browser.sees("No entry matches");

    Jdbi ledger = Jdbi.create(Ledger.urlIn(rig.data()));
    ledger.useHandle(db -> db.execute("ALTER TABLE audit RENAME TO gone"));
    browser.sees("The audit trail cannot be listed");
    browser.picture("audit-failing");
    ledger.useHandle(db -> db.execute("ALTER TABLE gone RENAME TO audit"));
    browser.sees("No entry matches");
  }
}
