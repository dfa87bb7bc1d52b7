package dev.triage.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.call.MissingReply;
import dev.triage.call.RecordedResponse;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallHistoryTest {
  private static final CallId CALL = new CallId("a", "a", "", () -> "", false);
  private static final DeadLetterDetails.Try TRY =
      new DeadLetterDetails.Try(1_000, 5, 503, "HTTP 503", "transient", 100);

  private final CallHistory history = new CallHistory();
  private final CallKeys keys =
      new CallKeys(new CallKeys.Source("orders", "id", "base", false, false, null), "");

  @ParameterizedTest
  @CsvSource({
    "KEY_CLASH, a=0:CLASHED",
    "PLACE_TAKEN, a=1:UNKNOWN",
    "KEY_TAKEN, a=1:UNKNOWN",
    "PART_MOVED, a=0:UNKNOWN",
    "KEY_EXPIRED, a=0:UNKNOWN"
  })
  void theCodeOfARefusalDecidesTheKeyOfAReplayWhateverItsWords(Refusal refusal, String marks) {
    RetryState state = RetryState.NONE.ended(refused(refusal));

    history.restore(Map.of("a", StoredRetryState.write(state)));

    assertThat(history.retryState("a")).isEqualTo(state);
    assertThat(history.marksForReplay(keys)).isEqualTo(marks);
  }

  @Test
  void aCallThatIsRefusedAfterItSucceededIsOfUnknownOutcome() {
    history.markDone(CALL, false);
    assertThat(history.marksForReplay(keys)).isEqualTo("a=0:DONE");

    history.markRefused(CALL, null, refused(Refusal.STEP_EDITED));

    assertThat(history.marksForReplay(keys)).isEqualTo("a=0:UNKNOWN");
  }

  @Test
  void aPartDoesNotInheritTheAttemptsOfAnotherInItsPlace() {
    history.setRetryState("a", RetryState.NONE.forPart("one").after(TRY, 3, false, "bank"));

    assertThat(history.retryState(CALL, "one").attempts()).isEqualTo(1);
    assertThat(history.retryState(CALL, "two").attempts()).isZero();
  }

  @Test
  void aCredentialIsRenewedOnceForEachAttemptAndAgainAfterAPause() {
    assertThat(history.mayRenewCredential(CALL)).isTrue();
    assertThat(history.mayRenewCredential(CALL)).isFalse();

    history.allowRenewal(CALL);
    assertThat(history.mayRenewCredential(CALL)).isTrue();

    history.setRetryState("a", RetryState.NONE.after(TRY, 3, false, "bank"));
    assertThat(history.mayRenewCredential(CALL)).isTrue();
  }

  @Test
  void aDroppedReplyIsReadAsNotKept() {
    Object body = RecordedResponse.load(CallRecord.REPLY_DROPPED).body();

    assertThat(body == MissingReply.NOT_KEPT).isTrue();
  }

  private static StepFailure refused(Refusal refusal) {
    StepFailure plain = StepFailure.of(new StepLocation("a", "pay"), refusal.reason(), "Reworded.");
    return new StepFailure(
        plain.location(), plain.bucket(), plain.reason(), plain.why(), plain.evidence(), refusal);
  }
}
