package dev.triage.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.triage.app.Triage;
import dev.triage.cli.Main;
import dev.triage.cli.support.Terminal;
import dev.triage.config.Secrets;
import dev.triage.console.ConsoleServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

class DemoTest {
  private static final Path SAMPLES = Path.of("routes");

  @TempDir Path data;

  private String triage(String... args) {
    var out = new ByteArrayOutputStream();
    Map<String, String> env = Map.of("TRIAGE_DATA", data.toString());
    int status = Main.run(new Terminal(env, InputStream.nullInputStream(), out, out, false), args);
    assertThat(status).as("%s", out).isZero();
    return out.toString(UTF_8);
  }

  @Test
  void theSamplesShowEveryOutcomeAndTheNextStepsWork() throws Exception {
    ListAppender<ILoggingEvent> partner = new ListAppender<>();
    partner.start();
    Logger log = (Logger) LoggerFactory.getLogger(SamplePartner.class);
    log.setLevel(Level.INFO);
    log.addAppender(partner);
    List<String> said = new ArrayList<>();
    try (ConsoleServer server = ConsoleServer.bind("127.0.0.1:0");
        Demo demo = new Demo(SAMPLES, data);
        Triage triage = Triage.start(demo.options(0, 0), new Secrets())) {
      server.serve(triage, data, false, null);

      demo.play(triage, said::add, Duration.ZERO);

      assertThat(String.join("\n", said))
          .contains("from the cache: {\"sku\":\"TEA-1\"", "./triage resume mailer");
      assertThat(new ObjectMapper().readTree(triage("dlq", "list", "--json")))
          .extracting(
              it -> it.get("correlationId").asText(),
              it -> it.get("reason").asText(),
              it -> it.get("attempts").asInt())
          .containsExactlyInAnyOrder(
              tuple("order-3", "exhausted", 4),
              tuple("order-4", "rejected", 1),
              tuple("payment-1", "outcome-unknown", 1));

      triage("resume", "mailer");
      triage("dlq", "replay", "--reason", "outcome-unknown", "--confirm-acted", "--yes");
      triage("dlq", "replay", "--reason", "exhausted", "--yes");
      await().until(() -> triage.status(null, 0).feeds().stream().allMatch(it -> it.held() == 0));
    } finally {
      log.detachAppender(partner);
    }
    assertThat(partner.list)
        .extracting(event -> event.getFormattedMessage().strip())
        .containsExactlyInAnyOrder(
            "(the warehouse ships order-1, worth 59.97)",
            "(the warehouse ships order-2, worth 19.99)",
            "(the warehouse ships order-3, worth 39.98)",
            "(the bank charges 59.97 for order-1)",
            "(the bank charges 19.99 for order-2)",
            "(the wallet refunds 4.50 for order-8)",
            "(the wallet refunds 7.25 for order-9)",
            "(the mailer sends the receipt for order-1)",
            "(the mailer sends the receipt for order-2)");
  }

  @Test
  void aRealRunsDataIsLeftAloneAndAnEarlierDemosIsCleared() throws IOException {
    Path ledger = Files.writeString(data.resolve("ledger.db"), "real");
    assertThatThrownBy(() -> DemoFolder.reset(data)).hasMessageContaining("other data");
    assertThat(ledger).hasContent("real");

    Path own = data.resolve("demo");
    DemoFolder.reset(own);
    Path stale = Files.writeString(own.resolve("ledger.db"), "demo");
    DemoFolder.reset(own);
    assertThat(stale).doesNotExist();
  }

  @Test
  void routesThatCallAnyoneElseGetNoSampleTraffic(@TempDir Path routes) throws IOException {
    Files.writeString(
        routes.resolve("payments.camel.yaml"),
        "- from: {uri: 'jms:queue:payments', steps: [{to: 'http://127.0.0.1:1/charges'}]}");
    assertThatThrownBy(() -> new Demo(routes, data).close())
        .hasMessageContainingAll("payments.camel.yaml:1", "made-up messages");
  }
}
