package dev.triage.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.policy.Classifier;
import dev.triage.policy.Failure;
import dev.triage.policy.Reply;
import dev.triage.policy.Rule;
import dev.triage.policy.Verdict;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

class PresetsTest {
  private static final Map<String, List<Rule>> RULES = new HashMap<>();

  private static String verdict(String preset, String request, Reply reply) {
    String[] line = request.split(" ", 2);
    Verdict verdict =
        Classifier.classify(
            RULES.computeIfAbsent(preset, RuleReader::preset),
            new Failure(line[0], line[1], reply, null),
            false,
            Instant.EPOCH);
    return verdict.delivered()
        ? "delivered"
        : verdict.bucket() + (verdict.mayHaveActed() ? ", acted" : "");
  }

  @ParameterizedTest
  @CsvFileSource(resources = "/policy/preset-replies.txt", delimiter = '|', quoteCharacter = '`')
  void aPresetFindsEachFailureAndLeavesItsLookAlikesAlone(
      String preset,
      String request,
      int status,
      @Nullable String header,
      @Nullable String body,
      String expected) {
    Map<String, String> headers =
        header == null ? Map.of() : Map.of(header.split(": ", 2)[0], header.split(": ", 2)[1]);
    Reply reply = new Reply(status, headers, body == null ? "" : body.replace("\\n", "\r\n"));
    assertThat(verdict(preset, request, reply)).isEqualTo(expected);
  }

  @Test
  void aListOfFailuresCountsThoughItsEndIsCutOff() {
    String body = "{\"insertErrors\":[" + "{\"index\":0},".repeat(Reply.BODY_LIMIT) + "{}]}";
    assertThat(verdict("google", "POST /", new Reply(200, Map.of(), body)))
        .isEqualTo("permanent, acted");
  }
}
