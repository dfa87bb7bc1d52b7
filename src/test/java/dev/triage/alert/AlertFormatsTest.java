package dev.triage.alert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.camel.CamelAlertSender;
import dev.triage.camel.http.FeedHttpComponent;
import dev.triage.config.AlertsConfig;
import dev.triage.config.AlertsConfig.Format;
import dev.triage.config.AlertsConfig.Target;
import dev.triage.config.Config;
import dev.triage.config.Secrets;
import dev.triage.ledger.sql.AlertRows;
import dev.triage.ledger.sql.Ledger;
import dev.triage.testing.Answer;
import dev.triage.testing.SuppliedClock;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** From triage.yaml, through Camel, to a server that is as strict as the vendor. */
class AlertFormatsTest {
  private static final String MARKUP =
      "@everyone <users/all> <@1> [a](https://x.example) ``` *b* _c_ {{DATE(2020-01-01T00:00:00Z)}}";
  private static final String LINK = "http://127.0.0.1:8080/";

  private static CamelContext camel;

  @TempDir Path folder;
  private final Vendor vendor = new Vendor();
  private final Secrets secrets = new Secrets();
  private final CamelAlertSender sender = new CamelAlertSender(camel, secrets, Clock.system());
  private long now = 1_800_000_000_000L;

  @BeforeAll
  static void start() {
    camel = new DefaultCamelContext();
    camel.addComponent("http", new FeedHttpComponent());
    camel.start();
  }

  @AfterAll
  static void stop() {
    camel.stop();
  }

  @AfterEach
  void closeVendor() {
    vendor.close();
  }

  private AlertsConfig load(String... entries) throws IOException {
    String yaml = "alerts: {to: [" + String.join(", ", entries) + "]}";
    Files.writeString(folder.resolve("triage.yaml"), yaml.replace("VENDOR", vendor.server.url()));
    AlertsConfig config = Config.load(folder, Map.of()).alerts();
    config.addSecretsTo(secrets);
    return config;
  }

  private Target target(String format, String rest) throws IOException {
    String key = format.equals("pagerduty") ? ", routing-key: " + Vendor.ROUTING_KEY : "";
    return load("{url: 'VENDOR/%s%s', format: %s%s}".formatted(format, rest, format, key))
        .to()
        .get(0);
  }

  private static Alert alert(Alert.Kind kind, String title, String detail, String link) {
    return new Alert(kind, title, detail, link, "orders", "shop", "rejected", 422, 3, true);
  }

  private JsonNode sendMarkup(String format) throws Exception {
    sender.send(target(format, ""), alert(Alert.Kind.RAISED, "on a_b " + MARKUP, MARKUP, LINK));
    return vendor.accepted.get(0);
  }

  @ParameterizedTest
  @CsvSource({
    "https://prod-1.westus.logic.azure.com:443/workflows/a/triggers/manual/paths/invoke, TEAMS",
    "https://a.b.environment.api.powerplatform.com:443/powerautomate/automations/direct, TEAMS",
    "https://acme.webhook.office.com/webhookb2/a@b/IncomingWebhook/c/d, TEAMS",
    "https://chat.googleapis.com/v1/spaces/A/messages?key=k&token=t, GOOGLE_CHAT",
    "https://Discord.com/api/webhooks/1/t, DISCORD",
    "https://canary.discordapp.com/api/webhooks/1/t/slack, DISCORD",
    "https://events.pagerduty.com/v2/enqueue, PAGERDUTY",
    "https://events.eu.pagerduty.com/v2/enqueue, PAGERDUTY",
    "https://hooks.slack.com/services/T/B/x, JSON",
    "https://notdiscord.com/api/webhooks/1/t, JSON",
    "https://relay.example/discord.com?to=https://chat.googleapis.com, JSON",
    "jms:queue:discord.com, JSON"
  })
  void theHostChoosesTheFormat(String uri, Format format) {
    assertThat(Target.of(uri).format()).isEqualTo(format);
  }

  @ParameterizedTest
  @ValueSource(strings = {"teams", "google-chat", "discord", "pagerduty"})
  void aVendorRefusesThePlainBodyAndTakesItsOwnAtAnyLength(String format) throws Exception {
    Target target = target(format, "");
    Alert longest = alert(Alert.Kind.RAISED, "*😀".repeat(5_000), "語".repeat(1_500), LINK);
    assertThatThrownBy(() -> sender.send(Target.of(target.uri()), longest))
        .hasMessageStartingWith("it answered 400: Needs");

    sender.send(target, longest);
    sender.send(target, alert(Alert.Kind.REMINDER, "a", "", LINK + "x".repeat(2_000)));
    sender.send(target, alert(Alert.Kind.OVER, "Resolved: a", "No action is needed.", ""));

    assertThat(vendor.accepted).hasSize(3);
    assertThat(vendor.accepted.get(2).toString()).containsAnyOf("Resolved: a", "\"resolve\"");
  }

  @Test
  void teamsGetsTextRunsWhichReadNoMarkdown() throws Exception {
    JsonNode card = sendMarkup("teams").at("/attachments/0/content");

    assertThat(card.findValuesAsText("type")).contains("TextRun").doesNotContain("TextBlock");
    assertThat(card.at("/body/1/inlines/0/text").asText()).isEqualTo(MARKUP.replace("{{", "{ {"));
    assertThat(card.at("/actions/0/url").asText()).isEqualTo(LINK);
  }

