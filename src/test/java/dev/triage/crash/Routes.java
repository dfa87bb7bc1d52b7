package dev.triage.crash;

import dev.triage.crash.History.Terms;
import java.nio.file.Path;

/** The files that a crash run gives Triage. */
record Routes(Scenario scenario, Terms terms, Partners partners, Path tokens, String alertUrl) {
  String queueOf(Feed feed) {
    return (scenario.fromTopic(feed) ? "triage.topic." : "") + feed.queue();
  }

  /** Editions differ in their number of steps, which must not change any call's key or attempts. */
  String camel(int instance, int edition) {
    StringBuilder yaml = new StringBuilder();
    for (Feed feed : Feed.values()) {
      yaml.append(
          """
          - route:
              id: %s
              from:
                uri: jms:%s:%1$s
                steps:
          """
              .formatted(feed.queue(), scenario.fromTopic(feed) ? "topic" : "queue"));
      for (int i = 0; i < edition % 3; i++) {
        yaml.append(header("X-Extra-" + i, i));
      }
      for (Step step : feed.steps()) {
        yaml.append(header("X-Instance", instance)).append(header("X-Edition", edition));
        String method = step == Step.PRICE ? "PUT" : "POST";
        yaml.append("        - to: %s?httpMethod=%s\n".formatted(partners.url(step), method));
      }
    }
    if (partners.verifies) {
      yaml.append(
          """
          - from:
              uri: direct:find-charge
              steps:
                - to: %s?httpMethod=GET
                - setHeader: { name: triageActed, simple: "${header.Charged}" }
          """
              .formatted(partners.url(Step.CHARGE)));
    }
    return yaml.toString();
  }

  private static String header(String name, int value) {
    return "        - setHeader: { name: %s, constant: \"%d\" }\n".formatted(name, value);
  }

  String policy(int edition) {
    StringBuilder yaml = new StringBuilder("partners:\n");
    for (Step step : Step.values()) {
      yaml.append(
          """
            %s:
              url: %s
              idempotent: %b
              concurrency: %d
              circuit-after: %d
              timeout: %dms
              auth: { bearer-file: "%s" }
          """
              .formatted(
                  step.partner(),
                  partners.url(step),
                  step != Step.CHARGE,
                  terms.concurrency(),
                  terms.circuitAfter(),
                  Partners.TIMEOUT.toMillis(),
                  tokenFile(step)));
      yaml.append(
          partners.verifies && step == Step.CHARGE ? "    verify: direct:find-charge\n" : "");
    }
    yaml.append("feeds:\n");
    for (Feed feed : Feed.values()) {
      yaml.append(
          """
            %s:
              order: %s
              stall-after: %dms
              retry: { attempts: %d, first-wait: 150ms, max-wait: %dms }
          """
              .formatted(
                  feed.queue(),
                  feed == Feed.PRICES ? "key" : "none",
                  terms.stallAfter(),
                  terms.attempts(),
                  1000 + edition));
      if (feed == Feed.PRICES && scenario.has(Feature.HOLDS)) {
        yaml.append("    after-dead-letter: hold\n");
      }
    }
    return yaml
        + "alerts: { to: [\"%s\"], remind-after: %dms }\n".formatted(alertUrl, terms.remindAfter());
  }

  Path tokenFile(Step step) {
    return tokens.resolve(step.partner() + ".token");
  }
}
