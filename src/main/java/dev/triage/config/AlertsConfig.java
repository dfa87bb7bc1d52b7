package dev.triage.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where alerts go.
 *
 * @param link the console's public address, without a closing slash
 */
public record AlertsConfig(List<Target> to, Duration remindAfter, @Nullable String link) {
  private static final String SOURCE = "triage";

  /** Group 1 is the credential in a webhook's query, or the token in one of Discord's paths. */
  private static final Pattern TOKEN =
      Pattern.compile("(?:[?&](?:key|token|sig|code)=|/webhooks/\\d+/)([^&?/]{12,})");

  /** The form of an alert's body, with the hosts that are known to need it. */
  public enum Format {
    JSON("hooks\\.slack\\.com"),
    TEAMS(".+\\.(logic\\.azure\\.(com|us)|api\\.powerplatform\\.(com|us)|webhook\\.office\\.com)"),
    GOOGLE_CHAT("chat\\.googleapis\\.com"),
    DISCORD("(.+\\.)?discord(app)?\\.com"),
    PAGERDUTY("events(\\.eu)?\\.pagerduty\\.com");

    private final String hosts;

    Format(String hosts) {
      this.hosts = hosts;
    }

    static Format of(String uri) {
      String host = Address.of(uri).host();
      return Arrays.stream(values()).filter(it -> host.matches(it.hosts)).findAny().orElse(JSON);
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /**
   * One entry of {@code alerts.to}.
   *
   * @param uri a Camel endpoint, which as a rule holds a secret
   * @param routingKey present exactly if the format is PagerDuty's
   * @param source this installation's name at PagerDuty
   * @param number its place, from 1, among the entries with its scheme and host; 0 if it is alone
   */
  public record Target(
      String uri,
      Format format,
      @Nullable Secret routingKey,
      String source,
      Place place,
      int number) {
    /** The entry that is only this endpoint. */
    public static Target of(String uri) {
      return new Target(uri, Format.of(uri), null, SOURCE, new Place(Path.of("triage.yaml"), 0), 0);
    }

    /** The scheme and host. A webhook's path or query is its credential. */
    private String origin() {
      return uri.replaceFirst("(?s)^([^:]*:/*)(?:[^/?]*@)?([^/?]*).*", "$1$2");
    }

    @Override
    public String toString() {
      return number == 0 ? origin() : origin() + " #" + number;
    }
  }

  static AlertsConfig read(Setting setting) {
    Section alerts = setting.section("to", "remind-after", "link");
    return new AlertsConfig(
        numbered(alerts.part("to").items(AlertsConfig::target)),
        alerts.read("remind-after", Setting::duration).orElse(Duration.ofHours(1)),
        alerts.read("link", AlertsConfig::address).orElse(null));
  }

  /** All of a service's webhooks have one host, and a failure must say which of them it is. */
  private static List<Target> numbered(List<Target> targets) {
    List<Target> numbered = new ArrayList<>();
    for (Target it : targets) {
      int number = sameOrigin(targets, it) == 1 ? 0 : sameOrigin(numbered, it) + 1;
      numbered.add(
          new Target(it.uri(), it.format(), it.routingKey(), it.source(), it.place(), number));
    }
    return List.copyOf(numbered);
  }

  private static int sameOrigin(List<Target> targets, Target target) {
    return (int) targets.stream().filter(it -> it.origin().equals(target.origin())).count();
  }

  /** An entry whose address comes out empty is left out, so "{{env:WEBHOOK:}}" is optional. */
  private static @Nullable Target target(Setting entry) {
    Section keys =
        (entry.isMap() ? entry : Setting.ABSENT)
            .section("url", "format", "routing-key", "routing-key-file", "source");
    Setting url = entry.isMap() ? keys.require("url", "Add the webhook's address.") : entry;
    if (url.exactText().isBlank()) {
      return null;
    }
    String uri = endpoint(url);
    Secret key = keys.secret("routing-key").orElse(null);
    Format format =
        keys.read("format", it -> it.oneOf(Format.values()))
            .orElse(key == null ? Format.of(uri) : Format.PAGERDUTY);
    String fix = "Write a name of up to 100 letters, digits, dots and dashes.";
    String source = keys.read("source", it -> it.matching("[\\w.-]{1,100}", fix)).orElse(SOURCE);
    keys.stopIfWrong();
    if (format == Format.PAGERDUTY && key == null) {
      throw entry.error(
          "goes to PagerDuty, which needs the integration's key. Write the entry as"
              + " { url: ADDRESS, routing-key: KEY }.");
    } else if (format != Format.PAGERDUTY && (key != null || keys.has("source"))) {
      throw entry.error("is not for PagerDuty, so it takes no `routing-key` and no `source`.");
    } else if (format != Format.JSON && Address.of(uri).scheme().matches("smtps?")) {
      throw entry.error("is a mail, which is always plain text. Give only its address.");
    }
    return new Target(uri, format, key, source, entry.place(), 0);
  }

  private static String endpoint(Setting setting) {
    if (!setting.text().matches("[A-Za-z][A-Za-z0-9+-]*:.+")) {
      throw setting.error(
          "is not a Camel endpoint. Write one such as https://hooks.example/x or"
              + " smtp://mail.example?to=ops@example.com.");
    }
    String uri = setting.text();
    if (!Address.of(uri).isHttp()) {
      return uri;
    } else if (uri.matches("(?is)(?!.*=https?:).*[,;\\s]https?://.*")) {
      // The first webhook would get the second one's address, and the second no alert.
      throw setting.error("has several addresses. Give each an entry of its own in the list.");
    }
    // Camel reads &amp; as &, and the query that is sent as written must agree with it.
    return uri.replace("&amp;", "&");
  }

  private static String address(Setting setting) {
    String fix = "Write the console's address, such as https://triage.example.";
    return setting.matching("(?i)https?://[^\\s?#@]+", fix).replaceFirst("/$", "");
  }

  /** A routing key in a file is added whenever it is read. */
  public void addSecretsTo(Secrets secrets) {
    for (Target target : to) {
      secrets.learnUri(target.uri());
      if (target.routingKey() instanceof Secret.Inline key) {
        secrets.add(key.value());
      }
      Address webhook = Address.of(target.uri());
      if (!webhook.isHttp()) {
        continue;
      }
      // Whoever knows a webhook's path can post to it. A short one, such as /alerts, is no secret.
      if (webhook.path().length() > 12) {
        secrets.add(webhook.path().substring(1));
      }
      for (Matcher token = TOKEN.matcher(target.uri()); token.find(); ) {
        secrets.add(token.group(1));
        // Any + or stray % stands for itself.
        String escaped = token.group(1).replaceAll("%(?!\\p{XDigit}{2})", "%25");
        secrets.add(URLDecoder.decode(escaped.replace("+", "%2B"), UTF_8));
      }
    }
  }
}
