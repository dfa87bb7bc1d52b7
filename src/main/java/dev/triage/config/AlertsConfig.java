package dev.triage.config;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where alerts go.
 *
 * @param to Camel endpoints, which as a rule hold secrets
 * @param link the console's public address, without a closing slash
 */
public record AlertsConfig(List<String> to, Duration remindAfter, @Nullable String link) {
  static AlertsConfig read(Setting setting) {
    Section alerts = setting.section("to", "remind-after", "link");
    return new AlertsConfig(
        endpoints(alerts.part("to")),
        alerts.read("remind-after", Setting::duration).orElse(Duration.ofHours(1)),
        alerts.read("link", AlertsConfig::address).orElse(null));
  }

  /** An entry that comes out empty is left out, so that "{{env:WEBHOOK:}}" is optional. */
  private static List<String> endpoints(Setting to) {
    return to.items(it -> it.exactText().isBlank() ? null : endpoint(it));
  }

  private static String endpoint(Setting setting) {
    if (!setting.text().matches("[A-Za-z][A-Za-z0-9+-]*:.+")) {
      throw setting.error(
          "is not a Camel endpoint. Write one such as https://hooks.example/x or"
              + " smtp://mail.example?to=ops@example.com.");
    }
    return setting.text();
  }

  private static String address(Setting setting) {
    String fix = "Write the console's address, such as https://triage.example.";
    return setting.matching("(?i)https?://[^\\s?#@]+", fix).replaceFirst("/$", "");
  }

  public void addSecretsTo(Secrets secrets) {
    for (String endpoint : to) {
      secrets.learnUri(endpoint);
      // Whoever knows a webhook's path can post to it. A short one, such as /alerts, is no secret.
      Address webhook = Address.of(endpoint);
      if (webhook.isHttp() && webhook.path().length() > 12) {
        secrets.add(webhook.path().substring(1));
      }
    }
  }

  @Override
  public String toString() {
    return "alerts to " + to.size() + " endpoints";
  }
}
