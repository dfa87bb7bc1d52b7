package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.ledger.sql.Ledger;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import dev.triage.util.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * A call to an idempotent partner is made again, when the partner may no longer know its key: the
 * key is too old, or an edit has changed it. One test runs several feeds, one for each case.
 */
class KeyReuseTest extends OnRig {
  private static final String WAIT = "- to: PARTNER/wait?httpMethod=PUT\n";
  private static final String CHARGE = "- to: PARTNER/api?op=charge\n";
  private static final String RESERVE = "- to: PARTNER/api?op=reserve\n";
  private static final String TWIN = "- setHeader: { name: Op, constant: %s }\n- to: PARTNER/api\n";

  private record Edit(String before, String after) {}

  @Test
  void anEditThatChangesAUsedKeyEndsInOutcomeUnknown() throws Exception {
    String split = "- split: { tokenize: ',', steps: [ { to: { id: c, uri: PARTNER/api } } ] }\n";
    Map<String, Edit> edits =
        Map.of(
            "added", new Edit(CHARGE, RESERVE + CHARGE),
            "removed", new Edit(RESERVE + CHARGE, CHARGE),
            "swapped", new Edit(RESERVE + CHARGE, CHARGE + RESERVE),
            "twins", new Edit(twins("a", "b"), twins("b", "a")),
            "named", new Edit(CHARGE, "- to: { id: charge, uri: PARTNER/api?op=charge }\n"),
            "wrapped",
                new Edit("- to: { id: w, uri: PARTNER/api }\n", split.replace("id: c", "id: w")),
            "renumbered",
                new Edit(split, "- split: { tokenize: ',', steps: [ log: a ] }\n" + split));

    List<Call> afterEdit = editWhileWaiting(edits);

    assertThat(afterEdit).isEmpty();
    for (String feed : edits.keySet()) {
      assertThat(why(feed)).as(feed).contains("edited");
    }
  }

  @Test
  void anEditThatLeavesEachKeyWithItsCallIsHarmless() {
    String named = "- to: { id: %s, uri: PARTNER/api }\n";
    Map<String, Edit> edits =
        Map.of(
            "below", new Edit(CHARGE, CHARGE + RESERVE),
            "above", new Edit(CHARGE, "- to: PARTNER/other\n" + CHARGE),
            "query", new Edit(CHARGE, RESERVE),
            "twins", new Edit(twins("a", "b"), "- log: hello\n" + twins("a", "b")),
            "named", new Edit(named.formatted("c"), named.formatted("r") + named.formatted("c")));

    editWhileWaiting(edits);

    edits.keySet().forEach(feed -> assertThat(rig.status(feed).delivered()).as(feed).isEqualTo(1));
  }

  @Test
  void aConfirmedReplayNeverTakesTheKeyOfAnotherStep() throws Exception {
    editWhileWaiting(Map.of("added", new Edit(CHARGE, RESERVE + CHARGE)));
    rig.stop();

    try (Served served = Served.start(rig)) {
      served.shell().run("dlq", "replay", "--all", "--yes", "--confirm-unknown");

      // The new step has gone out. The charge has moved, and needs a confirmation of its own.
      List<Call> calls = apiCallsOf("added");
      assertThat(calls)
          .extracting(Call::target)
          .containsExactly("/api?op=charge", "/api?op=reserve");
      assertThat(calls).extracting(Call::key).doesNotHaveDuplicates();
      assertThat(why("added")).contains("edited");
    }
  }

  @Test
  void pastItsLifetimeOnlyAKeyThatMayHaveBeenActedOnIsInDoubt() throws Exception {
    Map<String, Integer> statuses = Map.of("lost", 500, "refused", 429, "forever", 500);
    rig.partner.answer(
        call ->
            Answer.status(
                call.path().equals("/wait") ? 429 : statuses.getOrDefault(call.body(), 200)));
    List<String> feeds = List.of("lost", "refused", "accepted", "forever");
    feeds.forEach(feed -> rig.feed(feed, CHARGE + WAIT));
    rig.feed("forever", "- to: PARTNER/api/forever");
    startWith(feeds);
    rig.triage().controls().pause("shop", Rig.TESTER);
    rig.queues().send("refused", "untried");
    until("it to be held", () -> rig.status("refused").held() == 2);
    rig.stop();
    makeKeysOlderBy(Duration.ofHours(25));
    rig.partner.answer(call -> Answer.status(200));
    int before = calls().size();

    rig.start().triage().controls().resume("shop", Rig.TESTER);
    feeds.forEach(feed -> rig.awaitSettled(feed, feed.equals("refused") ? 2 : 1));

    assertThat(bodies().subList(before, calls().size()))
        .containsOnly("refused", "untried", "forever", "");
    assertThat(why("lost")).contains("key-lifetime", "24h");
    assertThat(why("accepted")).contains("key-lifetime");
  }

