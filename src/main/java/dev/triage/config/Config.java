package dev.triage.config;

import dev.triage.policy.Failure;
import dev.triage.policy.Retry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that triage.yaml says, and beneath that, what was adopted from the routes. Immutable. */
public final class Config {
  /**
   * What the delivery history keeps.
   *
   * @param bodies whether it keeps the start of each message, and of each error response
   */
  public record History(boolean enabled, Duration keep, long maxBytes, boolean bodies) {
    private static History read(Setting setting) {
      Section history = setting.section("enabled", "keep", "max-size", "bodies");
      return new History(
          history.read("enabled", Setting::flag).orElse(true),
          history.read("keep", Setting::duration).orElse(Duration.ofDays(7)),
          history.read("max-size", History::bytes).orElse(1L << 30),
          history.read("bodies", Setting::flag).orElse(false));
    }

    private static long bytes(Setting setting) {
      String size =
          setting.matching(
              "(?i)[1-9]\\d{0,5} ?[MG]i?B",
              "Write whole megabytes or gigabytes, such as 500MB or 2GB.");
      return Long.parseLong(size.replaceAll("\\D", "")) << (size.matches("(?i).*G.*") ? 30 : 20);
    }
  }

  private final Map<Address, PartnerConfig> partners = new LinkedHashMap<>();
  private final Set<String> partnerNames = new HashSet<>();
  private final Map<String, FeedConfig> feeds = new LinkedHashMap<>();
  private final AlertsConfig alerts;
  private final History history;

  /** The partners that only the routes describe. One may have several addresses. */
  private final Map<Address, PartnerConfig> adoptedPartners = new LinkedHashMap<>();

  private final Map<String, FeedConfig> adoptedFeeds = new HashMap<>();
  private final Setting root;

  private Config(Setting root) {
    this(root, Map.of(), List.of());
  }

  private Config(
      Setting root,
      Map<String, FeedConfig.Adopted> ofFeeds,
      List<PartnerConfig.Adopted> ofPartners) {
    this.root = root;
    Section file = root.section("partners", "feeds", "alerts", "history");
    forEachEntry(file.part("partners"), (name, partner) -> addPartner(name, partner, ofPartners));
    forEachEntry(
        file.part("feeds"),
        (name, feed) ->
            feeds.put(
                name,
                FeedConfig.read(
                    name, feed, ofFeeds.getOrDefault(name, FeedConfig.Adopted.NOTHING))));
    ofFeeds.forEach(
        (name, it) -> adoptedFeeds.put(name, FeedConfig.read(name, Setting.ABSENT, it)));
    for (PartnerConfig.Adopted it : ofPartners) {
      if (!partnerNames.contains(it.name())) {
        PartnerConfig partner = PartnerConfig.unlisted(it.name(), Address.of(it.url()), it);
        it.prefixes().forEach(prefix -> adoptedPartners.put(Address.of(prefix), partner));
      }
    }
    ofPartners.forEach(it -> partnerNames.add(it.name()));
    alerts =
        file.read("alerts", AlertsConfig::read).orElseGet(() -> AlertsConfig.read(Setting.ABSENT));
    history = file.read("history", History::read).orElseGet(() -> History.read(Setting.ABSENT));
  }

  /** With what the routes say wherever triage.yaml is silent. This one, if they say nothing. */
  public Config adopting(
      Map<String, FeedConfig.Adopted> ofFeeds, List<PartnerConfig.Adopted> ofPartners) {
    return ofFeeds.isEmpty() && ofPartners.isEmpty() ? this : new Config(root, ofFeeds, ofPartners);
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

  private void addPartner(String name, Setting setting, List<PartnerConfig.Adopted> adopted) {
    PartnerConfig partner =
        PartnerConfig.read(
            name,
            setting,
            adopted.stream()
                .filter(it -> it.name().equals(name))
                .findFirst()
                .orElse(PartnerConfig.Adopted.NOTHING));
    PartnerConfig twin = partners.put(Address.of(partner.url()), partner);
    if (twin != null) {
      throw setting.error(
          "has the same url as " + twin.name() + ". Join the two, or give each its own path.");
    }
    partnerNames.add(name);
  }

  /** The listed partners, in the file's order, and then those that the routes describe. */
  public List<PartnerConfig> partners() {
    return Stream.concat(partners.values().stream(), adoptedPartners.values().stream())
        .distinct()
        .toList();
  }

  /**
   * The partner whose url matches this endpoint most closely, or else one with default settings.
   */
  public PartnerConfig partnerFor(String endpointUri) {
    Address endpoint = Address.of(endpointUri);
    PartnerConfig best = closest(partners, endpoint);
    best = best == null ? closest(adoptedPartners, endpoint) : best;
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
        new Address(endpoint.scheme(), endpoint.host(), server),
        PartnerConfig.Adopted.NOTHING);
  }

  /**
   * For an endpoint with expressions in it, given what comes before them and a sample of it all.
   */
  public PartnerConfig partnerFor(String fixedStart, String sample) {
    PartnerConfig byStart = partnerFor(fixedStart);
    PartnerConfig bySample = partnerFor(sample);
    boolean named = byStart.place() != null && !byStart.pattern();
    return !named && bySample.pattern() ? bySample : byStart;
  }

  private static @Nullable PartnerConfig closest(
      Map<Address, PartnerConfig> partners, Address endpoint) {
    PartnerConfig best = null;
    Address closest = null;
    for (Map.Entry<Address, PartnerConfig> listed : partners.entrySet()) {
      Address prefix = listed.getKey();
      if (prefix.covers(endpoint) && (closest == null || prefix.isCloserThan(closest))) {
        best = listed.getValue();
        closest = prefix;
      }
    }
    return best;
  }

  /** Whether untrusted data may choose this HTTP URL even if its host is not public. */
  public boolean allowsPrivate(String url) {
    Address chosen = Address.of(url);
    return partnerFor(url).allowPrivate()
        || partners.keySet().stream().anyMatch(it -> it.namesHostOf(chosen));
  }

  /** The feed's settings, which are the defaults if it is not listed. */
  public FeedConfig feed(String name) {
    FeedConfig known = feeds.containsKey(name) ? feeds.get(name) : adoptedFeeds.get(name);
    return known != null
        ? known
        : FeedConfig.read(name, Setting.ABSENT, FeedConfig.Adopted.NOTHING);
  }

  /** The listed feeds, in the file's order. */
  public Map<String, FeedConfig> feeds() {
    return Collections.unmodifiableMap(feeds);
  }

  public AlertsConfig alerts() {
    return alerts;
  }

  public History history() {
    return history;
  }

  /** After an error reply. */
  public Retry retryFor(FeedConfig feed, @Nullable PartnerConfig partner) {
    return retryFor(feed, partner, null);
  }

  /** Key by key: the feed's value, else the partner's, else the route's, else the default. */
  public Retry retryFor(
      FeedConfig feed, @Nullable PartnerConfig partner, @Nullable Failure failure) {
    Retry ofRoute = feed.adopted().retryAfter(failure).over(Retry.DEFAULT);
    return feed.retry().over(partner == null ? ofRoute : partner.retry().over(ofRoute));
  }

  /** For a feed that sets no key of its own. */
  public Retry retryFor(PartnerConfig partner) {
    return partner.retry().over(Retry.DEFAULT);
  }
}
