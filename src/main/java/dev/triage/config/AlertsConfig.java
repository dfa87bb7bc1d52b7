package dev.triage.config;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where alerts go.
 *
 * @param to Camel endpoints, which as a rule hold secrets
 * @param places where each of them is written
 * @param link the console's public address, without a closing slash
 */
public record AlertsConfig(
    List<String> to, Duration remindAfter, @Nullable String link, Map<String, Place> places) {
  public AlertsConfig(List<String> to, Duration remindAfter, @Nullable String link) {
    this(to, remindAfter, link, Map.of());
  }

  static AlertsConfig read(Setting setting) {
    Section alerts = setting.section("to", "remind-after", "link");
    Map<String, Place> places = new HashMap<>();
    return new AlertsConfig(
        endpoints(alerts.part("to"), places),
        alerts.read("remind-after", Setting::duration).orElse(Duration.ofHours(1)),
        alerts.read("link", AlertsConfig::address).orElse(null),
        places);
  }

  /** An entry that comes out empty is left out, so that "{{env:WEBHOOK:}}" is optional. */
  private static List<String> endpoints(Setting to, Map<String, Place> places) {
    return to.items(
        it -> {
          if (it.exactText().isBlank()) {
            return null;
          }
          places.putIfAbsent(endpoint(it), it.place());
          return endpoint(it);
        });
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
