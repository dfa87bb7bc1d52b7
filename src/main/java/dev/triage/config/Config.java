package dev.triage.config;

import dev.triage.policy.Retry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that triage.yaml says. Immutable. */
public final class Config {
  private final Map<Address, PartnerConfig> partners = new LinkedHashMap<>();
  private final Map<String, PartnerConfig> partnersByName = new HashMap<>();
  private final Map<String, FeedConfig> feeds = new LinkedHashMap<>();
  private final AlertsConfig alerts;

  private Config(@Nullable Setting root) {
    Section file = root == null ? Section.EMPTY : root.section("partners", "feeds", "alerts");
    file.get("partners").map(Setting::entries).orElse(Map.of()).forEach(this::addPartner);
    file.get("feeds")
        .map(Setting::entries)
        .orElse(Map.of())
        .forEach((name, feed) -> feeds.put(name, FeedConfig.read(name, feed)));
    alerts = file.get("alerts").map(AlertsConfig::read).orElse(AlertsConfig.DEFAULT);
  }

  /**
   * Reads the folder's triage.yaml, or gives the defaults if it has none. Secret files are not
   * opened.
   *
   * @throws ConfigException for the first mistake
   */
  public static Config load(Path routesDir, Map<String, String> env) {
    requireFolder(routesDir);
    List<Path> files;
    try (Stream<Path> all = Files.list(routesDir)) {
      files = all.filter(Config::isConfigFile).sorted().toList();
    } catch (IOException e) {
      throw new ConfigException(routesDir, 0, "this folder cannot be read: " + e);
    }
    if (files.isEmpty()) {
      return new Config(null);
    }
    Path file = files.get(0);
    if (files.size() > 1) {
      throw new ConfigException(
          file, 0, files.get(1).getFileName() + " is here too. Join the two, and keep one.");
    }
    return new Config(new Document(file, env).parse(SmallFile.text(file, new Place(file, 0))));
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
    partnersByName.put(name, partner);
  }

  /** Adds the secrets that triage.yaml itself holds. Those in files are added as they are read. */
  public void addSecretsTo(Secrets secrets) {
    for (PartnerConfig partner : partners.values()) {
      Auth auth = partner.auth();
      if (auth != null) {
        addInline(auth.secret(), secrets);
      }
      if (auth instanceof Auth.Basic basic && auth.secret() instanceof Secret.Inline password) {
        secrets.add(basic.user() + ":" + password.value());
      }
      Tls tls = partner.tls();
      if (tls != null) {
        addInline(tls.password(), secrets);
        addInline(tls.trustPassword(), secrets);
      }
    }
    for (String endpoint : alerts.to()) {
      secrets.learnUri(endpoint);
      // Whoever knows a webhook's path can post to it. A short one, such as /alerts, is no secret.
      Address webhook = Address.of(endpoint);
      if (webhook.isHttp() && webhook.path().length() > 12) {
        secrets.add(webhook.path().substring(1));
      }
    }
  }

  private static void addInline(@Nullable Secret secret, Secrets secrets) {
    if (secret instanceof Secret.Inline inline) {
      secrets.add(inline.value());
    }
  }

  /** The listed partners, in the file's order. */
  public List<PartnerConfig> partners() {
    return List.copyOf(partners.values());
  }

  /** The partner with the longest prefix of this endpoint, or else one with default settings. */
  public PartnerConfig partnerFor(String endpointUri) {
    Address endpoint = Address.of(endpointUri);
    PartnerConfig best = null;
    int longest = -1;
    for (Map.Entry<Address, PartnerConfig> listed : partners.entrySet()) {
      Address prefix = listed.getKey();
      if (prefix.path().length() > longest && prefix.covers(endpoint)) {
        best = listed.getValue();
        longest = prefix.path().length();
      }
    }
    if (best != null) {
      return best;
    }
    String name = endpoint.isHttp() ? endpoint.host() : endpoint.scheme();
    // Gates and credentials go by name, so an unlisted partner must never get a listed partner's.
    return PartnerConfig.unlisted(
        partnersByName.containsKey(name) ? name + " (unlisted)" : name,
        new Address(endpoint.scheme(), endpoint.host(), "").toString());
  }

  /** The feed's settings, which are the defaults if it is not listed. */
  public FeedConfig feed(String name) {
    FeedConfig listed = feeds.get(name);
    return listed != null ? listed : FeedConfig.unlisted(name);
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
