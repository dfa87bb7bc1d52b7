package dev.triage.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamedWaitTest {
  private static Verdict classify(int status, String rateLimit) {
    Reply reply = new Reply(status, Map.of("RateLimit", rateLimit), "");
    return Classifier.classify(
        List.of(), new Failure("POST", "/", reply, null), false, Instant.EPOCH);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "default";t=30;r=0                             | 30
          "default"; r=0; pk=:cj0xO3Q9Mg==:; t=30        | 30
          default;t=30;r=0                               | 30
          "min";r=0;t=30, "day";t=900;r=0, "s";r=0;t=1   | 900
          "day";t=900;r=9,"min";t=30;r=0                 | 30
          "min";r=0, "day";t=900;r=9                     |
          "a\\";r=0;t=5,";r=7;t=60                       |
          "a,b;r=3";t=30;r=0                             | 30
          "default";t=30;r=05                            |
          "default";t=30;acme-r=0;r=2                    |
          "default";t=-1;r=0                             |
          "slip";t=1767693645;r=0, "min";r=0;t=30        | 30
          reset=7, limit=10, remaining=0                 | 7
          remaining=0, limit=10, reset=7                 | 7
          limit=10, remaining=3, reset=7                 |
          ;;,=,"                                         |
          """)
  void theRateLimitFieldBindsUntilEverySpentPolicyIsReset(String field, @Nullable Long seconds) {
    assertThat(classify(429, field).namedWait())
        .isEqualTo(seconds == null ? null : Duration.ofSeconds(seconds));
  }

  @Test
  void aSpentPolicyMakesA403AThrottleThoughItNamesNoReset() {
    assertThat(classify(403, "\"default\";r=0").bucket()).isEqualTo(Bucket.TRANSIENT);
    assertThat(classify(403, "\"default\";r=1").bucket()).isEqualTo(Bucket.CREDENTIAL);
  }

  @Test
  void aVeryLongPolicyNameIsRead() {
    assertThat(classify(429, '"' + "a\\\"".repeat(10_000) + "\";t=30;r=0").namedWait())
        .isEqualTo(Duration.ofSeconds(30));
  }
}