  @Test
  void googleChatGetsNoMentionAndNoMarkupButTriagesOwn() throws Exception {
    assertThat(sendMarkup("google-chat").path("text").asText().lines())
        .containsExactly(
            "*on a_b @everyone ＜users/all> ＜@1> [a](https://x.example) ｀｀｀ ＊b＊ ＿c_"
                + " {{DATE(2020-01-01T00:00:00Z)}}*",
            "```",
            MARKUP.replace('<', '＜').replace('`', '\''),
            "```",
            LINK);
  }

  @Test
  void discordGetsEscapedTextWithMentionsOff() throws Exception {
    JsonNode body = sendMarkup("discord");

    assertThat(body.path("allowed_mentions")).hasToString("{\"parse\":[]}");
    assertThat(body.path("content").asText().lines())
        .containsExactly(
            "**on a\\_b \\@everyone \\<users/all> \\<\\@1> \\[a](https\\://x.example) \\`\\`\\`"
                + " \\*b\\* \\_c\\_ {{DATE(2020-01-01T00:00:00Z)}}**",
            "```",
            MARKUP.replace('`', '\''),
            "```",
            LINK);
  }

  @Test
  void discordsSlackAddressIsSentTheFormThatTurnsMentionsOff() throws Exception {
    sender.send(target("discord", "/t/slack?thread_id=7"), alert(Alert.Kind.RAISED, "a", "b", ""));

    assertThat(vendor.server.calls().get(0).target()).isEqualTo("/discord/t?thread_id=7&wait=true");
  }

  @Test
  void aRateLimitIsReadInEachVendorsWay() throws Exception {
    vendor.server.answer(call -> Answer.status(429).header("Retry-After", "30"));
    assertRateLimit("pagerduty", Duration.ofSeconds(30));

    vendor.server.answer(
        call ->
            Answer.status(429)
                .header("Retry-After", "1500")
                .header("x-ratelimit-reset-after", "1.5"));
    assertRateLimit("discord", Duration.ofMillis(1_500));

    vendor.server.answer(
        call -> Answer.status(200).body("Microsoft Teams endpoint returned HTTP error 429 with"));
    assertRateLimit("teams", null);
  }

  private void assertRateLimit(String format, Duration wait) {
    assertThatThrownBy(() -> sendMarkup(format))
        .hasMessage("it answered 429")
        .isInstanceOfSatisfying(
            AlertRefused.class, refused -> assertThat(refused.namedWait()).isEqualTo(wait));
  }

  @Test
  void aRefusalThatEchoesACredentialIsMasked() throws Exception {
    Files.writeString(folder.resolve("key"), Vendor.ROUTING_KEY + "\n");
    AlertsConfig config =
        load(
            "{url: 'VENDOR/pagerduty', routing-key-file: key}",
            "'VENDOR/api/webhooks/12/discords-own-token'",
            "'VENDOR/v1?key=googles-api-key&token=googles-token%3D'");
    String echo = Vendor.ROUTING_KEY + " discords-own-token googles-api-key googles-token=";
    vendor.server.answer(call -> Answer.status(403).body(echo));

    assertThatThrownBy(() -> sender.send(config.to().get(0), alert(Alert.Kind.OVER, "", "", "")))
        .hasMessage("it answered 403: *** *** *** ***");
  }

  @Test
  void anotherInstanceResolvesEachIncidentAtEachServiceWhenItsCauseIsOver() throws Exception {
    String entry = "{url: 'VENDOR/pagerduty', routing-key: %s, source: %s}";
    AlertsConfig config =
        load(
            entry.formatted(Vendor.ROUTING_KEY, "prod"),
            entry.formatted(Vendor.ROUTING_KEY, "staging"),
            entry.formatted("b".repeat(32), "prod"));
    AlertCondition rejected = new AlertCondition("orders", "shop", "rejected", 422, 1, "a", 0);
    AlertCondition grown = new AlertCondition("orders", "shop", "rejected", 422, 50, "b", 0);
    AlertCondition other = new AlertCondition("orders", "shop", "rejected", 404, 1, "c", 0);

    try (Ledger ledger = Ledger.open(Ledger.urlIn(folder), Clock.system())) {
      runAnInstance(ledger, config, rejected, other);
      assertThat(vendor.incidents).hasSize(6);
      assertThat(vendor.incidents)
          .as("a later version must resolve it")
          .anyMatch(it -> it.endsWith(" prod-8c1xfhm8mryafkt0m9032xda4gy7ee0w"));
      assertThat(new AlertRows(ledger).all().toString()).doesNotContain(Vendor.ROUTING_KEY);

      runAnInstance(ledger, config, grown);
      assertThat(vendor.incidents).hasSize(3);

      runAnInstance(ledger, config);
      assertThat(vendor.incidents).isEmpty();
    }
    assertThat(vendor.accepted).as("triggers, reminders and resolves").hasSize(6 + 3 + 6);
  }

  private void runAnInstance(Ledger ledger, AlertsConfig config, AlertCondition... conditions) {
    try (Alerts alerts = new Alerts(ledger, secrets, new SuppliedClock(() -> now))) {
      alerts.configure(config, sender);
      alerts.watch(() -> List.of(conditions));
      for (int look = 0; look < 2; look++) {
        now += 6_000;
        alerts.poll();
        alerts.awaitSends(Duration.ofSeconds(30));
        alerts.recordSends();
      }
    }
  }
}