  @Test
  void aReplayPastTheLifetimeNeedsAConfirmationAndThenStartsANewOne() throws Exception {
    answer(500, 500, 200);
    write(CHARGE, IDEMPOTENT, "retry: { attempts: 1 }").start();
    sendAndSettle("m");
    rig.stop();
    makeKeysOlderBy(Duration.ofHours(25));

    try (Served served = Served.start(rig)) {
      served.shell().run("dlq", "replay", "--all", "--yes");
      assertThat(why("in")).contains("key-lifetime");
      assertThat(calls()).hasSize(1);

      served.shell().run("dlq", "replay", "--all", "--yes", "--confirm-unknown");
      onlyDeadLetter("exhausted");
      assertThat(served.shell().run("dlq", "replay", "--all", "--yes").exit()).isZero();
      assertThat(calls()).extracting(Call::key).hasSize(3).containsOnly(calls().get(0).key());
    }
  }

  @Test
  void aKeyThatWasInUseStaysOnReplay() throws Exception {
    answer(409, 200);
    write(CHARGE, IDEMPOTENT, "");
    try (Served served = Served.start(rig)) {
      sendAndSettle("m");
      assertThat(served.shell().run("dlq", "replay", "--all", "--yes").exit()).isZero();
    }

    assertThat(calls()).extracting(Call::key).hasSize(2).containsOnly(calls().get(0).key());
  }

  private static String twins(String first, String second) {
    return TWIN.formatted(first) + TWIN.formatted(second);
  }

  /** Returns the calls that were made after the edit. */
  private List<Call> editWhileWaiting(Map<String, Edit> edits) {
    rig.partner.answer(
        call -> Answer.status(call.path().equals("/wait") ? 429 : 200).body(call.body()));
    edits.forEach((feed, edit) -> rig.feed(feed, edit.before() + WAIT));
    startWith(List.copyOf(edits.keySet()));
    rig.stop();
    edits.forEach((feed, edit) -> rig.feed(feed, edit.after() + WAIT));
    rig.partner.answer(call -> Answer.status(200).body(call.body()));
    int before = calls().size();
    rig.start();
    edits.keySet().forEach(feed -> rig.awaitSettled(feed, 1));
    return calls().subList(before, calls().size());
  }

  /** Sends each feed its name, and waits until each has a failed attempt. */
  private void startWith(List<String> feeds) {
    String partner =
        "idempotent: true, circuit-after: 0, retry: { attempts: 999, max-wait: 200ms }";
    rig.settings(
        """
        partners:
          shop: { url: PARTNER/, %1$s }
          forever: { url: PARTNER/api/forever, key-lifetime: forever, %1$s }
        """
                .formatted(partner)
            + unordered(feeds));
    rig.start();
    feeds.forEach(feed -> rig.queues().send(feed, feed));
    for (String feed : feeds) {
      until(feed, () -> rig.status(feed).waiting().stream().anyMatch(it -> it.attempts() > 0));
    }
  }

  private void makeKeysOlderBy(Duration age) {
    try (Ledger ledger = Ledger.open(Ledger.urlIn(rig.data()), Clock.system())) {
      ledger.write(db -> db.execute("UPDATE key_uses SET used_at = used_at - ?", age.toMillis()));
    }
  }

  private List<Call> apiCallsOf(String body) {
    return calls().stream().filter(c -> c.path().equals("/api") && c.body().equals(body)).toList();
  }

  private String why(String feed) throws Exception {
    var letter = rig.deadLetters(feed).get(0);
    assertThat(letter.getStringProperty("triageReason")).isEqualTo("outcome-unknown");
    return letter.getStringProperty("triageWhy");
  }
}
