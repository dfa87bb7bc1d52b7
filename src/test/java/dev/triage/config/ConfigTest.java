package dev.triage.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.policy.Jitter;
import dev.triage.policy.Retry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
  @TempDir Path routes;

  private Config load(String yaml) throws IOException {
    Files.writeString(routes.resolve("triage.yaml"), yaml);
    return Config.load(routes, Map.of("SHOP_HOST", "shop.example", "TOKEN", "s3cr3t$1\\x"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "# nothing\n", "---\n", "partners:\nfeeds:\nalerts:\n"})
  void aFileThatSaysNothingGivesTheDefaults(String yaml) throws IOException {
    Config config = load(yaml);
    assertThat(config.retryFor(config.feed("any"), null)).isEqualTo(Retry.DEFAULT);
    assertThat(config.feed("any").orderDeclared()).isFalse();
    assertThat(config.alerts()).isEqualTo(new AlertsConfig(List.of(), Duration.ofHours(1), null));
  }

  @Test
  void aFileSavedOnWindowsInOtherLetterCaseReadsTheSame() throws IOException {
    Files.writeString(
        routes.resolve("Triage.YML"),
        """
        \uFEFFFeeds:

          orders:\s
            Order: STRICT
            reply: Yes
            deadLetterQueue: Dead\s
            retry: {First_Wait: 2 Min}

        """
            .replace("\n", "\r\n"));
    FeedConfig feed = Config.load(routes, Map.of()).feed("orders");
    assertThat(feed.order()).isEqualTo(Order.STRICT);
    assertThat(feed.reply()).isTrue();
    assertThat(feed.deadLetterQueue()).isEqualTo("Dead");
    assertThat(feed.retry().firstWait()).isEqualTo(Duration.ofMinutes(2));
    assertThat(feed.placeOf("dead-letter-queue").line()).isEqualTo(6);
  }

  @ParameterizedTest
  @CsvSource({
    "500ms, 500",
    "2 min, 120000",
    "PT5M, 300000",
    "1.5s, 1500",
    "1h 30m, 5400000",
    "2 Days, 172800000"
  })
  void aDurationIsReadAsPeopleWriteIt(String text, long millis) throws IOException {
    assertThat(load("alerts: {remind-after: " + text + "}").alerts().remindAfter())
        .isEqualTo(Duration.ofMillis(millis));
  }

  @ParameterizedTest
  @CsvSource({"100/s, 100", "600 per minute, 10", "50/10s, 5", "0.5 / sec, 0.5"})
  void aRateIsReadAsPeopleWriteIt(String text, double perSecond) throws IOException {
    Config config = load("partners: {p: {url: http://p, rate: " + text + "}}");
    assertThat(config.partners().get(0).ratePerSecond()).isEqualTo(perSecond);
  }

  @ParameterizedTest
  @CsvSource({
    "'url: http://p:81/api/', http://p:81/api/",
    "'url: http://p/api', http://p/api",
    "'url: https://p/api/, probe: \"/health?deep=1\"', https://p/health?deep=1",
    "'url: http://other', http://p/"
  })
  void aProbeGoesToTheUrlAsWrittenOrToAPathOnItsHost(String keys, String url) throws IOException {
    assertThat(
            load("partners: {x: {" + keys + "}}")
                .partnerFor(url.replaceAll("/health.*", "/api"))
                .probeUrl())
        .isEqualTo(url);
  }

  @ParameterizedTest
  @CsvSource({
    "http://p, health, such as /health",
    "http://p, //other/x, such as /health",
    "http://p, http://other/x, such as /health",
    "sql:x, /health, HTTP partners only"
  })
  void aProbeThatIsNoPathOfAnHttpPartnerIsRefused(String url, String probe, String advice) {
    assertThatThrownBy(() -> load("partners: {x: {url: '%s', probe: '%s'}}".formatted(url, probe)))
        .hasMessageContaining(advice);
  }

  @Test
  void aFeedsRetryKeysWinOverItsPartnersOneByOne() throws IOException {
    Config config =
        load(
            """
            partners:
              orders: {url: http://p, retry: {attempts: 3, jitter: none}}
            feeds:
              orders: {retry: {attempts: 5}}
            """);
    assertThat(config.retryFor(config.feed("orders"), config.partnerFor("http://p/x")))
        .extracting(Retry::attempts, Retry::jitter, Retry::maxWait)
        .containsExactly(5, Jitter.NONE, Retry.DEFAULT.maxWait());
  }

  @Test
  void anchorsAndMergeKeysShareSettings() throws IOException {
    Config config =
        load(
            """
            partners:
              a: &shared {url: http://a, concurrency: 3}
              b: {<<: *shared, url: http://b}
            """);
    assertThat(config.partnerFor("http://b").concurrency()).isEqualTo(3);
  }

  @Test
  void placeholdersAreFilledAndNoToStringShowsASecret() throws IOException {
    Config config =
        load(
            """
            partners:
              shop:
                url: "https://me:s3cr3t@{{env:shop-host}}/{{env:UNSET:v1}}"
                concurrency: "{{env:UNSET:4}}"
                auth: {bearer: "{{env:TOKEN}}"}
            alerts:
              to: ["{{env:UNSET:}}", "{{env:UNSET:http://hook:81/s3cr3t}}"]
            """);
    PartnerConfig shop = config.partners().get(0);
    assertThat(shop.url()).isEqualTo("https://shop.example/v1");
    assertThat(shop.concurrency()).isEqualTo(4);
    assertThat(shop.auth().secret().read()).isEqualTo("s3cr3t$1\\x");
    assertThat(config.alerts().to())
        .extracting(AlertsConfig.Target::uri)
        .containsExactly("http://hook:81/s3cr3t");
    assertThat(shop + " " + shop.auth() + config.alerts()).doesNotContain("s3cr3t");
  }

  @ParameterizedTest
  @CsvSource({
    "https://a.example,                    host",
    "HTTPS://A.Example:443/x?y=1,          host",
    "https://me:pw@a.example/x,            host",
    "https://a.example/api,                api",
    "https://a.example/api/orders?x=1,     api",
    "https://a.example/apix,               host",
    "https://a.example/API,                host",
    "https://a.example/api/../admin,       host",
    "https://a.example.evil/api,           a.example.evil",
    "https://a.example@evil.example/api,   evil.example",
    "https://evil.example#@a.example/api,  evil.example",
    "https://a.example:8443/api,           a.example:8443",
    "http://a.example:80/api,              a.example",
    "jms:queue:out,                        out",
    "jms://queue:out?timeToLive=5,         out",
    "activemq:out,                         out",
    "jms:queue:out.eu,                     jms",
    "jms:topic:out,                        jms",
    "file://out/today?fileName=x,          files",
    "file:outer,                           file",
    "sql:insert into orders(id) values (1), sql",
    "sql:delete from orders,               sql (unlisted)",
    "smtp://me:pw@mail.example:25?to=x,    mail"
  })
  void anEndpointBelongsToThePartnerWithItsLongestWholePrefix(String uri, String name)
      throws IOException {
    Config config =
        load(
            """
            partners:
              api: {url: https://a.example/api/}
              host: {url: https://a.example}
              out: {url: "jms:queue:out"}
              files: {url: "file:out"}
              sql: {url: "sql:insert into orders"}
              mail: {url: "smtp://mail.example"}
            """);
    assertThat(config.partnerFor(uri).name()).isEqualTo(name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          concurency: 4                | partners.shop.concurency is not a setting. Did you mean `concurrency`?
          concurrency: 0               | partners.shop.concurrency is `0`. Write a whole number from 1 to 1000
          concurrency: 99999999999     | Write a whole number
          concurrency:                 | concurrency is empty
          timeout: 30                  | is `30`. Write a duration with its unit
          timeout: -5s                 | Write a duration
          timeout: 0s                  | from 1ms
          rate: 100                    | such as 100/s
          idempotent: maybe            | Write true or false
          URL: http://other            | is already set on line 3
          url: http://other            | is already set on line 3
          like: strpe                  | Did you mean `stripe`?
          fallback: cached             | direct:
          forward-headers: A, B        | several as [A, B]
          retry: 5                     | takes `key: value` lines
          retry: {multiplier: 0.5}     | from 1 to 1000
          retry: {attempts:3}          | needs a space after the colon
          rules: [{status: 400, then: transient}]          | rules[1] has no `why`
          rules: [{body: '(', then: transient, why: x}]    | is `(`. That is not a regular expression
          rules: [{body: '(?=a)', then: transient, why: x}] | Look-around
          rules: [{body: '((a{999}){999}){999}', then: transient, why: x}] | too large
          rules: [{status: 40, then: transient, why: x}]   | Write a status such as
          rules: [{status: 400, then: retry, why: x}]      | one of: transient, permanent
          rules: [{method: POST, then: permanent, why: x}] | successes and failures alike
          auth: {bearer: '{{env:UNSET}}'}                  | needs the environment variable UNSET
          auth: {bearer: '{{TOKEN}}'}                      | Write it as {{env:NAME}}
          auth: {bearer: {{env:TOKEN}}}                    | needs quotes
          auth: {bearer: s3cr3t, bearer-file: x}           | exactly one of
          auth: {bearer:s3cr3t}                            | needs a space after the colon
          auth: {bearer: s3cr3t]                           | not valid YAML
          auth: {bearer: *s3cr3t}                          | single quotes
          auth: {basic: {user: me}}                        | needs `password` or `password-file`
          tls: {key: k.pem}                                | has no `certificate`
          """)
  void aMistakeIsNamedWithItsLineAndFix(String line, String message) {
    assertThatThrownBy(() -> load("partners:\n  shop:\n    url: http://shop\n    " + line + "\n"))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith(routes.resolve("triage.yaml") + ":4: ")
        .hasMessageContaining(message)
        .hasMessageNotContaining("s3cr3t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          partners: {p: {idempotent: true}}                     | has no `url`
          partners: {p: {url: shop.example/api}}                | Write a URL such as
          partners: {p: {url: 'localhost:8080/api'}}            | Write a URL such as
          partners: {p: {url: 'htps://shop.example'}}           | Write a URL such as
          partners: {p: {url: 'https://shop.example/*'}}        | a prefix, not a pattern
          partners: {p: {url: 'sql:', auth: {bearer: x}}}       | HTTP partners only
          partners: {p: {url: http://a}, q: {url: HTTP://a:80/}} | same url as p
          partners: [shop]                                      | no dash before
          feeds: {f: {order: version}}                          | has no `version`
          feeds: {f: {key: $.order.id}}                         | the same for every message
          feeds: {f: {dead-letter-queue: 'a,b'}}                | one queue
          alerts: {to: "https://events.pagerduty.com/v2/enqueue"} | which needs the integration
          alerts: {to: {format: teams}}                         | has no `url`
          alerts: {to: {url: "http://x", format: team}}         | Did you mean `teams`
          alerts: {to: {url: "http://x", source: a}}            | is not for PagerDuty
          alerts: {to: {url: "smtp://x", format: teams}}        | always plain text
          alerts: {to: ops@example.com}                         | not a Camel endpoint
          partner: {}                                           | Did you mean `partners`?
          """)
  void aSettingThatCouldNeverWorkIsRefused(String yaml, String message) {
    assertThatThrownBy(() -> load(yaml))
        .hasMessageContaining("triage.yaml:1: ")
        .hasMessageContaining(message);
  }

  @Test
  void tabsASecondDocumentAndUtf16AreNamed() throws IOException {
    assertThatThrownBy(() -> load("feeds:\n\torders: {}\n")).hasMessageContainingAll(":2:", "tab");
    assertThatThrownBy(() -> load("feeds:\n---\nalerts:\n"))
        .hasMessageContaining("second document");
    Files.writeString(routes.resolve("triage.yaml"), "feeds:", UTF_16);
    assertThatThrownBy(() -> Config.load(routes, Map.of()))
        .hasMessageContaining("Save it as UTF-8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"feeds:\n\u00a0 orders: {}", "feeds:\n  orders:\u00a0{}"})
  void aNoBreakSpacePastedFromAWebPageIsNamed(String yaml) {
    assertThatThrownBy(() -> load(yaml)).hasMessageContainingAll(":2:", "no-break space");
  }

  @Test
  void twoSettingsFilesAreOneTooMany() throws IOException {
    Files.writeString(routes.resolve("triage.yml"), "");
    assertThatThrownBy(() -> load("")).hasMessageContaining("triage.yml is here too");
  }

  @Test
  void anAnchorThatContainsItselfIsAnErrorAndNoEndlessLoop() {
    assertThatThrownBy(() -> load("partners: &all {p: *all}")).isInstanceOf(ConfigException.class);
  }
}
