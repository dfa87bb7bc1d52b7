package dev.triage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import dev.triage.testing.TriageProcess.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Replays that could break a key's order or mislead, through the commands. Each has its own feed.
 */
class ReplayOrderTest {
  private static final String BY_SKU = "{ key: '${jsonpath($.sku)}' }";
  private static final Map<String, String> FEEDS =
      new ConcurrentHashMap<>(
          Map.of(
              "keyless", BY_SKU,
              "moved", BY_SKU,
              "pair", BY_SKU,
              "rekeyed", "{ key: '${jsonpath($.id)}' }",
              "typo", "{ key: '${jsonpath($.sky)}' }",
              "unordered", "{ order: none }",
              "paid", "{ order: none }"));
  private static final Set<String> REFUSED = ConcurrentHashMap.newKeySet();

  @TempDir static Path folder;
  private static Rig rig;
  private static Served served;

  @BeforeAll
  static void start() throws IOException {
    rig = new Rig(folder);
    FEEDS.keySet().forEach(feed -> rig.feed(feed, "- to: PARTNER/shop/" + feed));
    rig.feed(
        "paid", "- to: PARTNER/bank/paid\n- to: PARTNER/shop/note\n- to: PARTNER/shop/receipt");
    writeSettings();
    rig.partner.answer(
        call ->
            Answer.status(
                REFUSED.contains(call.body()) || REFUSED.contains(call.path()) ? 400 : 200));
    served = Served.start(rig);
  }

  private static void writeSettings() {
    StringBuilder yaml =
        new StringBuilder(
            """
            partners:
              shop: { url: "PARTNER/shop/", idempotent: true }
              bank: { url: "PARTNER/bank/", idempotent: false }
            feeds:
            """);
    FEEDS.forEach((feed, settings) -> yaml.append("  " + feed + ": " + settings + "\n"));
    rig.settings(yaml.toString());
  }

  @AfterAll
  static void stop() throws IOException {
    served.close();
  }

  @BeforeEach
  void refuseNothing() {
    REFUSED.clear();
  }

  private static Result run(String line) {
    return served.shell().run(line.split(" "));
  }

  private static String json(String fields) {
    return "{" + fields.replaceAll("(\\w+)=(\\w+)", "\"$1\":\"$2\"") + "}";
  }

  private static void settle(String feed, String fields) {
    int before = (int) (rig.status(feed).delivered() + rig.status(feed).deadLettered());
    rig.queues().send(feed, json(fields), Map.of("JMSXGroupID", "group"));
    rig.awaitSettled(feed, before + 1);
  }

  private static JsonNode letters(String feed) {
    return run("dlq list --json --feed " + feed).json();
  }

  private static String deadLetter(String feed, String fields) {
    REFUSED.add(json(fields));
    settle(feed, fields);
    REFUSED.remove(json(fields));
    JsonNode letters = letters(feed);
    return letters.get(letters.size() - 1).path("id").asText();
  }

  private static String body(String fields) throws IOException {
    return " --body " + Files.writeString(folder.resolve("body.json"), json(fields));
  }

  /** The values of {@code v} that the partner was sent. */
  private static List<String> sent(String feed) {
    return rig.partner.calls().stream()
        .filter(call -> call.path().endsWith("/" + feed))
        .map(Call::body)
        .map(body -> body.replaceAll(".*\"v\":\"(\\w+)\".*", "$1"))
        .toList();
  }

  @Test
  void aBodyEditedToHaveAKeyOverwritesNoNewerDeliveryOfThatKey() throws IOException {
    String stale = deadLetter("keyless", "v=stale");
    String fresh = deadLetter("keyless", "v=fresh");
    settle("keyless", "sku=a,v=new");

    assertThat(run("dlq replay -y " + stale + body("sku=a,v=stale")).out()).contains("Superseded");
    assertThat(run("dlq replay -y " + stale).out()).contains("Left out", "--force");
    assertThat(run("dlq replay -y " + fresh + body("sku=b,v=fresh")).exit()).isZero();
    assertThat(sent("keyless")).containsExactly("new", "fresh");

    assertThat(run("dlq replay -y --force " + stale).exit()).isZero();
    assertThat(sent("keyless")).containsExactly("new", "fresh", "stale");
  }

