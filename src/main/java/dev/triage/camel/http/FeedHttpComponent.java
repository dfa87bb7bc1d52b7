package dev.triage.camel.http;

import dev.triage.camel.FeedEndpoint;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.policy.Reason;
import dev.triage.util.LastResult;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.ResolveEndpointFailedException;
import org.apache.camel.component.http.HttpComponent;
import org.apache.camel.component.http.HttpEndpoint;
import org.apache.camel.support.LRUCacheFactory;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.core5.http.HttpHost;
import org.jspecify.annotations.Nullable;

/** camel-http, whose endpoints a feed calls over its partners' own connections. */
public final class FeedHttpComponent extends HttpComponent {
  /** What an endpoint's options come to. {@code refusal} says why a feed cannot use them. */
  record Settings(
      HttpEndpoint options, RequestConfig config, @Nullable String refusal, boolean hasLogin) {
    Settings(HttpEndpoint options, HttpTarget written) {
      this(options, configOf(options), written.refusal(), written.hasLogin());
    }
  }

  /**
   * Where one call goes.
   *
   * @param hostFromData whether a message, a reply or the like has chosen the host
   * @param settings null if its endpoint's own apply
   */
  record Target(String url, boolean hostFromData, @Nullable Settings settings) {
    void putOn(Exchange exchange, Endpoint endpoint) {
      exchange.setProperty(propertyFor(endpoint), this);
    }

    /** One for each endpoint, since an interceptor may call another on the way to it. */
    private static String propertyFor(Endpoint endpoint) {
      return "TriageUrl " + endpoint.getEndpointUri();
    }
  }

  private final Map<String, Settings> settings = LRUCacheFactory.newLRUCache(1_000);

  public FeedHttpComponent() {
    // For routes that are not feeds, and alerts. Only the component can turn this off.
    setAutomaticRetriesDisabled(true);
    setCookieManagementDisabled(true);
  }

  @Override
  protected Endpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters)
      throws Exception {
    HttpEndpoint endpoint = (HttpEndpoint) super.createEndpoint(uri, remaining, parameters);
    HttpTarget parsed = HttpTarget.parse(uri);
    Settings own = new Settings(endpoint, parsed);
    Target plain = new Target(HttpTarget.tidy(parsed.url()), false, null);
    String property = Target.propertyFor(endpoint);
    Function<String, URI> parser = new LastResult<>(HttpAddress::parse);
    return new FeedEndpoint(
        endpoint,
        (exchange, path, producer) -> {
          Target target = exchange.removeProperty(property) instanceof Target exact ? exact : plain;
          Settings used = Objects.requireNonNullElse(target.settings(), own);
          if (used.refusal() != null) {
            throw new UnprocessableMessageException(Reason.REJECTED, used.refusal());
          }
          HttpAddress address = HttpAddress.of(target, used.options(), exchange, parser);
          HttpTransport call = new HttpTransport(exchange, path, used, address);
          // A login was not adopted if the endpoint was not known until now.
          if (used.hasLogin() && call.partner().auth() == null) {
            throw new UnprocessableMessageException(Reason.REJECTED, HttpTarget.LOGIN_NOT_SENT);
          }
          return call;
        });
  }

  /** For a URI that has only a host and options. */
  Settings settingsOf(String uri) {
    return settings.computeIfAbsent(
        uri,
        key -> {
          try {
            HttpEndpoint options =
                (HttpEndpoint) ((FeedEndpoint) createEndpoint(key)).getEndpoint();
            return new Settings(options, HttpTarget.parse(key));
          } catch (Exception e) {
            throw new ResolveEndpointFailedException(key, e);
          }
        });
  }

  @SuppressWarnings("deprecation") // Its successor sets a proxy for a whole client, not a request.
  private static RequestConfig configOf(HttpEndpoint endpoint) {
    String proxy = endpoint.getProxyHost();
    return RequestConfig.custom()
        .setRedirectsEnabled(endpoint.isFollowRedirects())
        .setMaxRedirects(5)
        .setAuthenticationEnabled(false)
        // HttpClient would offer an upgrade to TLS on plain GETs, which Envoy answers with 403.
        .setProtocolUpgradeEnabled(false)
        .setProxy(proxy == null ? null : new HttpHost(proxy, endpoint.getProxyPort()))
        .build();
  }
}
