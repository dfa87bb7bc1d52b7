package dev.triage.routes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.config.Secrets;
import dev.triage.testing.Rig;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerifyRoutesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          verify: "direct:fnid"       | log: a                                | no route starts from direct:fnid
          verify: "https://a.example" | log: a                                | Name one route by its direct: endpoint
          verify-after: 1s            | log: a                                | is for a partner with a `verify` route
          verify: "direct:find"       | to: "https://bank.example/pay?id=1"   | the very call that it is to verify
          verify: "direct:find"       | to: "direct:pay"                      | the very call that it is to verify
          verify: "direct:find"       | to: "seda:later"                      | seda:
          """)
  void aMissingOrUnsuitableRouteIsAMistake(String setting, String step, String error) {
    assertThatThrownBy(() -> load(setting, "- " + step).close()).hasMessageContaining(error);
  }

  @Test
  void aRouteThatPostsItsQuestionOrNeverAnswersIsWarnedOf() throws IOException {
    String steps = "- setBody: { constant: query }\n- to: https://bank.example/pay";
    try (Routes routes = load("verify: 'direct:find'", steps)) {
      FeedOutline feed = routes.feeds().get(0);
      assertThat(feed.calls()).hasSize(2);
      assertThat(String.join("\n", feed.notes()))
          .contains("the call must change nothing", "no step of direct:find sets the header")
          .doesNotContain("has not declared `idempotent`");
      assertThat(Contract.of(feed, feed.calls()))
          .contains("We ask that 1m after the call", "Verified after 1m");
    }
  }

  @Test
  void anAnswerThatIsNoneOrUnprovenIsWarnedOf() throws IOException {
    String steps =
        """
        - doTry:
            steps: [ to: "https://bank.example/pay?httpMethod=GET" ]
            doCatch: [ { exception: [java.io.IOException], steps: [ log: failed ] } ]
        - choice:
            when:
              - simple: "${body} == 'paid'"
                steps: [ setHeader: { name: triageActed, constant: "yes" } ]
            otherwise:
              steps: [ setHeader: { name: triageActed, constant: "False" } ]
        """;
    try (Routes routes = load("verify: 'direct:find'", steps)) {
      FeedOutline feed = routes.feeds().get(0);
      assertThat(String.join("\n", feed.notes()))
          .contains("triageActed is `yes`", "this `otherwise`", "leaves the outcome unknown")
          .doesNotContain("leaves no dead letter", "`False`");
      assertThat(feed.calls())
          .extracting(FeedOutline.Call::inVerifyRoute)
          .containsExactly(false, true);
    }
  }

  private Routes load(String setting, String steps) throws IOException {
    Files.writeString(
        folder.resolve("triage.yaml"),
        "partners: { bank: { url: 'https://bank.example/', " + setting + " } }");
    Files.writeString(
        folder.resolve("in.camel.yaml"),
        Rig.route("jms:queue:in", "- to: direct:pay")
            + Rig.route("direct:pay", "- to: https://bank.example/pay")
            + Rig.route("direct:find", steps));
    return Routes.load(folder, Map.of(), new Secrets(), Clock.system());
  }
}
