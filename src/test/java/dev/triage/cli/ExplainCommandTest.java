package dev.triage.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.triage.cli.support.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExplainCommandTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path routes;
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();

  private int explain(String partnerKeys, List<String> args) throws IOException {
    Files.writeString(
        routes.resolve("triage.yaml"),
        "partners: {shop: {url: 'https://shop.example', " + partnerKeys + "}}");
    List<String> all = new ArrayList<>(List.of("explain", "--routes", routes.toString()));
    all.addAll(args);
    output.reset();
    return Main.run(
        new Terminal(Map.of(), InputStream.nullInputStream(), output, output, false),
        all.toArray(String[]::new));
  }

  static Stream<Named<JsonNode>> realReplies() throws IOException {
    try (var in = ExplainCommandTest.class.getResourceAsStream("/policy/partner-replies.json")) {
      return JSON.readTree(in)
          .get("replies")
          .valueStream()
          .map(reply -> Named.of(reply.get("id").asText(), reply));
    }
  }

  @ParameterizedTest
  @MethodSource("realReplies")
  void aRealReplyGetsItsBucketAndWait(JsonNode reply) throws IOException {
    List<String> args = new ArrayList<>(List.of("--partner", "shop", "--json"));
    args.addAll(List.of("--status", reply.get("status").asText()));
    args.addAll(List.of("--body", reply.get("body").asText()));
    reply
        .get("headers")
        .forEachEntry((name, value) -> args.add("--header=" + name + ": " + value.asText()));
    String keys =
        reply.has("like")
            ? "like: " + reply.get("like").asText()
            : "rules: [" + reply.path("rule").asText() + "]";

    assertThat(explain(keys, args)).as("%s", output).isZero();

    JsonNode answer = JSON.readTree(output.toByteArray());
    assertThat(answer.get("bucket")).isEqualTo(reply.get("bucket"));
    assertThat(answer.get("waitSeconds")).isEqualTo(reply.get("waitSeconds"));
  }

  @Test
  void eachFeedsRetriesAreShownWithWhatItsRouteSays() throws IOException {
    String route =
        """
        - route:
            errorHandler: { defaultErrorHandler: { redeliveryPolicy: { maximumRedeliveries: 2 } } }
            from: { uri: 'jms:orders', steps: [ { to: 'https://shop.example/orders' } ] }
        - from: { uri: 'jms:other', steps: [ { to: 'https://other.example/' } ] }
        """;
    Files.writeString(routes.resolve("a.yaml"), route);
    explain("", List.of("--partner=shop", "--status=429"));
    assertThat(output.toString(UTF_8))
        .contains("feed    orders: 3 attempts, waiting 1s")
        .doesNotContain("other");

    Files.writeString(routes.resolve("a.yaml"), "- [");
    assertThat(explain("", List.of("--partner=shop", "--status=429"))).isZero();
    assertThat(output.toString(UTF_8)).contains("Retried with backoff", "routes have mistakes");
  }

  @Test
  void theActionDependsOnWhetherTheCallIsSafeToRepeat() throws IOException {
    explain("", List.of("--partner", "shop", "--status", "500"));
    assertThat(output.toString(UTF_8)).contains("bucket  transient", "outcome-unknown");
    explain("", List.of("--partner", "shop", "--status", "500", "--method", "put"));
    assertThat(output.toString(UTF_8)).contains("Retried with backoff");
    explain("idempotent: true", List.of("--partner", "shop", "--status", "500"));
    assertThat(output.toString(UTF_8)).contains("Retried with backoff");
  }

  @Test
  void anUnknownOutcomeComesWithBothWaysOut() throws IOException {
    List<String> unavailable = List.of("--partner=shop", "--status=503");
    explain("", unavailable);
    assertThat(output.toString(UTF_8))
        .contains("outcome-unknown", "`idempotent: true`", "`acted: false`");
    explain("rules: [{status: 503, then: transient, acted: false, why: Shed.}]", unavailable);
    assertThat(output.toString(UTF_8)).contains("Retried with backoff");
  }

  @Test
  void aWaitPastGiveUpAfterIsNotCalledARetry() throws IOException {
    List<String> twoDays =
        List.of("--partner=shop", "--status=429", "--header=Retry-After: 172800");
    explain("", twoDays);
    assertThat(output.toString(UTF_8)).contains("exhausted", "give-up-after");
    explain("retry: {give-up-after: 72h}", twoDays);
    assertThat(output.toString(UTF_8)).contains("Retried after at least");
  }

  @Test
  void aUrlGivesBothThePartnerAndThePath() throws IOException {
    explain(
        "rules: [{status: 404, path: ^/carts/, then: delivered, why: Gone already.}]",
        List.of("--partner", "https://shop.example/carts/7?x=1", "--status", "404"));
    assertThat(output.toString(UTF_8)).contains("delivered", "Gone already.");
  }

  @Test
  void aMistypedPartnerOrHeaderIsWrongUsage() throws IOException {
    assertThat(explain("", List.of("--partner", "shpo", "--status", "500"))).isEqualTo(2);
    assertThat(output.toString(UTF_8)).contains("Did you mean `shop`?");
    assertThat(explain("", List.of("--partner", "shop", "--status", "429", "--header", "soon")))
        .isEqualTo(2);
  }
}
