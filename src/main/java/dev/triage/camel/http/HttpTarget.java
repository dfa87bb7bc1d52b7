package dev.triage.camel.http;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.component.http.HttpEndpointUriFactory;
import org.apache.camel.util.UnsafeUriCharactersEncoder;
import org.apache.hc.core5.net.PercentCodec;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP endpoint's URI as written, parted into the partner's URL and Camel's options. Camel's own
 * reading of it decodes the path, which changes what the partner is asked.
 */
public record HttpTarget(String url, Map<String, String> options) {
  static final String LOGIN_NOT_SENT =
      "This login in the URL is not sent on a feed. Give the partner `auth` in triage.yaml.";

  private static final Pattern SCHEME = Pattern.compile("(?i)^(?:(https?):(?://)?)+");
  private static final Pattern RAW = Pattern.compile("(?s)RAW(?:\\((.*)\\)|\\{(.*)})");

  /** An & inside RAW(...) belongs to the value. */
  private static final Pattern PAIR =
      Pattern.compile("(?s)[^&=]*=RAW(?:\\(.*?\\)|\\{.*?})(?=&|\\z)|[^&]+");

  private static final Pattern AUTHORITY = Pattern.compile("[^/?]*//[^/?]*");
  private static final Pattern NOT_IN_URL =
      Pattern.compile("[^-A-Za-z0-9._~:/?@!$&'()*+,;=%]+|%(?!\\p{XDigit}{2})");
  private static final Set<String> CAMELS = new HttpEndpointUriFactory().propertyNames();

  /** Options that Camel takes, or that people expect it to, and that its list lacks. */
  private static final Pattern UNLISTED =
      Pattern.compile(
          "http(Client|Connection)\\..*|(connect|connectionRequest|response|so|socket)Timeout"
              + "|automaticRetriesDisabled|httpBinding|httpMethodRestrict|muteException"
              + "|transferException|exchangePattern|synchronous");

  private static final Set<String> HONOURED =
      Set.of(
          "httpMethod",
          "throwExceptionOnFailure",
          "okStatusCodeRange",
          "bridgeEndpoint",
          "getWithBody",
          "deleteWithBody",
          "followRedirects",
          "multipartUpload",
          "multipartUploadName",
          "userAgent",
          "customHostHeader",
          "connectionClose",
          "ignoreResponseBody",
          "skipRequestHeaders",
          "skipResponseHeaders",
          "skipControlHeaders",
          "proxyHost",
          "proxyPort",
          "lazyStartProducer");

  /** Options that a login is made of. A feed makes the partner's `auth` of them. */
  private static final Pattern LOGIN =
      Pattern.compile("auth(Username|Password|BearerToken)|oauth2(Client.*|TokenEndpoint)");

  /** Options that become a setting of the partner, or that say what a feed does anyway. */
  private static final Pattern ADOPTED =
      Pattern.compile(
          "(httpClient\\.)?(connect|connectionRequest|response|so|socket)Timeout|connectionsPerRoute"
              + "|maxTotalConnections|auth(Method|MethodPriority|enticationPreemptive|Host)"
              + "|oauth2(Scope|BodyAuthentication|Cache.*)|automaticRetriesDisabled"
              + "|disableStreamCache|synchronous");

  public boolean hasLogin() {
    return options.keySet().stream().anyMatch(LOGIN.asMatchPredicate());
  }

  public static boolean isHttp(String uri) {
    return SCHEME.matcher(uri).find();
  }

  public static HttpTarget parse(String uri) {
    Matcher scheme = SCHEME.matcher(uri);
    if (!scheme.find()) {
      throw new IllegalArgumentException("Not an HTTP endpoint");
    }
    String[] halves = uri.substring(scheme.end()).split("\\?", 2);
    Map<String, String> options = new LinkedHashMap<>();
    List<String> query = new ArrayList<>();
    for (String pair : halves.length < 2 ? List.<String>of() : pairsOf(halves[1])) {
      String[] sides = pair.split("=", 2);
      String value = sides.length < 2 ? "" : sides[1];
      String raw = insideRaw(value);
      if (isOption(sides[0])) {
        options.put(sides[0], value);
      } else {
        query.add(raw == null ? pair : sides[0] + "=" + encode(raw));
      }
    }
    String url = scheme.group(1).toLowerCase(Locale.ROOT) + "://" + halves[0];
    return new HttpTarget(query.isEmpty() ? url : url + "?" + String.join("&", query), options);
  }

  /** The name=value pairs of an endpoint's query, as written. */
  public static List<String> pairsOf(String query) {
    return PAIR.matcher(query).results().map(MatchResult::group).toList();
  }

  /** Null if the value is not written as RAW(...). */
  public static @Nullable String insideRaw(String value) {
    Matcher raw = RAW.matcher(value);
    return raw.matches() ? Objects.requireNonNullElse(raw.group(1), raw.group(2)) : null;
  }

  public static boolean isOption(String name) {
    return CAMELS.contains(name) || UNLISTED.matcher(name).matches();
  }

  /** Text as one path segment or query value. */
  public static String encode(String text) {
    return PercentCodec.encode(text, StandardCharsets.UTF_8);
  }

  /** A URL with what may not stand in one escaped, and its escapes left alone. */
  public static String tidy(String url) {
    Matcher authority = AUTHORITY.matcher(url);
    int path = authority.lookingAt() ? authority.end() : 0;
    return UnsafeUriCharactersEncoder.encodeHttpURI(url.substring(0, path))
        + NOT_IN_URL.matcher(url.substring(path)).replaceAll(run -> encode(run.group()));
  }

  /** Why a feed cannot use this endpoint, and what to write instead; null if it can. */
  public @Nullable String refusal() {
    if (url.matches("https?://[^/?]*@.*")) {
      return LOGIN_NOT_SENT;
    }
    if ("true".equals(options.get("followRedirects"))
        && !Set.of("GET", "HEAD").contains(options.getOrDefault("httpMethod", ""))) {
      return "followRedirects could send a request twice, or turn it into a GET. Use it with"
          + " httpMethod=GET only, or call the final URL.";
    }
    return options.keySet().stream()
        .filter(name -> !HONOURED.contains(name))
        .filter(name -> !LOGIN.matcher(name).matches() && !ADOPTED.matcher(name).matches())
        .findFirst()
        .map(name -> "The option " + name + " has no effect on a feed. " + fixFor(name))
        .orElse(null);
  }

  private static String fixFor(String option) {
    String name = option.toLowerCase(Locale.ROOT);
    if (name.startsWith("auth") || name.startsWith("oauth")) {
      return "Remove it, and give the partner `auth` in triage.yaml.";
    } else if (name.contains("ssl") || name.contains("hostname")) {
      return "Remove it, and give the partner `tls` in triage.yaml.";
    }
    return "Remove it: Triage makes the call itself, once for each attempt and without cookies.";
  }
}
