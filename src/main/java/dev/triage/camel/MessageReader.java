package dev.triage.camel;

import dev.triage.camel.uri.DeclaredCharset;
import dev.triage.camel.uri.KeyText;
import dev.triage.config.Order;
import dev.triage.deadletter.Origin;
import dev.triage.delivery.FeedPlan;
import dev.triage.messaging.activemq.ActiveMqSubscription;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.partner.errors.Exceptions;
import dev.triage.policy.Reason;
import jakarta.jms.BytesMessage;
import jakarta.jms.MapMessage;
import jakarta.jms.TextMessage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Objects;
import java.util.zip.InflaterInputStream;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.component.jms.JmsBinding;
import org.apache.camel.support.DefaultExchange;
import org.fusesource.hawtbuf.UTF8Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a JMS message into an exchange. What cannot be read is {@link
 * UnprocessableMessageException}.
 */
public final class MessageReader {
  static final long SIZE_LIMIT = 32L * 1024 * 1024;

  /**
   * A message's place in the order.
   *
   * @param lane messages of one lane go one at a time; null if it is unordered
   * @param entity what the message is about; null if it names nothing
   * @param unreadable why there is no telling
   */
  public record Keys(@Nullable String lane, @Nullable String entity, @Nullable String unreadable) {
    public static final Keys NONE = new Keys(null, null, null);
  }

  private static final String WHOLE_QUEUE = "(the whole queue)";
  private static final int LONGEST_KEY = 1_000;
  private static final JmsBinding BINDING = new JmsBinding();

  private MessageReader() {}

  public static Keys keys(FeedPlan plan, ActiveMQMessage message, Origin origin) {
    Order order = plan.settings().order();
    try {
      String entity = message.getGroupID();
      if (plan.key() != null) {
        entity = value("key", new KeyText(plan.key()), exchange(plan, message, origin));
      } else if (order == Order.STRICT) {
        entity = WHOLE_QUEUE;
      } else if (order == Order.VERSION && entity == null) {
        throw unreadable("The message has no JMSXGroupID, and its feed has no `key`.");
      }
      if (entity != null && entity.length() > LONGEST_KEY) {
        throw unreadable("The message's key is longer than " + LONGEST_KEY + " characters.");
      }
      String lane = order == Order.STRICT ? WHOLE_QUEUE : entity;
      return new Keys(plan.isOrdered() ? lane : null, entity, null);
    } catch (UnprocessableMessageException e) {
      return new Keys(null, null, e.why());
    }
  }

  static String value(String name, Expression expression, Exchange exchange) {
    String value;
    try {
      value = expression.evaluate(exchange, String.class);
    } catch (OutOfMemoryError e) {
      throw e; // Other messages may be to blame.
    } catch (RuntimeException | Error e) {
      throw unreadable("The feed's `" + name + "` fails: " + Exceptions.describe(e).message());
    }
    if (value == null || value.isBlank()) {
      throw unreadable("The feed's `" + name + "` comes out empty for this message.");
    }
    return value;
  }

  public static Exchange exchange(FeedPlan plan, ActiveMQMessage original, Origin origin) {
    if (size(original) > SIZE_LIMIT) {
      throw unreadable("The message is over the limit of 32 MB.");
    }
    Exchange exchange = DefaultExchange.newFromEndpoint(plan.from());
    try {
      // Reading a message changes it: text replaces its bytes, and a cursor moves.
      ActiveMQMessage message = (ActiveMQMessage) original.copy();
      exchange.getIn().setBody(body(message, exchange));
      headers(message, origin, exchange.getIn().getHeaders());
      DeclaredCharset.note(exchange);
    } catch (IOException | RuntimeException e) {
      throw e instanceof UnprocessableMessageException unfit
          ? unfit
          : unreadable("The message cannot be read: " + Exceptions.describe(e).message());
    }
    return exchange;
  }

  /** A message without a body gets an empty one, so that its request keeps its method. */
  private static Object body(ActiveMQMessage message, Exchange exchange) {
    if (message instanceof TextMessage
        || message instanceof BytesMessage
        || message instanceof MapMessage
        || message.getClass() == ActiveMQMessage.class) {
      Object body = Objects.requireNonNullElse(BINDING.extractBodyFromJms(exchange, message), "");
      // An XML parser skips a byte order mark in bytes, but not in text.
      return body instanceof String text && text.startsWith("\uFEFF<") ? text.substring(1) : body;
    }
    throw unreadable(
        "Triage does not open an "
            + message.getClass().getSimpleName()
            + ". Send text, bytes or a map.");
  }

  private static void headers(ActiveMQMessage message, Origin origin, Map<String, Object> headers)
      throws IOException {
    for (Map.Entry<String, Object> property : message.getProperties().entrySet()) {
      String name = property.getKey();
      Object value = property.getValue();
      if (!steersCamel(name) && !(origin.isReplay() && Origin.isOwnProperty(name))) {
        // A sender that uses Camel spells hyphens and dots this way.
        put(headers, name.replace("_HYPHEN_", "-").replace("_DOT_", "."), value);
      }
    }
    put(headers, "JMSMessageID", message.getJMSMessageID());
    put(headers, "JMSCorrelationID", message.getJMSCorrelationID());
    put(headers, "JMSDestination", message.getJMSDestination());
    put(headers, "JMSReplyTo", message.getJMSReplyTo());
    put(headers, "JMSType", message.getJMSType());
    put(headers, "JMSTimestamp", message.getJMSTimestamp());
    put(headers, "JMSExpiration", message.getJMSExpiration());
    put(headers, "JMSPriority", message.getJMSPriority());
    put(headers, "JMSDeliveryMode", message.getJMSDeliveryMode());
    put(headers, "JMSRedelivered", message.getJMSRedelivered());
    put(headers, "JMSXGroupID", message.getGroupID());
    put(headers, "JMSXUserID", message.getUserID());
  }

  private static void put(Map<String, Object> headers, String name, @Nullable Object value) {
    if (value != null && !steersCamel(name)) {
      headers.put(name, value instanceof UTF8Buffer text ? text.toString() : value);
    }
  }

  public static boolean steersCamel(String header) {
    return header.regionMatches(true, 0, "Camel", 0, 5)
        || header.regionMatches(true, 0, "org.apache.camel", 0, 16);
  }

  /** What a message takes in memory once read, counted no further than just past the limit. */
  public static long size(ActiveMQMessage message) {
    long onTheWire = ActiveMqSubscription.bytesOf(message);
    var content = message.getContent();
    if (!message.isCompressed() || content == null) {
      return onTheWire;
    }
    int prefix = message instanceof BytesMessage ? Integer.BYTES : 0;
    try (InputStream inflated =
        new InflaterInputStream(
            new ByteArrayInputStream(
                content.data, content.offset + prefix, content.length - prefix))) {
      return onTheWire + inflated.skip(SIZE_LIMIT + 1);
    } catch (IOException e) {
      return onTheWire; // Reading it will fail in the same way, and say so.
    }
  }

  private static UnprocessableMessageException unreadable(String why) {
    return new UnprocessableMessageException(Reason.UNREADABLE, why);
  }
}
