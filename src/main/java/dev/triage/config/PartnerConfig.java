package dev.triage.config;

import static java.util.Objects.requireNonNullElse;

import dev.triage.policy.Rule;
import dev.triage.util.Quantities;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One partner's settings.
 *
 * @param url the prefix of its endpoints, without login or options
 * @param pattern whether the url stands for many hosts, each of which is a tenant
 * @param allowPrivate whether a message may choose a host of the pattern that is not public
 * @param tenant a Simple expression, each of whose values is a tenant
 * @param idempotent null when not declared
 * @param keyLifetime how long it remembers an idempotency key; null for ever
 * @param ratePerSecond 0 for no limit
 * @param circuitAfter 0 for never
 * @param pauseAfterRejections 0 for never
 * @param maxResponseSize how many bytes of a successful response are read
 * @param contentType null for the type that fits each body
 * @param probeUrl what to HEAD while its circuit is open; empty when it is not HTTP
 * @param signingSecret one secret for webhook signatures, or two with a space between them
 * @param verify the route that asks it whether it acted on a call
 * @param verifyAfter null unless it has such a route
 * @param rules its own rules, then those of its preset
 * @param written the keys that triage.yaml gives it
 * @param place null when triage.yaml does not list it
 */
public record PartnerConfig(
    String name,
    String url,
    boolean pattern,
    boolean allowPrivate,
    @Nullable String tenant,
    @Nullable Boolean idempotent,
    @Nullable Duration keyLifetime,
    int concurrency,
    double ratePerSecond,
    int circuitAfter,
    int pauseAfterRejections,
    String probeUrl,
    Duration timeout,
    int maxResponseSize,
    @Nullable String contentType,
    List<String> forwardHeaders,
    @Nullable Auth auth,
    @Nullable Secret signingSecret,
    @Nullable Tls tls,
    @Nullable String fallback,
    @Nullable String verify,
    @Nullable Duration verifyAfter,
    @Nullable String like,
    List<Rule> rules,
    RetryKeys retry,
    Set<String> written,
    @Nullable Place place,
    Map<String, Place> places) {
  public static final int CONCURRENCY = 16;
  public static final int MOST_CONCURRENCY = 1000;
  public static final Duration TIMEOUT = Duration.ofSeconds(30);

  /**
   * What the routes say of a partner, which holds wherever triage.yaml is silent.
   *
   * @param prefixes the endpoints that it has, unless triage.yaml lists it
   */
  public record Adopted(
      String name,
      String url,
      List<String> prefixes,
      @Nullable Integer concurrency,
      @Nullable Duration timeout,
      @Nullable Auth auth) {
    static final Adopted NOTHING = new Adopted("", "", List.of(), null, null, null);

    public boolean isEmpty() {
      return concurrency == null && timeout == null && auth == null;
    }
  }

  private static final String OWN_OPTIONS = "Use the endpoint's own options in the route.";

  static PartnerConfig unlisted(String name, Address url, Adopted adopted) {
    return of(name, url, "/", Setting.ABSENT.section(), null, adopted);
  }

  static PartnerConfig read(String name, Setting setting, Adopted adopted) {
    Section partner =
        setting.section(
            "url",
            "allow-private",
            "tenant",
            "idempotent",
            "key-lifetime",
            "concurrency",
            "rate",
            "circuit-after",
            "pause-after-rejections",
            "probe",
            "timeout",
            "max-response-size",
            "content-type",
            "forward-headers",
            "auth",
            "sign",
            "tls",
            "fallback",
            "verify",
            "verify-after",
            "like",
            "rules",
            "retry");
    if (!name.matches("[\\p{L}\\p{N}_][\\p{L}\\p{N}_.: -]{0,99}")) {
      setting
          .mistakes()
          .add(
              setting.error(
                  "is not a usable name. Use up to 100 letters, digits, dots and dashes."));
    }
    // The other keys are checked even if the url is missing or wrong.
    Address url = partner.read("url", PartnerConfig::url).orElse(Address.of("http://unknown"));
    // Without the last slash that was written, a proxy would answer a probe with its own redirect.
    boolean slash = partner.read("url", it -> it.text().endsWith("/")).orElse(false);
    PartnerConfig read = of(name, url, slash ? "/" : "", partner, setting.place(), adopted);
    url(partner.require("url", "Add the address that its endpoints start with."));
    setting.mistakes().check(() -> read.checkTogether(url, partner));
    return read;
  }

  private void checkTogether(Address address, Section partner) {
    partner.stopIfWrong();
    if (auth != null) {
      checkSharing(auth.secret(), address, partner.part("auth"));
    }
    if (signingSecret != null) {
      requireTenants(signingSecret, partner.part("sign"));
    }
    if (verify == null && partner.has("verify-after")) {
      throw partner
          .part("verify-after")
          .error("is for a partner with a `verify` route. Add one, or remove it.");
    }
    if (allowPrivate && !pattern) {
      throw partner
          .part("allow-private")
          .error(
              "is for a `url` that is a pattern. A host that is named is always allowed, so remove it.");
    }
  }

  /** The same name and url, with every other setting at its default. */
  public PartnerConfig withDefaults() {
    return unlisted(name, Address.of(url), Adopted.NOTHING);
  }

  private void requireTenants(Secret secret, Setting setting) {
    if (secret.isPerTenant() && !hasTenants()) {
      throw setting.error(
          "names a file with {tenant}, but the partner has no tenants. Add `tenant`, or make its `url` a pattern.");
    }
  }

  private void checkSharing(Secret secret, Address url, Setting setting) {
    requireTenants(secret, setting);
    if (!secret.isPerTenant() && url.host().equals("*")) {
      throw setting.error(
          "would give one secret to any host that a sender names. Narrow the `url`, or name a file for each tenant, such as /run/secrets/{tenant}.");
    }
  }

  private static PartnerConfig of(
      String name,
      Address url,
      String lastSlash,
      Section partner,
      @Nullable Place place,
      Adopted adopted) {
    String like = partner.read("like", it -> it.oneOf(RuleReader.PRESETS)).orElse(null);
    List<Rule> rules = new ArrayList<>(RuleReader.readAll(partner.part("rules")));
    if (like != null) {
      rules.addAll(RuleReader.preset(like));
    }
    Duration timeout =
        partner
            .read("timeout", Setting::duration)
            .orElse(requireNonNullElse(adopted.timeout(), TIMEOUT));
    String verify = partner.read("verify", PartnerConfig::verifyRoute).orElse(null);
    return new PartnerConfig(
        name,
        url.toString(),
        url.isPattern(),
        partner.read("allow-private", Setting::flag).orElse(false),
        partner.read("tenant", FeedConfig::expression).orElse(null),
        partner.read("idempotent", Setting::flag).orElse(null),
        partner.has("key-lifetime")
            ? partner.read("key-lifetime", PartnerConfig::keyLifetime).orElse(null)
            : Duration.ofHours(24),
        partner
            .read("concurrency", it -> it.whole(1, MOST_CONCURRENCY))
            .orElse(requireNonNullElse(adopted.concurrency(), CONCURRENCY)),
        partner.read("rate", Setting::rate).orElse(0.0),
        partner.read("circuit-after", it -> it.whole(0, 1_000_000)).orElse(10),
        partner.read("pause-after-rejections", it -> it.whole(0, 1_000_000)).orElse(0),
        partner.read("probe", it -> probeUrl(url, it)).orElse(url.isHttp() ? url + lastSlash : ""),
        timeout,
        partner
                .read("max-response-size", it -> megabytes(httpOnly(url, it, "Remove it.")))
                .orElse(8)
            << 20,
        partner.read("content-type", PartnerConfig::mediaType).orElse(null),
        partner.part("forward-headers").items(Setting::headerName),
        partner
            .read("auth", it -> AuthReader.read(httpOnly(url, it, OWN_OPTIONS)))
            .orElse(adopted.auth()),
        partner
            .read(
                "sign",
                it ->
                    httpOnly(url, it, "Remove it.")
                        .section("secret", "secret-file")
                        .requireSecret("secret"))
            .orElse(null),
        partner.read("tls", it -> Tls.read(httpOnly(url, it, OWN_OPTIONS))).orElse(null),
        partner.read("fallback", PartnerConfig::directEndpoint).orElse(null),
        verify,
        verify == null
            ? null
            : partner.read("verify-after", Setting::duration).orElse(timeout.multipliedBy(2)),
        like,
        List.copyOf(rules),
        RetryKeys.of(partner),
        Set.copyOf(partner.given().keySet()),
        place,
        partner.places());
  }

  /** Where a key is set, or failing that, the partner. */
  public @Nullable Place placeOf(String key) {
    return places.getOrDefault(key, place);
  }

  /** Whether its calls go through a gate for each tenant. */
  public boolean hasTenants() {
    return pattern || tenant != null;
  }

  /** The tenant of a call, given what the {@code tenant} expression came to. */
  public Tenant tenantAt(String endpointUri, @Nullable String value) {
    return new Tenant(pattern ? Address.of(endpointUri).host() : null, value);
  }

  /** The tenant that has this text; null if this partner can have no such tenant. */
  public @Nullable Tenant tenantNamed(String text) {
    String[] parts = text.split("/", -1);
    Tenant named =
        new Tenant(pattern ? parts[0] : null, tenant == null ? null : parts[parts.length - 1]);
    boolean fits = hasTenants() && named.isValid() && named.toString().equals(text);
    return fits && (!pattern || parts[0].endsWith(Address.of(url).host().substring(1)))
        ? named
        : null;
  }

  /** What to HEAD for a call to this endpoint. A pattern's probe goes to the call's own host. */
  public String probeUrlFor(String endpointUri) {
    if (!pattern) {
      return probeUrl;
    }
    Address called = Address.of(endpointUri);
    return called.scheme() + "://" + called.host() + probeUrl.replaceFirst("^([^/]*//)?[^/]*", "");
  }

  /** The rules without those of the preset. */
  public List<Rule> ownRules() {
    return rules.subList(0, rules.size() - (like == null ? 0 : RuleReader.preset(like).size()));
  }

  /** Whether a call with this upper-case HTTP method, or none, may be made twice. */
  public boolean safeToRepeat(String method) {
    return switch (method) {
      case "GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE" -> true;
      case "" -> idempotent == null || idempotent;
      default -> idempotent != null && idempotent;
    };
  }

  private static @Nullable Duration keyLifetime(Setting setting) {
    if (setting.text().equalsIgnoreCase("forever")) {
      return null;
    } else if (Quantities.duration(setting.text()) == null) {
      throw setting.wrong("Write a duration with its unit, such as 24h, or forever.");
    }
    return setting.duration();
  }

  private static Address url(Setting setting) {
    Address url = Address.of(setting.text());
    boolean sound =
        url.isHttp()
            ? url.host().matches("\\*|(\\*\\.)?([\\p{L}\\p{N}_.-]+|\\[[0-9a-f:.]+])(:\\d{1,5})?")
            // "localhost:8080" and "htps://…" would pass for Camel endpoints, and match nothing.
            : setting.text().matches("(?is)(?!ht)[a-z][a-z0-9+-]*:(?!\\d+(/|$)).*");
    if (!sound && url.host().contains("*")) {
      throw setting.wrong(
          "A * stands only for the start of a host, as in https://*.shop.example/, or for all of it.");
    } else if (!sound) {
      throw setting.wrong(
          "Write a URL such as https://api.example/v1, or the start of a Camel endpoint such as"
              + " \"sql:\".");
    }
    if (url.isHttp() && url.path().matches(".*[*{].*")) {
      throw setting.wrong(
          "Its path is a prefix, not a pattern: end it before the part that varies.");
    }
    return url;
  }

  private static Setting httpOnly(Address url, Setting setting, String fix) {
    if (!url.isHttp()) {
      throw setting.error("applies to HTTP partners only. " + fix);
    }
    return setting;
  }

  private static String probeUrl(Address url, Setting setting) {
    httpOnly(url, setting, "Remove it.");
    String fix = "Write a path on the partner's host, such as /health.";
    return url.scheme() + "://" + url.host() + setting.matching("/(?!/)[^\\s#]*", fix);
  }

  private static int megabytes(Setting setting) {
    String fix = "Write a size from 1MB to 128MB, in whole megabytes.";
    int size = Integer.parseInt(setting.matching("(?i)\\d{1,3} ?Mi?B", fix).replaceAll("\\D", ""));
    if (size < 1 || size > 128) {
      throw setting.wrong(fix);
    }
    return size;
  }

  private static String mediaType(Setting setting) {
    return setting.matching(
        "[\\w.+-]+/[\\w.+-]+( *;[ -~]*)?", "Write a media type such as application/json.");
  }

  private static String directEndpoint(Setting setting) {
    return setting.matching(
        "direct:.+", "Name a route by its direct: endpoint, such as direct:cached-product.");
  }

  private static String verifyRoute(Setting setting) {
    return setting.matching(
        "direct:[^$?]+", "Name one route by its direct: endpoint, such as direct:find-charge.");
  }

  /** Leaves out the URL, whose path is the credential at some partners. */
  @Override
  public String toString() {
    return "partner " + name;
  }
}
