package dev.triage.cli;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.ledger.sql.AuditTrail;
import dev.triage.testing.Answer;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import dev.triage.testing.Shell;
import dev.triage.testing.TriageProcess.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusCommandTest {
  private Served served;
  private Rig rig;
  private Shell shell;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    rig =
        new Rig(folder)
            .feed("orders", "- to: PARTNER/orders")
            .settings(
                """
                partners:
                  warehouse: { url: "PARTNER", idempotent: true, auth: { bearer: s3cr3t-token } }
                feeds:
                  orders: { retry: { first-wait: 4m, jitter: none } }
                """);
    served = Served.start(rig);
    shell = served.shell();
  }

  @AfterEach
  void stop() throws IOException {
    served.close();
  }

  @Test
  void itSaysWhyOrder42IsStuckAndSkipLetsTheRestGo() {
    String hostile = "locked \u001b[2J\u009b\u202e s3cr3t-token";
    rig.partner.answer(call -> Answer.status(call.body().equals("one") ? 503 : 200).body(hostile));
    shell.pipe("one\ntwo\nthree", "send", "orders", "--lines", "--header", "JMSXGroupID=order-42");
    until(
        "the first to wait for its retry, with two behind it",
        () -> {
          var waiting = rig.status("orders").waiting();
          return waiting.size() == 3 && waiting.get(0).nextTryAt() != null;
        });
    String id = rig.status("orders").waiting().get(0).id();

    String why = shell.run("status", "order-42").out();
    assertThat(why)
        .contains(id + " is waiting on orders", "503", "locked", "1 of 12", "2 of its key")
        .containsPattern("Next try +in [34]m")
        .contains("triage skip " + id);
    for (String shown :
        new String[] {why, shell.run("status").out(), shell.run("status", "--json").out()}) {
      assertThat(shown).contains(id).doesNotContain("\u001b", "\u009b", "\u202e", "s3cr3t");
    }

    assertThat(shell.run("skip", id, "--note", "cancelled & s3cr3t-token").exit()).isZero();
    rig.awaitSettled("orders", 3);
    assertThat(shell.run("status", "order-42").out()).contains(id + " is a dead letter", "skipped");
    assertThat(shell.run("status", "--json").json().at("/deadLetters/orders").asInt()).isEqualTo(1);
    assertThat(rig.triage().audit().latest(10))
        .filteredOn(entry -> entry.action().equals("skip"))
        .extracting(AuditTrail.Entry::note)
        .containsExactly("cancelled & ***");
  }

  @Test
  void aSearchPutsTheExactKeyFirstAndHasPages() {
    shell.run("pause", "warehouse");
    for (String key : new String[] {"142", "420", "7", "421", "42"}) {
      shell.pipe(
          "one\ntwo",
          "send",
          "orders",
          "--lines",
          "--header",
          "JMSXGroupID=" + key,
          "--header",
          "JMSCorrelationID=web");
    }
    until("all to wait", () -> rig.gate("warehouse").waiting() == 10);

    var feed = shell.run("status", "42", "--limit", "3", "--json").json().at("/feeds/0");
    assertThat(feed.path("waiting").findValuesAsText("key")).containsExactly("42", "42", "142");
    assertThat(feed.path("waitingMatches").asInt()).isEqualTo(8);
    assertThat(shell.run("status", "42", "--limit", "3", "--offset", "3").out())
        .containsSubsequence("142", "420", "4 to 6 of 8 on orders. For the next, add --offset 6.");
    assertThat(shell.run("status", "42", "--offset", "8").out()).contains("None of 8");
    assertThat(shell.run("status", "--offset", "-1").err()).contains("offset must be");
  }

  @Test
  void aPauseShowsAsAnAlertAndHoldsMessagesUntilResume() {
    assertThat(shell.run("pause", "warehouse", "--json").json().path("message").asText())
        .contains("is paused");
    shell.pipe("one", "send", "orders");
    until(
        "the alert", () -> shell.run("status").out().contains("! warehouse is paused (1 message)"));
    assertThat(rig.partner.calls()).isEmpty();

    shell.run("resume", "warehouse");

    rig.awaitSettled("orders", 1);
    until("all clear", () -> shell.run("status").out().startsWith("No open alerts."));
    assertThat(shell.run("status").out()).containsPattern("0/16 .* ok: 2 at once for now");
  }

  @Test
  void whatDoesNotExistIsNamedAndExits1() {
    for (String command : new String[] {"status", "pause", "resume", "skip"}) {
      Result result = shell.run(command, "nonesuch");
      assertThat(result.exit()).as(command).isEqualTo(1);
      assertThat(result.err()).hasLineCount(1).contains("nonesuch");
    }
    Shell stranger = new Shell(Map.of("TRIAGE_URL", served.server().url(), "TRIAGE_TOKEN", "no"));
    assertThat(stranger.run("status").err()).contains("refused the token");
  }

  @Test
  void aSearchGoesByNamesOnlyAndSaysWhatBecameOfADeadLetter() {
    rig.partner.answer(call -> Answer.status(400).body("no such zebra"));
    for (String key : new String[] {"first", "second"}) {
      shell.pipe(
          "a zebra",
          "send",
          "orders",
          "--header",
          "JMSXGroupID=" + key,
          "--header",
          "JMSCorrelationID=web-" + key);
    }
    rig.awaitSettled("orders", 2);
    String first = shell.run("status", "irs", "--json").json().at("/matchingLetters/0/id").asText();
    String second =
        shell.run("status", "web-s", "--json").json().at("/matchingLetters/0/id").asText();
    assertThat(shell.run("dlq", "show", first, "--json").json().path("key").asText())
        .isEqualTo("first");
    assertThat(shell.run("status", first).out())
        .contains(first + " is a dead letter")
        .doesNotContain(second);
    for (String other : new String[] {"zebra", "%", first.substring(1)}) {
      assertThat(shell.run("status", other).exit()).as(other).isEqualTo(1);
    }

    rig.partner.answer(call -> Answer.status(200));
    shell.run("dlq", "discard", first, "--yes");
    shell.run("dlq", "replay", second, "--yes");

    Result discarded = shell.run("status", first);
    assertThat(discarded.exit()).isEqualTo(1);
    assertThat(discarded.out()).contains(first + " was a dead letter of orders, and was discarded");
    assertThat(discarded.err()).doesNotContain("delivered");
    assertThat(shell.run("status", "second").out())
        .contains(second, "replayed and delivered")
        .doesNotContain(first);
  }
}
