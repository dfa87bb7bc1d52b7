package dev.triage.policy;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.policy.Decision.Again;
import dev.triage.policy.Decision.DeadLetter;
import dev.triage.policy.Decision.Pause;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PolicyTest {
  private static final Retry FOUR =
      new Retry(4, ofMillis(500), 2, ofSeconds(10), Jitter.NONE, ofHours(1));

  private static Verdict busy(Duration namedWait) {
    return new Verdict(Bucket.TRANSIENT, "Busy.", false, Reason.REJECTED, namedWait);
  }

  private static Attempt attempt(int number, Duration elapsed) {
    return new Attempt(number, elapsed, true, 0);
  }

  private static String outcome(Decision decision) {
    if (decision instanceof DeadLetter letter) {
      return letter.reason().toString();
    }
    return decision instanceof Again again ? Durations.text(again.delay()) : "pause";
  }

  @Test
  void aPartnerThatStaysDownGetsFourCallsAndThenADeadLetter() {
    assertThat(
            IntStream.rangeClosed(1, 4)
                .mapToObj(n -> Policy.decide(FOUR, busy(null), attempt(n, Duration.ZERO), 0.3))
                .map(PolicyTest::outcome))
        .containsExactly("500ms", "1s", "2s", "exhausted");
  }

  @ParameterizedTest
  @CsvSource({
    // bucket, reason, may have acted, safe to repeat, 403s in a row, outcome
    "TRANSIENT,  REJECTED,   true,  true,  0, 500ms",
    "TRANSIENT,  REJECTED,   false, false, 0, 500ms",
    "PERMANENT,  REJECTED,   false, false, 0, rejected",
    "PERMANENT,  REJECTED,   true,  true,  0, rejected",
    "PERMANENT,  UNREADABLE, false, true,  0, unreadable",
    "CREDENTIAL, REJECTED,   false, false, 0, pause",
    "CREDENTIAL, FORBIDDEN,  false, true,  1, forbidden",
    "CREDENTIAL, FORBIDDEN,  false, true,  2, forbidden",
    "CREDENTIAL, FORBIDDEN,  false, true,  3, pause"
  })
  void eachBucketHasItsAction(
      Bucket bucket, Reason reason, boolean acted, boolean safe, int inARow, String outcome) {
    Verdict verdict = new Verdict(bucket, "Why.", acted, reason, null);
    Decision decision =
        Policy.decide(FOUR, verdict, new Attempt(1, Duration.ZERO, safe, inARow), 0);
    assertThat(outcome(decision)).isEqualTo(outcome);
  }

  @ParameterizedTest
  @EnumSource
  void aNonIdempotentCallThatMayHaveBeenActedOnIsDeadLettered(Bucket bucket) {
    Verdict verdict = new Verdict(bucket, "Why.", true, Reason.REJECTED, null);
    for (int number : new int[] {1, FOUR.attempts()}) {
      var letter =
          (DeadLetter)
              Policy.decide(FOUR, verdict, new Attempt(number, Duration.ZERO, false, 0), 0);
      assertThat(letter.reason()).isEqualTo(Reason.OUTCOME_UNKNOWN);
      assertThat(letter.why()).contains("`idempotent: true`", "`acted: false`");
    }
  }

  @Test
  void aRefusedCredentialOnTheLastAttemptStillPauses() {
    Verdict refused = new Verdict(Bucket.CREDENTIAL, "401", false, Reason.REJECTED, null);
    assertThat(Policy.decide(FOUR, refused, attempt(4, ofHours(2)), 0)).isInstanceOf(Pause.class);
  }

  @Test
  void aNamedWaitIsAFloorEvenBeyondMaxWait() {
    Attempt third = attempt(3, Duration.ZERO);
    assertThat(outcome(Policy.decide(FOUR, busy(ofSeconds(90)), third, 1))).isEqualTo("1m 30s");
    assertThat(outcome(Policy.decide(FOUR, busy(ofSeconds(1)), third, 1))).isEqualTo("2s");
  }

  @Test
  void aWaitThatWouldPassTheTimeLimitEndsTheRetriesNow() {
    var letter = (DeadLetter) Policy.decide(FOUR, busy(ofHours(2)), attempt(1, Duration.ZERO), 0);
    assertThat(letter.why()).contains("(2h) would pass give-up-after (1h)");
    assertThat(outcome(Policy.decide(FOUR, busy(null), attempt(1, ofHours(1).minusMillis(499)), 0)))
        .isEqualTo("exhausted");
  }

  @Test
  void jitterAloneDoesNotPushANamedWaitPastTheTimeLimit() {
    assertThat(Policy.decide(Retry.DEFAULT, busy(ofHours(23)), attempt(1, Duration.ZERO), 1))
        .isEqualTo(new Again(ofHours(24)));
  }

  @Test
  void theDefaultsOutlastAFiveMinuteOutageOnTheShortestDraws() {
    Duration total =
        IntStream.range(1, Retry.DEFAULT.attempts())
            .mapToObj(n -> Retry.DEFAULT.waitAfter(n, 0))
            .reduce(Duration.ZERO, Duration::plus);
    assertThat(total).isGreaterThan(Duration.ofMinutes(5));
  }
}
