package dev.triage.simulation;

import dev.triage.config.Config;
import dev.triage.config.PartnerConfig;
import dev.triage.crash.Feed;
import dev.triage.crash.Step;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.random.RandomGenerator;

/** A history's triage.yaml. An edit changes only what the checkers do not depend on. */
record Settings(
    int attempts,
    int concurrency,
    int circuitAfter,
    boolean holds,
    boolean edited,
    boolean verifies) {
  static final int TIMEOUT_MILLIS = 2_000;
  static final int STALL_AFTER_MILLIS = 10_000;

  /** Parsing takes longer than a history does. */
  private static final Map<Settings, Config> PARSED = new ConcurrentHashMap<>();

  Settings(int attempts, int concurrency, int circuitAfter, boolean holds, boolean edited) {
    this(attempts, concurrency, circuitAfter, holds, edited, false);
  }

  static Settings draw(RandomGenerator random, boolean holds, boolean verifies) {
    return new Settings(
        2 + random.nextInt(3),
        List.of(1, 2, 8).get(random.nextInt(3)),
        random.nextBoolean() ? 3 : 10,
        holds,
        false,
        verifies);
  }

  Settings afterEdit() {
    return new Settings(attempts, concurrency, circuitAfter, holds, !edited, verifies);
  }

  /** G9 is judged by the gaps between calls, to which a verification adds its wait. */
  int stallAfterMillis() {
    return STALL_AFTER_MILLIS + (verifies ? 2 * TIMEOUT_MILLIS : 0);
  }

  static String url(Step step) {
    return "http://partner.invalid/" + step.partner();
  }

  static PartnerConfig partner(Config config, Step step) {
    String name = step.partner();
    return config.partners().stream().filter(it -> it.name().equals(name)).findAny().orElseThrow();
  }

  Config config() {
    return PARSED.computeIfAbsent(this, Settings::parse);
  }

  private Config parse() {
    try {
      Path folder = Files.createTempDirectory("simulation");
      Path file = Files.writeString(folder.resolve("triage.yaml"), yaml());
      Config config = Config.load(folder, Map.of());
      Files.delete(file);
      Files.delete(folder);
      return config;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String yaml() {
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
          """
              .formatted(
                  step.partner(),
                  url(step),
                  step != Step.CHARGE,
                  concurrency,
                  circuitAfter,
                  TIMEOUT_MILLIS));
      yaml.append(verifies && step == Step.CHARGE ? "    verify: direct:find-charge\n" : "");
      yaml.append(edited ? "    rate: 50/s\n" : "");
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
                  stallAfterMillis(),
                  attempts,
                  edited ? 400 : 1000));
      yaml.append(holds && feed == Feed.PRICES ? "    after-dead-letter: hold\n" : "");
    }
    return yaml.toString();
  }
}
