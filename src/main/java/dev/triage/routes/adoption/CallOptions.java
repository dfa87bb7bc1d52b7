package dev.triage.routes.adoption;

import dev.triage.camel.FeedSupport;
import dev.triage.camel.definition.Definitions;
import dev.triage.camel.http.HttpTarget;
import dev.triage.config.Auth;
import dev.triage.config.Config;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Place;
import dev.triage.config.Secret;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What one step's endpoint says of its partner.
 *
 * @param prefix the start of the endpoint that is the same for every message
 * @param timeout null if a response had no time limit of the route's
 * @param connections 0 if the endpoint does not limit them
 */
record CallOptions(
    PartnerConfig partner,
    String prefix,
    @Nullable Auth login,
    @Nullable Duration timeout,
    int connections,
    Place place) {
  private static final String USE_AUTH = "Give the partner `auth` in triage.yaml.";

  static CallOptions read(String uri, Config config, Place place, Readings readings) {
    HttpTarget target = HttpTarget.isHttp(uri) ? FeedSupport.httpTarget(uri) : null;
    String address = target == null ? uri : target.url();
    PartnerConfig partner =
        config.partnerFor(Definitions.fixedStartOf(address), Definitions.sampleOf(address));
    if (target == null) {
      return new CallOptions(partner, partner.url(), null, null, 0, place);
    }
    Map<String, String> options = new HashMap<>();
    target
        .options()
        .forEach(
            (name, value) ->
                options.put(name.replaceFirst("^httpClient\\.", ""), EndpointUri.decode(value)));
    String path = Definitions.withoutOptions(address);
    String prefix = Definitions.fixedStartOf(path);
    prefix = prefix.equals(path) ? path : prefix.substring(0, prefix.lastIndexOf('/') + 1);

    Auth login = null;
    if (target.hasLogin() && partner.auth() != null) {
      readings.add(place, "`auth` in triage.yaml replaces this login.");
    } else if (target.hasLogin()) {
      if (partner.pattern() || !prefix.matches("(?s)https?://[^/].*")) {
        throw place.error(
            "this login could go to a host that a message chooses. In triage.yaml, list a partner for its host, with `auth`.");
      }
      login = login(options, place);
    }

    long connect = number(options, place, "connectTimeout");
    long response = number(options, place, "responseTimeout", "soTimeout", "socketTimeout");
    if (response == 0 && options.keySet().stream().anyMatch(name -> name.endsWith("Timeout"))) {
      readings.add(place, "nothing here limits the response, so the partner's `timeout` applies.");
    }
    long route = number(options, place, "connectionsPerRoute");
    return new CallOptions(
        partner,
        prefix,
        login,
        response == 0 ? null : Duration.ofMillis(connect + response),
        (int) Math.min(route, PartnerConfig.MOST_CONCURRENCY),
        place);
  }

  private static Auth login(Map<String, String> options, Place place) {
    if (!options.getOrDefault("authMethod", "basic").matches("(?i)basic|bearer")) {
      throw place.error("a feed logs in with Basic, a bearer token or OAuth 2. " + USE_AUTH);
    }
    UnaryOperator<String> required =
        name -> {
          String value = options.getOrDefault(name, "");
          if (value.isEmpty() || value.contains("${")) {
            throw place.error(
                "this login needs a fixed "
                    + name
                    + ", or else `auth` for its partner in triage.yaml.");
          }
          return value;
        };
    if (options.containsKey("oauth2ClientId")) {
      String url = required.apply("oauth2TokenEndpoint");
      if (!url.matches("(?i)https?://[^/?#@\\s]+([/?]\\S*)?")) {
        throw place.error(
            "oauth2TokenEndpoint must be a URL, such as https://login.example/token.");
      }
      return new Auth.OAuth2(
          URI.create(url),
          required.apply("oauth2ClientId"),
          new Secret.Inline(required.apply("oauth2ClientSecret"), place),
          options.get("oauth2Scope"),
          null,
          Boolean.parseBoolean(options.get("oauth2BodyAuthentication")));
    } else if (options.containsKey("authBearerToken")) {
      return new Auth.Bearer(new Secret.Inline(required.apply("authBearerToken"), place));
    }
    return new Auth.Basic(
        required.apply("authUsername"), new Secret.Inline(required.apply("authPassword"), place));
  }

  /** The largest of the options. Camel takes 0 or less for no limit. */
  private static long number(Map<String, String> options, Place place, String... names) {
    long largest = 0;
    for (String name : names) {
      String value = options.getOrDefault(name, "0");
      if (!value.matches("-?\\d{1,10}")) {
        throw place.error(name + " is `" + value + "`. Write a whole number.");
      }
      largest = Math.max(largest, Long.parseLong(value));
    }
    return largest;
  }

  /** Equal for equal logins, wherever each is written. */
  List<Object> identity() {
    if (login == null) {
      return List.of();
    }
    String user = login instanceof Auth.Basic basic ? basic.user() : "";
    return List.of(
        login instanceof Auth.OAuth2 oauth
            ? Arrays.asList(oauth.tokenUrl(), oauth.clientId(), oauth.scope(), oauth.inBody())
            : user,
        login.secret().read());
  }
}
