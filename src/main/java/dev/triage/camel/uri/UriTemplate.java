package dev.triage.camel.uri;

import static dev.triage.camel.definition.Definitions.compile;

import dev.triage.camel.uri.UriText.Kind;
import dev.triage.camel.uri.UriText.Value;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.StreamCache;
import org.apache.camel.model.language.ExpressionDefinition;
import org.apache.camel.reifier.language.ExpressionReifier;

/**
 * An expression that gives a URI, taken apart so that each message yields a {@link UriText}.
 *
 * @param text what the author wrote, with a slot for each of the expressions in it
 */
public record UriTemplate(String text, List<Slot> slots) {
  /** Languages whose result the author has computed, and not just picked from the message. */
  private static final Set<String> CODE = Set.of("bean", "ref", "groovy", "java", "joor");

  private static final Pattern CODE_FUNCTION =
      Pattern.compile("\\$(simple)?\\{(bean|properties|env|sysenv|sys|ref)[:.]");

  /** With these, Simple does more than to join its text and its values. */
  private static final Pattern OPERATOR =
      Pattern.compile("\\s(\\?:|\\??~>)\\s|~(\\+\\+|--)(\\s|$)|^\\$init\\{|^resource:");

  record Slot(String source, Expression expression, Kind kind) {}

  static UriTemplate of(CamelContext camel, ExpressionDefinition written) {
    String language = String.valueOf(camel.resolvePropertyPlaceholders(written.getLanguage()));
    boolean constant = "constant".equals(language);
    if ((constant || language.startsWith("simple")) && written.getExpression() != null) {
      String text = camel.resolvePropertyPlaceholders(written.getExpression());
      text = text == null ? "" : text.strip();
      if (!constant) {
        return ofSimple(camel, language, text);
      } else if (!text.startsWith("resource:")) {
        return new UriTemplate(text, List.of());
      }
    }
    Expression whole = ExpressionReifier.reifier(camel, written).createExpression();
    return ofWhole(written.toString(), whole, constant || CODE.contains(language));
  }

  /** For the {@code uri} of a toD, which is Simple unless it names another language. */
  static UriTemplate ofUri(CamelContext camel, String simple, String uri, Expression whole) {
    if (!uri.startsWith("language:") || uri.startsWith("language:simple:")) {
      return ofSimple(camel, simple, uri.replaceFirst("^language:simple:", ""));
    }
    String language = uri.split(":", 3)[1];
    return ofWhole(uri, whole, language.equals("constant") || CODE.contains(language));
  }

  static UriTemplate ofSimple(CamelContext camel, String simple, String written) {
    List<String> sources = new ArrayList<>();
    String text = withSlots(written, sources);
    if (OPERATOR.matcher(text).find()) {
      return ofWhole(written, compile(camel, simple, written), false);
    }
    return new UriTemplate(
        text,
        sources.stream()
            .map(source -> new Slot(source, compile(camel, simple, source), kindOf(source)))
            .toList());
  }

  private static UriTemplate ofWhole(String source, Expression whole, boolean code) {
    return new UriTemplate(
        UriText.slot(0), List.of(new Slot(source, whole, code ? Kind.CODE : Kind.DATA)));
  }

  private static Kind kindOf(String source) {
    if (source.matches("(?s)\\$(simple)?\\{urlRaw\\(.*")) {
      return Kind.RAW;
    }
    return CODE_FUNCTION.matcher(source).lookingAt() ? Kind.CODE : Kind.DATA;
  }

  /** The text with a slot for each expression, whose own ? and & would mislead a parser. */
  public static String withSlots(String written, List<String> sources) {
    StringBuilder result = new StringBuilder();
    int depth = 0;
    int start = 0;
    for (int i = 0; i < written.length(); i++) {
      char c = written.charAt(i);
      if (depth == 0 && !written.startsWith("${", i) && !written.startsWith("$simple{", i)) {
        result.append(c);
      } else if (depth == 0) {
        start = i;
        i = written.indexOf('{', i);
        depth = 1;
      } else if (c == '{') {
        depth++;
      } else if (c == '}' && --depth == 0) {
        result.append(UriText.slot(sources.size()));
        sources.add(written.substring(start, i + 1));
      }
    }
    if (depth > 0) {
      throw new IllegalArgumentException("A ${ in the URI is never closed. Add its }.");
    }
    return result.toString();
  }

  /** Undoes {@link #withSlots}. */
  public static String withSources(String text, List<String> sources) {
    return UriText.SLOT
        .matcher(text)
        .replaceAll(slot -> Matcher.quoteReplacement(sources.get(UriText.indexOf(slot))));
  }

  /** Whether it is one expression and nothing else. */
  boolean isWhole() {
    return text.equals(UriText.slot(0));
  }

  UriText evaluate(Exchange exchange, WrittenUris written) {
    List<Value> values = new ArrayList<>(slots.size());
    for (Slot slot : slots) {
      Object content = slot.expression().evaluate(exchange, Object.class);
      if (!isWhole() && (content instanceof StreamCache || content instanceof InputStream)) {
        content = ValueText.of(content, ",", exchange); // It may be needed twice.
      }
      values.add(
          new Value(
              slot.source(), content, written.isEncoded(content) ? Kind.ENCODED : slot.kind()));
    }
    return new UriText(text, values);
  }
}
