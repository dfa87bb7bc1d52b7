package dev.triage.ledger.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.ledger.CallStore;
import dev.triage.ledger.ConsumerStore;
import dev.triage.ledger.ConsumerStore.Role;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.State;
import dev.triage.model.CallRecord;
import dev.triage.util.Clock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CallStoreTest {
  private static final CallRecord ORIGINAL = row("original", "10 EUR");
  private static final CallRecord COPY = row("copy", "10 EUR");

  @TempDir Path folder;
  private Ledger ledger;
  private CallStore calls;

  String ledgerUrl() {
    return Ledger.urlIn(folder);
  }

  @BeforeEach
  void finishTheOriginalsCall() {
    ledger = Ledger.open(ledgerUrl(), Clock.system());
    calls = ledger.calls();
    calls.claim(ORIGINAL);
    calls.finish(ORIGINAL, "charge 77");
  }

  @AfterEach
  void close() {
    ledger.close();
  }

  @Test
  void aRowStaysUntilADayAfterTheLastCopyIsSettled() {
    calls.claim(COPY);
    calls.settled(List.of("original"));
    pruneAfterDays(2);
    assertThat(calls.claim(COPY).reply()).isEqualTo("charge 77");

    calls.settled(List.of("copy"));
    pruneAfterDays(0);
    assertThat(calls.find("key")).isPresent();
    pruneAfterDays(2);
    assertThat(calls.find("key")).isEmpty();
  }

  @Test
  void aMessageHasCallsUntilItIsSettledOrItsInheritedRowIsPruned() {
    calls.claim(COPY);
    calls.inherit("in", List.of("inherited"));
    calls.inherit("in", List.of("inherited"));
    calls.inherit("other", List.of("elsewhere"));
    assertThat(calls.messagesWithCalls("in", 9))
        .containsExactlyInAnyOrder("original", "copy", "inherited");
    assertThat(calls.messagesWithCalls("in", 2)).hasSize(2);

    calls.settled(List.of("original", "copy"));
    pruneAfterDays(89);
    assertThat(calls.messagesWithCalls("in", 9)).containsExactly("inherited");
    pruneAfterDays(91);
    assertThat(calls.messagesWithCalls("in", 9)).isEmpty();
  }

  @Test
  void anInstanceSeesOnlyOthersOfItsQueueUntilTheyLeave() {
    ConsumerStore own = ledger.consumers("in");
    ConsumerStore other = ledger.consumers("in");
    own.enter(Role.JOINED);
    ledger.consumers("elsewhere").enter(Role.JOINED);
    other.enter(Role.STOPPING);
    assertThat(own.hasOther(Role.JOINED)).isFalse();

    other.enter(Role.JOINED);
    assertThat(own.hasOther(Role.JOINED)).isTrue();
    other.leave();
    other.renew();
    assertThat(own.hasOther(Role.JOINED)).isFalse();
  }

  @Test
  void aRowStaysAndIsListedWhileAMessageThatMetItIsADeadLetter() {
    SqlDeadLetterIndex letters = new SqlDeadLetterIndex(ledger);
    Revision life = new Revision("copy", 0);
    calls.claim(COPY);
    ledger.write(
        db ->
            db.execute(
                "INSERT INTO letters (id, state, replays, queue, source, message_id, place,"
                    + " standing, outcome_unknown, feed, partner, bucket, reason, status, cause,"
                    + " dead_at, updated_at) VALUES ('copy', 'open', 0, 'DLQ.in', 'in', '', '',"
                    + " 'latest', 0, 'in', '', '', '', 0, '', 0, 0)"));
    calls.settled(List.of("original", "copy"));
    pruneAfterDays(400);
    assertThat(calls.find("key")).isPresent();
    assertThat(calls.messagesWithCalls("in", 9)).containsExactly("copy");
    assertThat(calls.messagesWithCalls("other", 9)).isEmpty();

    letters.left(List.of(life), State.DISCARDED);
    pruneAfterDays(400);
    assertThat(calls.messagesWithCalls("in", 9)).isEmpty();
    assertThat(calls.find("key")).isEmpty();
  }

  @Test
  void aNulCharacterIsStoredAndLookedUpAsTheReplacementCharacter() {
    ledger.attempts().save("in", "a\0b", "step", "{}");
    assertThat(ledger.attempts().of("in", "a\0b")).containsOnlyKeys("step");
    assertThat(withAttempts(ledger)).containsExactly("a\uFFFDb");

    ledger.attempts().forget("in", List.of("a\0b"));
    assertThat(withAttempts(ledger)).isEmpty();
  }

  @Test
  void aCopyCountsTheReusedRowAmongItsOwnAndAnotherMessageDoesNot() {
    calls.claim(COPY);
    calls.claim(row("other", "99 EUR"));
    assertThat(calls.of("copy")).extracting(CallRecord::step).containsExactly("charge");
    assertThat(calls.of("other")).isEmpty();
  }

  private void pruneAfterDays(int days) {
    calls.prune(System.currentTimeMillis() + Duration.ofDays(days).toMillis());
  }

  private static CallRecord row(String message, String fingerprint) {
    return new CallRecord(
        "key", message, "charge", "", "", fingerprint, 0, "claim of " + message, null);
  }

  private static List<String> withAttempts(Ledger ledger) {
    List<String> ids = new ArrayList<>();
    ledger.attempts().forEachMessageOn("in", ids::add);
    return ids;
  }
}
