package dev.triage.camel;

import static dev.triage.model.MessageKeys.WHOLE_QUEUE;
import static dev.triage.model.UnprocessableMessageException.unreadable;
import static org.apache.camel.util.StringHelper.startsWithIgnoreCase;

import dev.triage.camel.uri.DeclaredCharset;
import dev.triage.camel.uri.KeyText;
import dev.triage.config.Order;
import dev.triage.deadletter.Origin;
import dev.triage.delivery.FeedPlan;
import dev.triage.messaging.InboundMessage;
import dev.triage.model.MessageKeys;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.partner.errors.Exceptions;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.support.DefaultExchange;

/**
 * Reads a JMS message into an exchange. What cannot be read is {@link
 * UnprocessableMessageException}.
 */
public final class MessageReader {
  private static final int LONGEST_KEY = 1_000;

  private MessageReader() {}

  public static MessageKeys keys(CamelFeed feed, InboundMessage message, Origin origin) {
    FeedPlan plan = feed.plan();
    Order order = plan.settings().order();
    try {
      String entity = message.group();
      if (feed.key() != null) {
        entity = value("key", new KeyText(feed.key()), exchange(feed, message, origin));
      } else if (order == Order.STRICT) {
        entity = WHOLE_QUEUE;
      } else if (order == Order.VERSION && entity == null) {
        throw unreadable("The message has no JMSXGroupID, and its feed has no `key`.");
      }
      if (entity != null && entity.length() > LONGEST_KEY) {
        throw unreadable("The message's key is longer than " + LONGEST_KEY + " characters.");
      }
      String line = order == Order.STRICT ? WHOLE_QUEUE : entity;
      return new MessageKeys(plan.isOrdered() ? line : null, entity, null);
    } catch (UnprocessableMessageException e) {
      return new MessageKeys(null, null, e.why());
    }
  }

  static String value(String name, Expression expression, Exchange exchange) {
    return valueOf("The feed's `" + name + "`", expression, exchange);
  }

  /** {@code setting} starts the sentence that says why there is no value. */
  static String valueOf(String setting, Expression expression, Exchange exchange) {
    String value;
    try {
      value = expression.evaluate(exchange, String.class);
    } catch (OutOfMemoryError e) {
      throw e; // Other messages may be to blame.
    } catch (RuntimeException | Error e) {
      throw unreadable(setting + " fails: " + Exceptions.describe(e).message());
    }
    if (value == null || value.isBlank()) {
      throw unreadable(setting + " comes out empty for this message.");
    }
    return value;
  }

  public static Exchange exchange(CamelFeed feed, InboundMessage message, Origin origin) {
    if (message.size() > InboundMessage.SIZE_LIMIT) {
      throw unreadable("The message is over the limit of 32 MB.");
    }
    Exchange exchange = DefaultExchange.newFromEndpoint(feed.from());
    try {
      exchange.getIn().setBody(body(message));
      headers(message, origin, exchange.getIn().getHeaders());
      DeclaredCharset.note(exchange);
    } catch (IOException | RuntimeException e) {
      throw e instanceof UnprocessableMessageException known
          ? known
          : unreadable("The message cannot be read: " + Exceptions.describe(e).message());
    }
    return exchange;
  }

  /** A message without a body gets an empty one, so that its request keeps its method. */
  private static Object body(InboundMessage message) throws IOException {
    Object body = Objects.requireNonNullElse(message.body(), "");
    // An XML parser skips a byte order mark in bytes, but not in text.
    return body instanceof String text && text.startsWith("\uFEFF<") ? text.substring(1) : body;
  }

  private static void headers(InboundMessage message, Origin origin, Map<String, Object> headers) {
    for (Map.Entry<String, Object> property : message.properties().entrySet()) {
      // A sender that uses Camel spells hyphens and dots this way.
      String name = property.getKey().replace("_HYPHEN_", "-").replace("_DOT_", ".");
      if (!steersCamel(name) && !(origin.isReplay() && Origin.isOwnProperty(name))) {
        headers.put(name, property.getValue());
      }
    }
    headers.putAll(message.headers());
  }

  public static boolean steersCamel(String header) {
    return startsWithIgnoreCase(header, "Camel")
        || startsWithIgnoreCase(header, "org.apache.camel");
  }
}
