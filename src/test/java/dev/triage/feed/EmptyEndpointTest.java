package dev.triage.feed;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** A step whose endpoint should come from a message that has none. */
class EmptyEndpointTest {
  static final List<String> NEED_ONE =
      List.of(
          "- toD: ${header.url}",
          "- toD: ${header.url}/more",
          "- toD: ${header.url}?httpMethod=PUT",
          "- toD: ${header.url}${header.other}",
          "- setVariable: { name: to, simple: '${header.url}' }\n- toD: ${variable.to}",
          "- enrich: { header: url }",
          "- pollEnrich: { header: url, timeout: 1 }",
          "- poll: { uri: '${header.url}', timeout: 1 }",
          "- recipientList: { simple: '${header.url}/more' }",
          "- routingSlip: { simple: '${header.url}/more' }");

  static final List<String> NEED_NONE =
      List.of(
          "- recipientList: { header: url }",
          "- routingSlip: { header: url }",
          "- dynamicRouter: { header: url }",
          "- toD: { uri: '${header.url}', ignoreInvalidEndpoint: true }",
          "- enrich: { header: url, ignoreInvalidEndpoint: true }");

  private static final List<Map<String, String>> EMPTY =
      List.of(Map.of(), Map.of("url", ""), Map.of("url", " "));

  private static Wire wire;

  @BeforeAll
  static void load(@TempDir Path folder) throws IOException {
    wire =
        new Wire(folder, Stream.concat(NEED_ONE.stream(), NEED_NONE.stream()).toList(), Map.of());
  }

  @AfterAll
  static void close() {
    wire.close();
  }

  @ParameterizedTest
  @FieldSource("NEED_ONE")
  void theMessageIsRefused(String steps) throws JMSException {
    for (Map<String, String> properties : EMPTY) {
      assertThat(wire.send(steps, "a", properties).refusal()).contains("is missing or empty");
    }
  }

  @ParameterizedTest
  @FieldSource("NEED_NONE")
  void aListMayBeEmptyAndAStepMayIgnoreIt(String steps) throws JMSException {
    for (Map<String, String> properties : EMPTY) {
      Wire.Result result = wire.send(steps, "a", properties);
      assertThat(result.thrown()).isNull();
      assertThat(result.transports()).isEmpty();
    }
  }
}
