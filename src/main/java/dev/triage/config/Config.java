package dev.triage.config;

import dev.triage.policy.Retry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that triage.yaml says. Immutable. */
public final class Config {
  private final Map<Address, PartnerConfig> partners = new LinkedHashMap<>();
  private final Set<String> partnerNames = new HashSet<>();
  private final Map<String, FeedConfig> feeds = new LinkedHashMap<>();
  private final AlertsConfig alerts;

  private Config(Setting root) {
    Section file = root.section("partners", "feeds", "alerts");
    forEachEntry(file.part("partners"), this::addPartner);
    forEachEntry(file.part("feeds"), (name, feed) -> feeds.put(name, FeedConfig.read(name, feed)));
    alerts =
        file.read("alerts", AlertsConfig::read).orElseGet(() -> AlertsConfig.read(Setting.ABSENT));
  }

  private static void forEachEntry(Setting map, BiConsumer<String, Setting> reader) {
    Mistakes mistakes = map.mistakes();
    mistakes
        .read(map::entries)
        .orElse(Map.of())
        .forEach((name, entry) -> mistakes.check(() -> reader.accept(name, entry)));
  }

  /**
   * Reads the folder's triage.yaml, or gives the defaults if it has none. Secret files are not
   * opened.
   *
   * @throws ConfigException with every mistake
   */
  public static Config load(Path routesDir, Map<String, String> env) {
    Mistakes mistakes = new Mistakes();
    Config config = load(routesDir, env, mistakes);
    mistakes.throwIfAny();
    return config;
  }

  /** Gives what could be read. A setting that has a mistake is left at its default. */
  public static Config load(Path routesDir, Map<String, String> env, Mistakes mistakes) {
    return mistakes
        .read(() -> new Config(parse(routesDir, env, mistakes)))
        .orElseGet(() -> new Config(Setting.ABSENT));
  }

  private static Setting parse(Path routesDir, Map<String, String> env, Mistakes mistakes) {
    requireFolder(routesDir);
    List<Path> files;
    try (Stream<Path> all = Files.list(routesDir)) {
      files = all.filter(Config::isConfigFile).sorted().toList();
    } catch (IOException e) {
      throw new ConfigException(routesDir, 0, "this folder cannot be read: " + e);
    }
    if (files.isEmpty()) {
      return Setting.ABSENT;
    }
    Path file = files.get(0);
    if (files.size() > 1) {
      throw new ConfigException(
          file, 0, files.get(1).getFileName() + " is here too. Join the two, and keep one.");
    }
    return new Document(file, env, mistakes).parse(SmallFile.text(file, new Place(file, 0)));
  }

  public static void requireFolder(Path routesDir) {
    if (!Files.isDirectory(routesDir)) {
      throw new ConfigException(
          routesDir,
          0,
          "no such folder. Name the routes with --routes DIR, or start some with `triage init DIR`.");
    }
  }

  public static boolean isConfigFile(Path file) {
    return String.valueOf(file.getFileName()).matches("(?i)triage\\.ya?ml");
  }

  private void addPartner(String name, Setting setting) {
    PartnerConfig partner = PartnerConfig.read(name, setting);
    PartnerConfig twin = partners.put(Address.of(partner.url()), partner);
    if (twin != null) {
      throw setting.error(
          "has the same url as " + twin.name() + ". Join the two, or give each its own path.");
    }
    partnerNames.add(name);
  }

  /** The listed partners, in the file's order. */
  public List<PartnerConfig> partners() {
    return List.copyOf(partners.values());
  }

  /**
   * The partner whose url matches this endpoint most closely, or else one with default settings.
   */
  public PartnerConfig partnerFor(String endpointUri) {
    Address endpoint = Address.of(endpointUri);
    PartnerConfig best = null;
    Address closest = null;
    for (Map.Entry<Address, PartnerConfig> listed : partners.entrySet()) {
      Address prefix = listed.getKey();
      if (prefix.covers(endpoint) && (closest == null || prefix.isCloserThan(closest))) {
        best = listed.getValue();
        closest = prefix;
      }
    }
    if (best != null) {
      return best;
    }
    String server = endpoint.fileServer();
    String name =
        endpoint.isHttp()
            ? endpoint.host()
            : endpoint.scheme() + (server.isEmpty() ? "" : ":" + server);
    // Gates and credentials go by name, so an unlisted partner must never get a listed partner's.
    return PartnerConfig.unlisted(
        partnerNames.contains(name) ? name + " (unlisted)" : name,
        new Address(endpoint.scheme(), endpoint.host(), server));
  }

  /** Whether untrusted data may choose this HTTP URL even if its host is not public. */
  public boolean allowsPrivate(String url) {
    Address chosen = Address.of(url);
    return partnerFor(url).allowPrivate()
        || partners.keySet().stream().anyMatch(it -> it.namesHostOf(chosen));
  }

  /** The feed's settings, which are the defaults if it is not listed. */
  public FeedConfig feed(String name) {
    return feeds.containsKey(name) ? feeds.get(name) : FeedConfig.read(name, Setting.ABSENT);
  }

  /** The listed feeds, in the file's order. */
  public Map<String, FeedConfig> feeds() {
    return Collections.unmodifiableMap(feeds);
  }

  public AlertsConfig alerts() {
    return alerts;
  }

  /** Key by key: the feed's value, else the partner's, else the default. */
  public Retry retryFor(FeedConfig feed, @Nullable PartnerConfig partner) {
    return feed.retry().over(partner == null ? Retry.DEFAULT : retryFor(partner));
  }

  /** For a feed that sets no key of its own. */
  public Retry retryFor(PartnerConfig partner) {
    return partner.retry().over(Retry.DEFAULT);
  }
}
