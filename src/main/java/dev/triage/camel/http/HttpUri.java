package dev.triage.camel.http;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import dev.triage.camel.definition.Schemes;
import dev.triage.camel.http.FeedHttpComponent.Target;
import dev.triage.camel.uri.CamelUri;
import dev.triage.camel.uri.UriText;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.ResolveEndpointFailedException;
import org.apache.camel.support.EndpointHelper;
import org.apache.camel.support.NormalizedUri;
import org.apache.camel.util.URISupport;
import org.jspecify.annotations.Nullable;

/**
 * The endpoint for an HTTP URI as its author wrote it. Camel normalises a URI before any component
 * sees it, which undoes its escapes, so the exact URL travels beside the endpoint.
 */
public final class HttpUri {
  private final CamelContext camel;
  private final String text;
  private final String url;
  private final String host;
  private final String options;
  private volatile @Nullable Endpoint shared;

  /** The text may have the slots of a {@link UriText}. */
  public HttpUri(CamelContext camel, String text) {
    HttpTarget target = HttpTarget.parse(URISupport.textBlockToSingleLine(text));
    this.camel = camel;
    this.text = text;
    this.url = target.url();
    String written = url.replaceFirst("(?s)(https?://[^/?]*).*", "$1");
    this.host =
        UriText.SLOT.matcher(written).find() ? Schemes.schemeOf(url) + "://any.invalid" : written;
    this.options =
        target.options().entrySet().stream()
            .map(option -> option.getKey() + "=" + option.getValue())
            .collect(Collectors.joining("&"));
  }

  /** For a URI with no values. {@code joined} is the URI as Camel's model has it. */
  public Endpoint fixed(String joined) {
    String exact = HttpTarget.tidy(url);
    Endpoint endpoint = null;
    try {
      endpoint = camel.getEndpoint(joined);
      HttpTarget seen = HttpTarget.parse(EndpointHelper.normalizeEndpointUri(joined));
      if (HttpTarget.tidy(seen.url()).equals(exact)) {
        return endpoint;
      }
    } catch (ResolveEndpointFailedException e) {
      // Once Camel has decoded it, it is no URL. A mistake in the host or an option recurs below.
    }
    return exact(endpoint, new Target(exact, false, null), options);
  }

  /** One endpoint for all messages. The URL goes to the call on this exchange. */
  public Endpoint shared(UriText uri, Exchange exchange) {
    Endpoint endpoint = shared;
    if (endpoint == null) {
      endpoint = camel.getEndpoint(withOptions(host, options(uri, exchange)));
      shared = UriText.SLOT.matcher(options).find() ? null : endpoint;
    }
    target(uri, exchange).putOn(exchange, endpoint);
    return endpoint;
  }

  /**
   * An endpoint that has the URI which plain Camel would give it. A recipient's step id and mark
   * are hashes of that URI, and so it is a stored format.
   */
  public Endpoint named(UriText uri, Exchange exchange) {
    Target exact = target(uri, exchange);
    String set = options(uri, exchange);
    String plain =
        uri.withText(text)
            .fill(
                value ->
                    value.content() instanceof Number number
                        ? number.toString()
                        : value.simpleText(exchange));
    return exact(unlessSteered(plain), exact, set);
  }

  /** Null if Camel cannot read the URI, or would take a value in it for an option. */
  private @Nullable Endpoint unlessSteered(String plain) {
    try {
      NormalizedUri name = NormalizedUri.newNormalizedUri(plain, false, true);
      var written = HttpTarget.parse(text).options().keySet();
      return HttpTarget.parse(name.getUri()).options().keySet().equals(written)
          ? camel.getCamelContextExtension().getEndpoint(name)
          : null;
    } catch (ResolveEndpointFailedException e) {
      return null;
    }
  }

  private Target target(UriText uri, Exchange exchange) {
    UrlBuilder filled = UrlTemplate.fill(uri.withText(url), UrlTemplate.Place.HOST, exchange);
    return new Target(HttpTarget.tidy(filled.toString()), filled.hostFromData() != null, null);
  }

  private String options(UriText uri, Exchange exchange) {
    return options.isEmpty()
        ? ""
        : CamelUri.fill(uri.withText("?" + options), exchange).substring(1);
  }

  private Endpoint exact(@Nullable Endpoint camels, Target exact, String set) {
    FeedHttpComponent component =
        camel.getComponent(Schemes.schemeOf(url), FeedHttpComponent.class);
    Target target =
        new Target(exact.url(), exact.hostFromData(), component.settingsOf(withOptions(host, set)));
    return camels == null
        ? new ExactUrlEndpoint(
            camel.getEndpoint(withOptions(host + "/" + sha256Hex(exact.url()), set)), target, true)
        : new ExactUrlEndpoint(camels, target, false);
  }

  private static String withOptions(String url, String options) {
    return options.isEmpty() ? url : url + "?" + options;
  }
}
