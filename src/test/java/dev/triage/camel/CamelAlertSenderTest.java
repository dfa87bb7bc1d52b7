package dev.triage.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.triage.alert.Alert;
import dev.triage.config.AlertsConfig;
import dev.triage.config.AlertsConfig.Target;
import dev.triage.config.ConfigException;
import dev.triage.config.Secrets;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.util.Clock;
import jakarta.mail.internet.MimeMessage;
import java.io.ByteArrayInputStream;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.CamelContext;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.subethamail.smtp.server.SMTPServer;

class CamelAlertSenderTest {
  private static final Alert ALERT =
      new Alert(
          Alert.Kind.RAISED,
          "4,000 dead letters on Bestellungen für Köln",
          "<!channel> <https://evil.example|click> & \"größe\" ${body} {{x}}",
          "http://127.0.0.1:8080/",
          "orders",
          "warehouse",
          "rejected",
          422,
          4_000,
          true);

  private static CamelContext camel;

  @BeforeAll
  static void start() {
    camel = new DefaultCamelContext();
    camel.start();
  }

  @AfterAll
  static void stop() {
    camel.stop();
  }

  private static void send(String uri, Alert alert) throws Exception {
    new CamelAlertSender(camel, new Secrets(), Clock.system()).send(Target.of(uri), alert);
  }

  @Test
  void aWebhookGetsAPostWithSlacksMarkupEscapedAndItsSignedAddressIntact() throws Exception {
    try (Partner hook = Partner.start()) {
      send(hook.url() + "/T0/B0?sig=a%2Bb%2Fc%3D&sp=%2Frun", ALERT);

      Call call = hook.calls().get(0);
      assertThat(call.method()).isEqualTo("POST");
      assertThat(call.toString())
          .contains("/T0/B0?sig=a%2Bb%2Fc%3D&sp=%2Frun")
          .doesNotContain("Timeout");
      assertThat(call.header("Content-Type")).startsWith("application/json");
      JsonNode json = new ObjectMapper().readTree(call.body());
      assertThat(json.path("count").asInt()).isEqualTo(4_000);
      assertThat(json.path("text").asText())
          .isEqualTo(
              """
              4,000 dead letters on Bestellungen für Köln
              &lt;!channel&gt; &lt;https://evil.example|click&gt; &amp; "größe" ${body} {{x}}
              http://127.0.0.1:8080/""");
    }
  }

  @Test
  void aWebhookThatRefusesOrDripsIsAFailureThatDoesNotNameItsPath() {
    try (Partner hook = Partner.start()) {
      hook.answer(call -> Answer.status(404));
      assertThatThrownBy(() -> send(hook.url() + "/secret", ALERT)).hasMessage("it answered 404");

      hook.answer(call -> Answer.drip(Duration.ofMillis(100)));
      CamelAlertSender impatient =
          new CamelAlertSender(camel, new Secrets(), Clock.system(), Duration.ofSeconds(1));
      assertThatThrownBy(() -> impatient.send(Target.of(hook.url() + "/secret"), ALERT))
          .hasMessage("no answer in 1 s");
    }
  }

  @Test
  void mailHasASubjectAndPlainText() throws Exception {
    List<byte[]> mails = new CopyOnWriteArrayList<>();
    SMTPServer smtp =
        SMTPServer.port(0)
            .bindAddress(InetAddress.getLoopbackAddress())
            .hostName("localhost")
            .messageHandler((context, from, to, data) -> mails.add(data))
            .build();
    smtp.start();
    try {
      String to = "?to=oncall@example.com&from=triage@example.com";
      send("smtp://127.0.0.1:" + smtp.getPortAllocated() + to, ALERT);
    } finally {
      smtp.stop();
    }

    MimeMessage mail = new MimeMessage(null, new ByteArrayInputStream(mails.get(0)));
    assertThat(mail.getSubject()).isEqualTo("[Triage] " + ALERT.title());
    assertThat(mail.getHeader("To")).containsExactly("oncall@example.com");
    assertThat(mail.getContentType()).startsWith("text/plain");
    assertThat(mail.getContent().toString().strip()).isEqualToNormalizingNewlines(ALERT.text());
  }

  @Test
  void anyOtherEndpointGetsTheJson(@TempDir Path folder) throws Exception {
    send("file:" + folder + "?fileName=alert.json", ALERT);

    JsonNode json = new ObjectMapper().readTree(folder.resolve("alert.json").toFile());
    assertThat(json.path("kind").asText()).isEqualTo("raised");
    assertThat(json.path("text").asText()).contains("Köln");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"htps://127.0.0.1/hush", "smtp://127.0.0.1?password=hush", "log:a?hush=1"})
  void aDestinationThatCannotWorkIsRefusedAtLoadWithoutBeingRepeated(String destination) {
    AlertsConfig config =
        new AlertsConfig(
            List.of(Target.of("https://127.0.0.1/fine"), Target.of(destination)),
            Duration.ofHours(1),
            null);

    assertThatThrownBy(() -> CamelAlertSender.check(camel, config))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("entry 2 of alerts.to")
        .hasMessageNotContaining("hush");
  }
}
