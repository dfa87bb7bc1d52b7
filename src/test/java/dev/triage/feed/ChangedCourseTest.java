package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * A message has made one call, and on its rerun would make a different one in its place. One test
 * runs several feeds, one for each case.
 */
class ChangedCourseTest extends OnRig {
  private static final String WAIT = "- to: PARTNER/wait?httpMethod=PUT\n";
  private static final String KEYED = "to: PARTNER/keyed/a";
  private static final String OTHER_KEYED = "to: PARTNER/keyed/b";
  private static final String CHARGE = "to: PARTNER/bank/charge";
  private static final String FIRST_RUN = "simple: \"'{{env:RUN}}' == 'first'\"";
  private static final String RERUN = FIRST_RUN.replace("==", "!=");

  private static String choice(String onFirstRun, String onRerun) {
    return "- choice: { when: [ { %s, steps: [ %s ] } ], otherwise: { steps: [ %s ] } }\n"
        .formatted(FIRST_RUN, onFirstRun, onRerun);
  }

  private static String filter(String condition, String step) {
    return "- filter: { %s, steps: [ %s ] }\n".formatted(condition, step);
  }

  private static String ownKey(String simple) {
    return "- setHeader: { name: Idempotency-Key, simple: '%s' }\n- %s\n".formatted(simple, KEYED);
  }

  @Test
  void aCallInThePlaceOfOneThatWasMadeIsOutcomeUnknown() throws Exception {
    Map<String, String> routes =
        Map.of(
            "chargeThenKeyed", choice(CHARGE, KEYED),
            "keyedThenCharge", choice(KEYED, CHARGE),
            "keyedThenKeyed", choice(KEYED, OTHER_KEYED),
            "filters", filter(RERUN, KEYED) + filter(FIRST_RUN, CHARGE),
            "randomKey", ownKey("${uuid}"),
            "changedKey", ownKey("{{env:RUN}}"),
            "noLongerIdempotent", "- to: PARTNER/changing/a\n");
    runUntilEachWaits(routes, unordered(routes.keySet()));

    List<Call> again = runAgain(routes);

    assertThat(again).isEmpty();
    for (String feed : routes.keySet()) {
      assertThat(rig.deadLetters(feed).get(0).getStringProperty("triageReason"))
          .as(feed)
          .isEqualTo("outcome-unknown");
    }
  }

  @Test
  void aCallThatIsMeantToGoWithTheOthersIsMade() {
    String backup =
        "- doTry: { steps: [ to: PARTNER/keyed/busy, doCatch: { exception: [ java.lang.Exception ], steps: [ %s ] } ] }\n";
    Map<String, String> routes =
        Map.of(
            "backup",
            backup.formatted(CHARGE),
            "inTurn",
            filter("constant: true", KEYED) + filter("constant: true", CHARGE),
            "inserted",
            filter(RERUN, "to: PARTNER/bank/new") + "- " + CHARGE + "\n",
            "steadyKey",
            ownKey("${body}"));
    runUntilEachWaits(routes, unordered(routes.keySet()));

    List<Call> again = runAgain(routes);

    routes.keySet().forEach(feed -> assertThat(rig.status(feed).delivered()).as(feed).isEqualTo(1));
    assertThat(again)
        .filteredOn(call -> call.method().equals("POST"))
        .extracting(call -> call.body() + " " + call.path())
        .containsExactlyInAnyOrder("inTurn /keyed/a", "inserted /bank/new", "steadyKey /keyed/a");
  }

  @Test
  void aQueueSendThatALostLedgerMayHaveKnownIsNotRepeated() throws Exception {
    Map<String, String> routes = Map.of("in", "- to: jms:queue:out\n");
    runUntilEachWaits(routes, "");
    deleteLedger();

    runAgain(routes);

    onlyDeadLetter("outcome-unknown");
    assertThat(rig.queues().peek("out")).hasSize(1);
  }

  private void deleteLedger() throws IOException {
    for (String suffix : List.of("", "-wal", "-shm")) {
      Files.deleteIfExists(rig.data().resolve("ledger.db" + suffix));
    }
  }

  private void runUntilEachWaits(Map<String, String> routes, String feedSettings) {
    rig.env.put("RUN", "first");
    rig.env.put("IDEMPOTENT", "true");
    rig.settings(
        """
        partners:
          wait: { url: PARTNER/wait, circuit-after: 0, retry: { attempts: 999, max-wait: 200ms } }
          bank: { url: PARTNER/bank/, idempotent: false }
          keyed: { url: PARTNER/keyed/, idempotent: true }
          changing: { url: PARTNER/changing/, idempotent: "{{env:IDEMPOTENT}}" }
        """
            + feedSettings);
    rig.partner.answer(
        call -> Answer.status(call.path().matches("/wait|.*busy") ? 429 : 200).body(call.body()));
    routes.forEach((feed, steps) -> rig.feed(feed, steps + WAIT));
    rig.start();
    routes.keySet().forEach(feed -> rig.queues().send(feed, feed));
    for (String feed : routes.keySet()) {
      until(
          feed,
          () -> calls().stream().anyMatch(c -> c.path().equals("/wait") && c.body().equals(feed)));
    }
    rig.stop();
  }

  /** Returns the calls of the rerun. */
  private List<Call> runAgain(Map<String, String> routes) {
    rig.env.put("RUN", "second");
    rig.env.put("IDEMPOTENT", "false");
    rig.partner.answer(call -> Answer.status(200).body(call.body()));
    int before = calls().size();
    rig.start();
    routes.keySet().forEach(feed -> rig.awaitSettled(feed, 1));
    return calls().subList(before, calls().size());
  }
}
