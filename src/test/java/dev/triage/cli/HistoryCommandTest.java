package dev.triage.cli;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.console.access.Redaction;
import dev.triage.testing.Answer;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import dev.triage.testing.TriageProcess.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a support engineer asks, through the command and the whole app. */
class HistoryCommandTest {
  private static final String TOKEN = "s3cret-of-the-shop";
  private static final String SETTINGS =
      """
      partners:
        shop: { url: "PARTNER/shop/", idempotent: true, auth: { bearer: %s } }
      feeds:
        orders: { retry: { first-wait: 1ms } }
        slow: { retry: { first-wait: 1h, max-wait: 1h } }
        full: { order: strict }
      """
          .formatted(TOKEN);

  @TempDir static Path folder;
  private static Rig rig;
  private static Served served;

  @BeforeAll
  static void start() throws IOException {
    rig = new Rig(folder).settings(SETTINGS);
    List.of("orders", "slow", "full").forEach(feed -> rig.feed(feed, "- to: PARTNER/shop/" + feed));
    served = Served.start(rig);
  }

  @AfterAll
  static void stop() throws IOException {
    served.close();
  }

  private static Result ok(String line) {
    Result result = served.shell().run(line.split(" "));
    assertThat(result.exit()).as("%s: %s%s", line, result.out(), result.err()).isZero();
    return result;
  }

  /** The partner answers with these statuses in turn, and repeats what it was sent. */
  private static void answer(Integer... statuses) {
    Iterator<Integer> next = List.of(statuses).iterator();
    rig.partner.answer(
        call -> Answer.status(next.next()).body(call.body() + " " + call.header("Authorization")));
  }

  private static JsonNode await(String key, String outcome) {
    String line = "history --json --key " + key;
    until(key + " " + outcome, () -> ok(line).json().at("/0/outcome").asText().equals(outcome));
    return ok(line).json().get(0);
  }

  @Test
  void anOrderThatWasRetriedRejectedAndReplayedHasOneEntryWithNoBody() {
    answer(503, 400, 201);
    rig.queues().send("orders", "private", Map.of("JMSXGroupID", "42", "JMSCorrelationID", "c42"));
    String id = await("42", "dead-lettered").path("id").asText();
    assertThat(ok("history 42").out()).contains("triage dlq show " + id);
    ok("dlq replay " + id + " --yes");

    JsonNode entry = await("42", "delivered");

    assertThat(entry.path("feed").asText()).isEqualTo("orders");
    assertThat(entry.path("attempts").findValuesAsText("status"))
        .containsExactly("503", "400", "201");
    assertThat(entry.path("attempts").findValuesAsText("partner")).containsOnly("shop");
    assertThat(entry.toString()).doesNotContain("private");
    assertThat(ok("history --json --correlation-id c42 --feed orders --since 1h").json())
        .containsExactly(entry);
    assertThat(ok("history 42").out())
        .containsSubsequence(
            id + " of orders: delivered",
            "POST shop: 503 in",
            "POST shop: 400 in",
            "dead-lettered: rejected",
            "Replay 1",
            "POST shop: 201 in",
            "delivered");
    assertThat(ok("history --feed orders").out())
        .containsPattern(id + " +orders +42 +delivered +3 +c42");
    Result none = ok("history --json 42 --until 1h");
    assertThat(none.json()).isEmpty();
    assertThat(none.err())
        .contains("No message matches. The history goes back to", "triage status");
  }

  @Test
  void aMessageThatWaitsPointsToStatusAndThenShowsItsSkipAndDiscard() {
    answer(503);
    rig.queues().send("slow", "x", Map.of("JMSXGroupID", "waits"));
    until("the attempt", () -> ok("history waits").out().contains("no outcome yet"));
    String id = ok("history waits").out().split(" ", -1)[0];
    assertThat(ok("history waits").out()).contains("`triage status " + id + "`");
    Result asJson = ok("history waits --json");
    assertThat(asJson.json()).isEmpty();
    assertThat(asJson.err()).contains("--json leaves out messages that have no outcome yet");

    ok("skip " + id);
    await("waits", "dead-lettered");
    ok("dlq discard " + id + " --yes --note duplicate");

    JsonNode entry = await("waits", "discarded");
    assertThat(entry.at("/outcomes/0/reason").asText()).isEqualTo("skipped");
    assertThat(entry.at("/outcomes/1/why").asText()).matches("Discarded by .*: duplicate");
    assertThat(entry.path("attempts")).hasSize(1);
  }

  @Test
  void bodiesThatAreAskedForHaveNoCredentialsAndAViewerSeesNoneOfThem() {
    rig.settings(SETTINGS + "history: { bodies: true }\n");
    until("the edit", HistoryCommandTest::keepsBodies);
    answer(503, 200);
    String own = "the-senders-own";
    rig.queues()
        .send(
            "full",
            "private " + own + " " + TOKEN,
            Map.of("JMSXGroupID", "k\u001b[2J", "JMSCorrelationID", own, "apiToken", own));

    JsonNode entry = await("k\u001b[2J", "delivered");

    assertThat(entry.at("/body/text").asText()).isEqualTo("private *** ***");
    assertThat(entry.at("/attempts/0/error").asText()).startsWith("HTTP 503: private ***");
    assertThat(entry.toString()).doesNotContain(own, TOKEN);
    for (String line : List.of("history", "history [2J", "history --json")) {
      assertThat(ok(line).out()).contains("k\\u001").doesNotContain("\u001b");
    }
    assertThat(Redaction.apply(entry).toString())
        .contains("shop", "POST")
        .doesNotContain("private");
    rig.settings(SETTINGS);
    until("the edit to be undone", () -> !keepsBodies());
  }

  private static boolean keepsBodies() {
    rig.partner.answer(call -> Answer.status(200));
    String key = UUID.randomUUID().toString();
    rig.queues().send("full", "probe", Map.of("JMSXGroupID", key));
    return await(key, "delivered").has("body");
  }

  @Test
  void aMistakeIsWrongUsage() {
    for (String line : List.of("--since soon", "--limit 0", "--since 1h --until 2h", "--key=")) {
      assertThat(served.shell().run(("history " + line).split(" ")).exit()).as(line).isEqualTo(2);
    }
  }
}
