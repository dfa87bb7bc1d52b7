package dev.triage.camel.uri;

import static dev.triage.model.UnprocessableMessageException.unreadable;

import dev.triage.model.UnprocessableMessageException;
import dev.triage.util.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's URI, or a list of them, with the values of one message kept apart from what the
 * route's author wrote. Only the author's text is ever parsed.
 *
 * @param text what the author wrote, with a slot for each value
 */
public record UriText(String text, List<Value> values) {
  /** URL encoding leaves a slot as it is, and no message can spell one. */
  private static final String MARK = "~" + UUID.randomUUID().toString().substring(0, 8) + "~";

  public static final Pattern SLOT = Pattern.compile(MARK + "(\\d+)~");
  static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):(?=\\S)");

  public enum Kind {
    DATA,
    /** It has been through urlEncode. */
    ENCODED,
    /** It goes into a URL as it is. */
    RAW,
    /** The route's own code or settings gave it, so it may name an endpoint. */
    CODE
  }

  /** What an expression gave. {@code source} is the expression as written. */
  public record Value(String source, @Nullable Object content, Kind kind) {
    public String text(Exchange exchange) {
      return content == null ? "" : ValueText.of(content, ",", exchange);
    }

    /** As Simple puts it into a longer text. */
    public String simpleText(Exchange exchange) {
      String text =
          exchange.getContext().getTypeConverter().convertTo(String.class, exchange, content);
      return text == null ? "" : text;
    }

    public UnprocessableMessageException unfit(String text, String why) {
      return unreadable(
          "%s comes out as '%s', which %s".formatted(source, Text.shorten(text, 100), why));
    }
  }

  public static UriText written(String text) {
    return new UriText(text, List.of());
  }

  public static String slot(int index) {
    return MARK + index + "~";
  }

  static int indexOf(MatchResult slot) {
    return Integer.parseInt(slot.group(1));
  }

  public Value valueAt(MatchResult slot) {
    return values.get(indexOf(slot));
  }

  /** Another text with the same values, such as a part of this one. */
  public UriText withText(String other) {
    return new UriText(other, values);
  }

  public UriText followedBy(UriText rest) {
    List<Value> all = new ArrayList<>(values);
    all.addAll(rest.values);
    return new UriText(
        text + SLOT.matcher(rest.text).replaceAll(slot -> slot(values.size() + indexOf(slot))),
        all);
  }

  public String fill(Function<Value, String> spelling) {
    return SLOT.matcher(text)
        .replaceAll(slot -> Matcher.quoteReplacement(spelling.apply(valueAt(slot))));
  }
}
