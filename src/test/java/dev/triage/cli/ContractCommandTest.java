package dev.triage.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.cli.support.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContractCommandTest {
  @TempDir Path routes;

  @BeforeEach
  void writeRoutes() throws IOException {
    Files.writeString(
        routes.resolve("prices.camel.yaml"),
        """
        - from:
            uri: jms:queue:prices
            steps:
              - to: http://127.0.0.1:1/bank
              - split:
                  jsonpath: $.parts
                  steps:
                    - to: http://127.0.0.1:1/shop?api_key=s3cr3t
        """);
    Files.writeString(
        routes.resolve("triage.yaml"),
        """
        partners:
          bank: {url: "http://127.0.0.1:1/bank", retry: {attempts: 1}}
          shop:
            url: http://127.0.0.1:1/shop
            idempotent: true
            rate: 30/min
            like: stripe
            auth: {header: {name: X-Key, value: s3cr3t}}
            retry: {attempts: 3, first-wait: 2s}
            rules: [{status: 400, body: busy|full, then: transient, why: They shed load.}]
        feeds:
          prices: {order: version, key: "${header.sku}", version: "${header.v}"}
        """);
  }

  private String contract(int status, String... args) {
    var out = new ByteArrayOutputStream();
    Terminal terminal = new Terminal(Map.of(), InputStream.nullInputStream(), out, out, false);
    Stream<String> all =
        Stream.concat(Stream.of("contract", "--routes", routes.toString()), Stream.of(args));
    assertThat(Main.run(terminal, all.toArray(String[]::new))).as("%s", out).isEqualTo(status);
    return out.toString(UTF_8);
  }

  @Test
  void anIdempotentPartnerReadsItsScheduleRulesAndDuties() {
    assertThat(contract(0, "prices", "--partner", "shop"))
        .contains(
            "Ordering is not guaranteed, and the destination must apply the version.",
            "| At least once: duplicates are possible. | 3 for each part |",
            "16 calls at once and 0.5 a second",
            "| 2 | 1s to 2s |\n| 3 | 2s to 4s |\n\n",
            "| `X-Key` | Our credential. |",
            "| status `400` and body `busy\\|full` | transient | They shed load. |\n\n",
            "| 401, 407, 495, 496, 511, 526 | The partner is paused")
        .containsPattern("other 5xx.*a timeout.* Retried with backoff")
        .doesNotContain("s3cr3t", "bank", "outcome-unknown");
  }

  @Test
  void aPartnerThatIsNotIdempotentReadsWhatIsNeverRepeated() {
    assertThat(contract(0, "prices", "--partner", "bank"))
        .contains(
            "Never repeated once you may have acted",
            "There are no retries.",
            "we do not send it again")
        .doesNotContain("we send it again")
        .containsPattern("other 5xx, a timeout.* outcome-unknown");
  }

  @Test
  void anUnknownFeedOrPartnerIsWrongUsage() {
    assertThat(contract(2, "price")).contains("Did you mean `prices`?");
    assertThat(contract(2, "prices", "--partner", "post")).contains("It calls: bank, shop.");
  }
}