  @Test
  void aForcedReplayUnderAnotherKeyThatFailsStillNeedsForceNextTime() throws IOException {
    String id = deadLetter("moved", "sku=a,v=old");
    settle("moved", "sku=b,v=new");
    REFUSED.add(json("sku=b,v=forced"));
    assertThat(run("dlq replay -y --force " + id + body("sku=b,v=forced")).out())
        .contains("Failed again");
    REFUSED.clear();

    assertThat(run("dlq replay -y " + id).exit()).isEqualTo(1);

    assertThat(sent("moved")).containsExactly("old", "new", "forced");
  }

  @Test
  void afterAnEditOfKeyOrOrderOnlyWhatIsKnownToBeTheLatestIsDelivered() {
    deadLetter("rekeyed", "id=a,sku=a,v=old");
    settle("rekeyed", "id=b,sku=a,v=new");
    deadLetter("unordered", "v=old");
    settle("unordered", "v=new");
    deadLetter("typo", "sku=a,v=stale");
    deadLetter("typo", "sku=b,v=fresh");

    FEEDS.putAll(Map.of("rekeyed", BY_SKU, "typo", BY_SKU, "unordered", "{ order: key }"));
    writeSettings();
    Rig.until("the edit", () -> rig.status("unordered").order().toString().equals("key"));
    settle("typo", "sku=a,v=new");

    for (String feed : List.of("rekeyed", "unordered", "typo")) {
      assertThat(run("dlq replay -y --feed " + feed).out()).contains("--force");
    }
    assertThat(sent("rekeyed")).containsExactly("old", "new");
    assertThat(sent("unordered")).containsExactly("old", "new");
    assertThat(sent("typo")).containsExactly("new", "fresh");
  }

  @Test
  void aLaterDeadLetterWaitsForTheEarlierOneOfItsKeyEvenIfThatFailsAgain() {
    String first = deadLetter("pair", "sku=a,v=1");
    String second = deadLetter("pair", "sku=a,v=2");
    String advice = "replay or discard " + first + " first";

    assertThat(run("dlq replay --dry-run " + second).out()).contains("Would replay 0", advice);
    Result alone = run("dlq replay -y " + second);
    assertThat(alone.out()).contains("Left out", advice).doesNotContain("Left on");
    assertThat(alone.exit()).isEqualTo(1);
    assertThat(run("dlq show " + second).out()).contains(first);

    REFUSED.add(json("sku=a,v=1"));
    assertThat(run("dlq replay -y --feed pair").out()).contains("Failed again: 1", advice);
    assertThat(letters("pair").findValuesAsText("reason")).containsExactly("rejected", "rejected");
    assertThat(sent("pair")).containsExactly("1", "2", "1");

    REFUSED.clear();
    assertThat(run("dlq replay -y --feed pair").out()).contains("Delivered: 2");
    assertThat(sent("pair")).containsExactly("1", "2", "1", "1", "2");
  }

  @Test
  void anEditSaysBeforeAndAfterThatFinishedCallsKeepTheOldBody() throws IOException {
    REFUSED.add("/shop/receipt");
    settle("paid", "v=10");
    String id = letters("paid").at("/0/id").asText();
    REFUSED.clear();
    String edited = "dlq replay " + id + body("v=20");
    String[] notes = {"keep the old body and are not made again: 1", "same Idempotency-Key"};

    assertThat(run("dlq replay --dry-run " + id).out()).doesNotContain("old body");
    assertThat(run(edited + " --dry-run").out()).contains(notes);
    Result asked = served.shell().pipe("n\n", edited.split(" "));
    assertThat(asked.out() + asked.err()).contains(notes).contains("Nothing was replayed");
    assertThat(run(edited + " -y").out()).contains("Delivered: 1").contains(notes);
    assertThat(sent("paid")).containsExactly("10");
  }
}
