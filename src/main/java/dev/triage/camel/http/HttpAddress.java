package dev.triage.camel.http;

import static dev.triage.model.UnprocessableMessageException.unreadable;

import dev.triage.camel.StepPath;
import dev.triage.camel.definition.Definitions;
import dev.triage.camel.http.FeedHttpComponent.Target;
import dev.triage.camel.http.UrlTemplate.Place;
import dev.triage.camel.uri.UriText;
import dev.triage.camel.uri.UriText.Kind;
import dev.triage.camel.uri.UriText.Value;
import dev.triage.camel.uri.ValueText;
import dev.triage.camel.uri.WrittenUris;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.component.http.HttpEndpoint;
import org.jspecify.annotations.Nullable;

/**
 * Where a request goes: its endpoint's URL, as the route's own CamelHttp headers change it.
 *
 * @param anyOrder whether the order of the query's parameters is left out of the fingerprint
 * @param hostFromData whether a message, a reply or the like has chosen the host
 */
record HttpAddress(String method, URI uri, boolean anyOrder, boolean hostFromData) {
  /** {@code parser} is {@link #parse}, or remembers its results. */
  static HttpAddress of(
      Target target, HttpEndpoint options, Exchange exchange, Function<String, URI> parser) {
    Message message = exchange.getMessage();
    String url = target.url();
    boolean steerable = !options.isSkipControlHeaders();
    URI uri = parser.apply(steerable ? steered(url, options, exchange) : url);
    Object other =
        steerable && !options.isBridgeEndpoint() ? message.getHeader(Exchange.HTTP_URI) : null;
    return new HttpAddress(
        method(options, steerable ? message.getHeader(Exchange.HTTP_METHOD) : null, message),
        uri,
        target.settings() != null
            && uri.getRawQuery() != null
            && url.endsWith("?" + uri.getRawQuery()),
        other == null
            ? target.hostFromData()
            : isHostFromData(ValueText.of(other, ",", exchange), exchange));
  }

  /** Of a URL in CamelHttpUri. One that the route did not write is data as a whole. */
  private static boolean isHostFromData(String url, Exchange exchange) {
    WrittenUris written = Objects.requireNonNull(StepPath.urisOf(exchange));
    UriText uri = written.find(url);
    if (uri == null) {
      return true;
    }
    Matcher first = UriText.SLOT.matcher(uri.text());
    if (first.lookingAt()) {
      Value base = uri.valueAt(first);
      UriText authors = written.authorsText(base, base.text(exchange));
      if (authors == null || UriText.SLOT.matcher(authors.text()).lookingAt()) {
        return true;
      }
      uri = authors.followedBy(uri.withText(uri.text().substring(first.end())));
    }
    return UrlTemplate.fill(uri, Place.HOST, exchange).hostFromData() != null;
  }

  /** A stored format, in which an endpoint's own query is sorted by name as Camel sorts it. */
  String fingerprint() {
    String url = uri.toString();
    if (anyOrder) {
      url =
          Stream.of(uri.getRawQuery().split("&", -1))
              .sorted(Comparator.comparing(pair -> pair.split("=", 2)[0]))
              .collect(Collectors.joining("&", Definitions.withoutOptions(url) + "?", ""));
    }
    return "HttpAddress[method=" + method + ", uri=" + url + "]";
  }

  /** Unlike Camel, a query string does not turn a request with a body into a GET without it. */
  private static String method(HttpEndpoint options, @Nullable Object header, Message message) {
    if (options.getHttpMethod() != null) {
      return options.getHttpMethod().name();
    }
    if (header == null) {
      return message.getBody() == null ? "GET" : "POST";
    }
    String method = header.toString().toUpperCase(Locale.ROOT);
    if (!method.matches("[A-Z]+")) {
      throw unreadable("CamelHttpMethod is not an HTTP method: " + header);
    }
    return method;
  }

  private static String steered(String url, HttpEndpoint options, Exchange exchange) {
    String other =
        options.isBridgeEndpoint() ? null : text(exchange, Exchange.HTTP_URI, Place.HOST);
    String path = text(exchange, Exchange.HTTP_PATH, Place.PATH);
    String query = text(exchange, Exchange.HTTP_RAW_QUERY, Place.QUERY);
    query = query == null ? text(exchange, Exchange.HTTP_QUERY, Place.QUERY) : query;
    if (other == null && path == null && query == null) {
      return url;
    }
    String[] halves = (other == null ? url : other).split("\\?", 2);
    String base = halves[0];
    if (path != null && !path.isEmpty()) {
      base = base.replaceFirst("/$", "") + "/" + path.replaceFirst("^/", "").replace("?", "%3F");
    }
    query = query == null && halves.length > 1 ? halves[1] : query;
    return HttpTarget.tidy(query == null ? base : base + "?" + query);
  }

  /** The header, with each value that the route has put into it encoded. */
  private static @Nullable String text(Exchange exchange, String header, Place place) {
    Object content = exchange.getMessage().getHeader(header);
    if (content == null) {
      return null;
    }
    String text = ValueText.of(content, ",", exchange);
    WrittenUris written = Objects.requireNonNull(StepPath.urisOf(exchange));
    UriText uri =
        written.isEncoded(content)
            ? new UriText(UriText.slot(0), List.of(new Value(header, text, Kind.ENCODED)))
            : Objects.requireNonNullElse(written.find(text), UriText.written(text));
    Matcher first = UriText.SLOT.matcher(uri.text());
    if (place == Place.HOST && first.lookingAt()) {
      Value base = uri.valueAt(first);
      if (!UrlTemplate.isUrl(base.text(exchange))) {
        return text;
      }
      UriText rest = uri.withText(uri.text().substring(first.end()));
      uri = UrlTemplate.startingWith(base, base.text(exchange), rest);
    }
    return UrlTemplate.fill(uri, place, exchange).toString();
  }

  static URI parse(String url) {
    try {
      URI uri = new URI(url);
      String ascii = uri.toASCIIString();
      if (!HttpTarget.isHttp(url) || uri.getRawAuthority() == null) {
        throw unreadable("The route made a URL with no http host: " + url);
      }
      return ascii.equals(url) ? uri : new URI(ascii);
    } catch (URISyntaxException e) {
      throw unreadable("The route made a broken URL: " + e.getMessage());
    }
  }
}
