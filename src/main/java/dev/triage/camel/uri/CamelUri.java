package dev.triage.camel.uri;

import dev.triage.camel.definition.Schemes;
import dev.triage.camel.http.HttpTarget;
import dev.triage.camel.http.UrlBuilder;
import dev.triage.camel.uri.UriText.Kind;
import dev.triage.camel.uri.UriText.Value;
import java.nio.charset.StandardCharsets;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.apache.hc.core5.net.PercentCodec;
import org.jspecify.annotations.Nullable;

/**
 * Puts values into a URI that Camel will parse. Encoding is no help there, since Camel decodes a
 * URI before it parts it. So a value that Camel would take for more than text is refused, unless
 * RAW() can hold it.
 */
public final class CamelUri {
  /** An expression, a placeholder, or a line break, which Camel would drop. */
  private static final String NEVER = "\\$(simple)?\\{|\\{\\{|[\\p{Cntrl}&&[^\\t]]";

  private static final Pattern NOT_IN_PATH =
      Pattern.compile(NEVER + "|\\?|%\\p{XDigit}{2}|(?<![^/\\\\])\\.\\.(?![^/\\\\])");

  /** A comma makes a list of queues, and Camel drops all that comes before a colon. */
  private static final Pattern NOT_IN_QUEUE = Pattern.compile("[,:]");

  private static final Pattern NOT_IN_DESTINATION = Pattern.compile(",");
  private static final Pattern NOT_IN_OPTION = Pattern.compile(NEVER + "|^#");
  private static final Pattern NEEDS_RAW = Pattern.compile("[&+%({]|^\\s|\\s$");
  private static final Pattern NOT_IN_RAW = Pattern.compile("[)}]&|%25");

  private CamelUri() {}

  public static String fill(UriText given, Exchange exchange) {
    UriText uri = decoded(given);
    String[] halves = uri.text().split("\\?", 2);
    UriText path = uri.withText(halves[0]);
    refuse(NOT_IN_PATH, path, exchange);
    if (Schemes.QUEUE_SCHEMES.contains(Schemes.schemeOf(halves[0]))) {
      // After a bare scheme, a value may say itself whether it names a queue or a topic.
      boolean bare = UriText.SLOT.matcher(halves[0].replaceFirst("^\\w+:(//)?", "")).lookingAt();
      refuse(bare ? NOT_IN_DESTINATION : NOT_IN_QUEUE, path, exchange);
    }
    String filled = path.fill(value -> value.text(exchange));
    if (halves.length < 2) {
      return filled;
    }
    StringJoiner query = new StringJoiner("&", filled + "?", "");
    for (String pair : HttpTarget.pairsOf(halves[1])) {
      query.add(option(uri.withText(pair), exchange));
    }
    return query.toString();
  }

  /** The host of an HTTP URI as {@link #fill} makes it, if untrusted data chooses that. */
  static @Nullable String hostFromData(UriText given, Exchange exchange) {
    UriText uri = decoded(given);
    UrlBuilder url = new UrlBuilder();
    String text = uri.text().replaceFirst("(?i)^(https?:(//)?)+", "//");
    int end = 0;
    for (Matcher slot = UriText.SLOT.matcher(text); slot.find(); end = slot.end()) {
      url.appendWritten(text.substring(end, slot.start()));
      url.append(uri.valueAt(slot), uri.valueAt(slot).text(exchange));
    }
    url.appendWritten(text.substring(end));
    return url.hostFromData();
  }

  private static String option(UriText pair, Exchange exchange) {
    String[] sides = pair.text().split("=", 2);
    Matcher inName = UriText.SLOT.matcher(sides[0]);
    if (inName.find()) {
      Value value = pair.valueAt(inName);
      throw value.unfit(value.text(exchange), "cannot be the name of an option.");
    } else if (sides.length < 2 || !UriText.SLOT.matcher(sides[1]).find()) {
      return pair.text();
    }
    UriText written = pair.withText(sides[1]);
    refuse(NOT_IN_OPTION, written, exchange);
    if (HttpTarget.insideRaw(sides[1]) == null) {
      if (UriText.SLOT
          .matcher(sides[1])
          .results()
          .noneMatch(slot -> NEEDS_RAW.matcher(pair.valueAt(slot).text(exchange)).find())) {
        return pair.fill(value -> value.text(exchange));
      }
      written = pair.withText("RAW(" + decoded(sides[1].replace('+', ' ')) + ")");
    }
    refuse(NOT_IN_RAW, written, exchange);
    return sides[0] + "=" + written.fill(value -> value.text(exchange));
  }

  /** Camel would undo the author's urlEncode before it reads the URI. */
  private static UriText decoded(UriText uri) {
    return new UriText(uri.text(), uri.values().stream().map(CamelUri::decoded).toList());
  }

  private static Value decoded(Value value) {
    return value.kind() == Kind.ENCODED
        ? new Value(value.source(), decoded(String.valueOf(value.content())), Kind.DATA)
        : value;
  }

  private static String decoded(String text) {
    return PercentCodec.decode(text, StandardCharsets.UTF_8);
  }

  /** Looks at the values together, since two of them may stand side by side. */
  private static void refuse(Pattern barred, UriText part, Exchange exchange) {
    StringBuilder values = new StringBuilder();
    int end = 0;
    for (Matcher slot = UriText.SLOT.matcher(part.text()); slot.find(); end = slot.end()) {
      Value value = part.valueAt(slot);
      String text = value.text(exchange);
      if (slot.start() > end) {
        values.setLength(0);
      }
      // A poll leaves the file language to its endpoint.
      Matcher found = barred.matcher(values.append(text.equals(value.source()) ? "" : text));
      if (found.find()) {
        throw value.unfit(
            text, "cannot go into an endpoint's URI: it has '" + found.group() + "'.");
      }
    }
  }
}
