package dev.triage.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.partner.errors.PrivateAddressException;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.camel.util.ObjectHelper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Each way in which a route can come by a host. The server is on loopback, and is not listed. */
class PrivateAddressTest {
  private static final String TO_OTHER = "\n- to: http://127.0.0.1:1/unused";

  static final List<String> FROM_DATA =
      List.of(
          "- toD: ${header.url}",
          "- toD: ${header.url}/more?httpMethod=GET&followRedirects=true",
          "- toD: http://${header.host}/x",
          "- toD: http://${urlRaw(${header.host})}/x",
          "- enrich: { header: url }",
          "- recipientList: { header: url }",
          "- routingSlip: { header: url }",
          "- pollEnrich: { header: url }",
          "- poll: { uri: 'http://${header.host}/x' }",
          "- setVariable: { name: to, simple: 'http://${header.host}/x' }\n- toD: ${variable.to}",
          "- setHeader: { name: CamelHttpUri, header: url }" + TO_OTHER,
          "- setHeader: { name: CamelHttpUri, simple: '${header.url}/more' }" + TO_OTHER,
          "- setHeader: { name: CamelHttpUri, simple: 'http://${header.host}/x' }" + TO_OTHER);

  static final List<String> FROM_ROUTE =
      List.of(
          "- to: PARTNER/x",
          "- toD: PARTNER/${header.host}",
          "- toD: ${properties:base}/x",
          "- toD: '{{base}}/${header.host}'",
          "- recipientList: { constant: PARTNER/x }",
          "- poll: { uri: 'PARTNER/${header.host}' }",
          "- setVariable: { name: to, constant: PARTNER }\n- toD: ${variable.to}/x",
          "- setHeader: { name: CamelHttpUri, constant: PARTNER/x }" + TO_OTHER,
          "- setHeader: { name: CamelHttpUri, simple: '${properties:base}/x' }" + TO_OTHER);

  private static final String TAP = "- wireTap: { uri: '${header.url}' }";

  private static Wire wire;

  @BeforeAll
  static void load(@TempDir Path folder) throws IOException {
    List<String> steps =
        Stream.of(FROM_DATA, FROM_ROUTE, List.of(TAP)).flatMap(List::stream).toList();
    wire =
        new Wire(
            folder,
            steps,
            Map.of(
                "application.properties",
                "base=PARTNER",
                "triage.yaml",
                "partners: {other: {url: 'http://127.0.0.1:1'}}"));
  }

  @AfterAll
  static void close() {
    wire.close();
  }

  private static String host() {
    return wire.partner.url().substring("http://".length());
  }

  @ParameterizedTest
  @FieldSource("FROM_DATA")
  void aHostThatTheMessageChoosesIsRefused(String steps) throws JMSException {
    Wire.Result result = wire.send(steps, "a", Map.of("url", "PARTNER/x", "host", host()));
    assertThat(ObjectHelper.getException(PrivateAddressException.class, result.thrown()))
        .isNotNull();
    assertThat(result.calls()).isEmpty();
  }

  @ParameterizedTest
  @FieldSource("FROM_ROUTE")
  void aHostThatTheRouteOrItsSettingsChooseIsCalled(String steps) throws JMSException {
    assertThat(wire.send(steps, "a", Map.of("host", "x")).call().path()).isEqualTo("/x");
  }

  @Test
  void aWireTapIsRefusedToo() throws JMSException {
    Wire.Result result = wire.send(TAP, "a", Map.of("url", "PARTNER/x"));
    assertThat(result.transports().get(0).exception()).isInstanceOf(PrivateAddressException.class);
    assertThat(result.calls()).isEmpty();
  }
}
