package dev.triage.camel.uri;

import dev.triage.camel.HeaderOrigins;
import dev.triage.camel.uri.UriText.Kind;
import dev.triage.camel.uri.UriText.Value;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * The URIs that a route has written for one message, into a header, a variable or the like. A later
 * step that is given such a text finds here which parts of it are the author's.
 */
public final class WrittenUris {
  private static final int LONGEST = 64 * 1024;
  private static final Pattern DELIMITER = Pattern.compile("\\s*[,;|]\\s*");

  private final HeaderOrigins headers;
  private final Map<String, UriText> byText = new ConcurrentHashMap<>();

  /** By identity: a sender's text may look just the same. */
  private final Set<Object> encoded = Collections.newSetFromMap(new IdentityHashMap<>(0));

  public WrittenUris(HeaderOrigins headers) {
    this.headers = headers;
  }

  /** Returns the text that Simple would make of it. */
  String add(UriText uri, Exchange exchange) {
    String text = uri.fill(value -> value.simpleText(exchange));
    if (text.length() <= LONGEST) {
      byText.put(text, uri);
      // A split may hand each endpoint of a list to a step of its own.
      for (String part : DELIMITER.split(uri.text(), -1)) {
        if (part.length() < uri.text().length() && UriText.SCHEME.matcher(part).lookingAt()) {
          UriText one = uri.withText(part);
          byText.put(one.fill(value -> value.simpleText(exchange)), one);
        }
      }
    }
    return text;
  }

  /** Adds what the route's own code gave, if that is an endpoint or a list of them. */
  public void addFromCode(@Nullable Object result, Exchange exchange) {
    if (result instanceof Object[] list) {
      addFromCode(Arrays.asList(list), exchange);
    } else if (result instanceof Collection<?> list) {
      list.stream().filter(String.class::isInstance).forEach(it -> addFromCode(it, exchange));
    } else if (result instanceof String text && isEndpointOfRoute(text) && find(text) == null) {
      add(UriText.written(text), exchange);
    }
  }

  /** What the author wrote for a text that a value has, or is a list of. Null if it is data. */
  public @Nullable UriText authorsText(Value value, String text) {
    UriText known = find(text);
    if (known != null) {
      return known;
    }
    boolean authors = value.kind() == Kind.CODE ? isEndpointOfRoute(text) : isChoice(value, text);
    return authors ? UriText.written(text) : null;
  }

  /** Code may just hand on one of the sender's properties, or a part of it. */
  private boolean isEndpointOfRoute(String text) {
    return UriText.SCHEME.matcher(text).lookingAt()
        && headers.ofSender().values().stream()
            .noneMatch(sent -> sent instanceof String it && it.contains(text));
  }

  /** Whether the expression spells the text out, as a branch of an iif or as a default. */
  private static boolean isChoice(Value value, String text) {
    return value.source().contains(text)
        && UriText.SCHEME.matcher(text).lookingAt()
        && value.source().matches("(?s).*[,'\"\\s]" + Pattern.quote(text) + "([,'\")}\\s].*)?");
  }

  public @Nullable UriText find(String text) {
    return byText.get(text);
  }

  synchronized void addEncoded(String text) {

    encoded.add(text);
  }

  public synchronized boolean isEncoded(@Nullable Object value) {
    return encoded.contains(value);
  }
}
