package dev.triage.camel.http;

import static org.apache.camel.util.StringHelper.startsWithIgnoreCase;

import dev.triage.camel.uri.UriText;
import dev.triage.camel.uri.UriText.Kind;
import dev.triage.camel.uri.UriText.Value;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;

/** Puts values into an HTTP URL. Each is encoded, and so stays one segment or one parameter. */
public final class UrlTemplate {
  private static final Pattern PATH_BEGUN = Pattern.compile("https?://[^/?]*[/?]");
  private static final Pattern IN_HOST = Pattern.compile("[-A-Za-z0-9_:][-A-Za-z0-9_.:]*");

  enum Place {
    HOST,
    PATH,
    QUERY
  }

  private UrlTemplate() {}

  /** {@code start} is HOST for a whole URL, and else says which part of one the text is. */
  static UrlBuilder fill(UriText template, Place start, Exchange exchange) {
    String text = template.text();
    UrlBuilder url = new UrlBuilder();
    int end = 0;
    for (Matcher slot = UriText.SLOT.matcher(text); slot.find(); end = slot.end()) {
      append(url, text, end, slot.start());
      Value value = template.valueAt(slot);
      String given = value.text(exchange);
      Place place = placeAfter(url.text, start);
      // Where the author has written none of the path or the query, a value may be all of it.
      boolean first =
          start == Place.HOST
              ? !PATH_BEGUN.matcher(text).region(0, slot.start()).lookingAt()
              : slot.start() == 0;
      boolean whole = place == Place.QUERY ? start == Place.QUERY : given.startsWith("/");
      if (value.kind() == Kind.RAW || (first && whole)) {
        url.append(value, given);
      } else if (place == Place.HOST) {
        if (!IN_HOST.matcher(given).matches()) {
          throw value.unfit(given, "cannot be a part of a host name.");
        }
        url.append(value, given);
      } else {
        // Each of these would address the collection or its parent, in place of one record.
        boolean segment =
            place == Place.PATH
                && (url.text.isEmpty() || url.text.charAt(url.text.length() - 1) == '/');
        if (segment && (given.isEmpty() || given.equals(".") || given.equals(".."))) {
          throw value.unfit(given, "cannot be a path segment.");
        }
        url.append(value, value.kind() == Kind.ENCODED ? given : HttpTarget.encode(given));
      }
    }
    append(url, text, end, text.length());
    return url;
  }

  /** The author's query goes on from one that a value has begun. */
  private static void append(UrlBuilder url, String text, int from, int to) {
    String written = text.substring(from, to);
    boolean second = text.indexOf('?') >= from && url.text.indexOf("?") >= 0;
    url.appendWritten(second ? written.replaceFirst("\\?", "&") : written);
  }

  private static Place placeAfter(StringBuilder url, Place start) {
    if (start != Place.HOST) {
      return start;
    } else if (url.indexOf("?") >= 0) {
      return Place.QUERY;
    }
    return PATH_BEGUN.matcher(url).lookingAt() ? Place.PATH : Place.HOST;
  }

  /** The URI whose start is a URL that a value gave, and whose remainder the author wrote. */
  public static UriText startingWith(Value value, String url, UriText rest) {
    int host = url.indexOf("://") + "://".length();
    int fragment = url.indexOf('#');
    Value address =
        new Value(
            value.source(), url.substring(host, fragment < 0 ? url.length() : fragment), Kind.RAW);
    boolean moreQuery = url.contains("?") && rest.text().startsWith("&");
    return new UriText(
            url.substring(0, host).toLowerCase(Locale.ROOT) + UriText.slot(0), List.of(address))
        .followedBy(moreQuery ? rest.withText("?" + rest.text().substring(1)) : rest);
  }

  public static boolean isUrl(String text) {
    return startsWithIgnoreCase(text, "http://") || startsWithIgnoreCase(text, "https://");
  }
}
