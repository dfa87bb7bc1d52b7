package dev.triage.camel.uri;

import static dev.triage.model.UnprocessableMessageException.unreadable;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.Module;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.triage.call.MissingReply;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.util.Text;
import jakarta.jms.Destination;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.camel.Exchange;
import org.apache.camel.StreamCache;
import org.apache.camel.support.ObjectHelper;
import org.fusesource.hawtbuf.UTF8Buffer;
import org.jspecify.annotations.Nullable;

/** A value of any type as the text that a partner expects, where Java's own would not do. */
public final class ValueText {
  /** Written out, 1e999999999 would fill the heap. */
  private static final int LARGEST_SCALE = 1000;

  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN)
          .registerModule(
              new SimpleModule()
                  .addSerializer(Destination.class, ToStringSerializer.instance)
                  .addSerializer(TemporalAccessor.class, ToStringSerializer.instance))
          .registerModule(jsonModule());

  private ValueText() {}

  /**
   * {@code separator} goes between the items of a list. Throws {@link
   * UnprocessableMessageException} if it has no text.
   */
  public static String of(Object value, String separator, Exchange exchange) {
    if (value instanceof String text) {
      return text;
    } else if (value instanceof Number number) {
      return of(number);
    } else if (value instanceof MissingReply reply) {
      throw reply.exception();
    } else if (value instanceof JsonNode node) {
      return node.isValueNode() ? node.asText() : json(node);
    } else if (value instanceof Map || value instanceof Map.Entry) {
      return json(value);
    } else if (value instanceof byte[] bytes) {
      return of(bytes, exchange);
    } else if (value instanceof UTF8Buffer) {
      return value.toString();
    } else if (isList(value)) {
      StringJoiner items = new StringJoiner(separator);
      for (Object item : ObjectHelper.createIterable(value)) {
        items.add(item == null ? "" : of(item, separator, exchange));
      }
      return items.toString();
    }
    String date = dateOf(value);
    return date == null ? converted(value, exchange) : date;
  }

  /** With no exponent, and for a double or a float with the fewest digits that identify it. */
  public static String of(Number number) {
    if (number instanceof BigDecimal decimal) {
      return Math.abs((long) decimal.scale()) > LARGEST_SCALE
          ? decimal.toString()
          : decimal.toPlainString();
    }
    String text = number.toString();
    if (number instanceof Double wide) {
      text = NumberOutput.toString(wide, true);
    } else if (number instanceof Float narrow) {
      text = NumberOutput.toString(narrow, true);
    }
    return text.contains("E") ? new BigDecimal(text).stripTrailingZeros().toPlainString() : text;
  }

  private static String of(byte[] bytes, Exchange exchange) {
    String text = DeclaredCharset.textOf(bytes, exchange);
    text = text == null ? Text.utf8(bytes) : text;
    if (text == null) {
      throw unreadable(
          "Bytes that are not UTF-8 cannot go out as text. Write ${base64Encode(...)} around them.");
    }
    return text;
  }

  private static String converted(Object value, Exchange exchange) {
    // Camel would remember toString as the converter for Object, and then use it for other types.
    String text =
        value.getClass() == Object.class
            ? null
            : exchange.getContext().getTypeConverter().convertTo(String.class, exchange, value);
    if (value instanceof StreamCache cache) {
      cache.reset();
    }
    String type = value.getClass().getName();
    if (text == null || text.equals(type + "@" + Integer.toHexString(value.hashCode()))) {
      throw unreadable("A " + type + " cannot go out as text. Marshal or convert it first.");
    }
    return text;
  }

  public static boolean isList(Object value) {
    return value instanceof Collection
        || (value.getClass().isArray() && !(value instanceof byte[]));
  }

  /** In ISO 8601, with its seconds even when they are zero. Null if it is no date or time. */
  public static @Nullable String dateOf(Object value) {
    if (value instanceof java.sql.Date || value instanceof java.sql.Time) {
      return value.toString();
    } else if (value instanceof Date || value instanceof Calendar) {
      return String.valueOf(instantOf(value));
    } else if (value instanceof ZonedDateTime || value instanceof OffsetDateTime) {
      return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format((Temporal) value);
    } else if (value instanceof LocalDateTime local) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local);
    }
    return value instanceof Temporal ? value.toString() : null;
  }

  /** Null if the value is no point in time. */
  public static @Nullable Instant instantOf(Object value) {
    if (value instanceof Date date) {
      return date instanceof java.sql.Date || date instanceof java.sql.Time
          ? null
          : date.toInstant();
    } else if (value instanceof Calendar calendar) {
      return calendar.toInstant();
    }
    return value instanceof Temporal time && time.isSupported(ChronoField.INSTANT_SECONDS)
        ? Instant.from(time)
        : null;
  }

  public static String json(Object value) {
    try {
      return JSON.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw unreadable("A value has no JSON form: " + e.getOriginalMessage());
    }
  }

  /** Makes Jackson write these types as {@link ValueText} does. */
  public static Module jsonModule() {
    JsonSerializer<Number> number =
        new JsonSerializer<>() {
          @Override
          public void serialize(Number value, JsonGenerator out, SerializerProvider all)
              throws IOException {
            if (Double.isFinite(value.doubleValue())) {
              out.writeNumber(new BigDecimal(of(value)));
            } else {
              out.writeString(value.toString());
            }
          }
        };
    JsonSerializer<Temporal> time =
        new JsonSerializer<>() {
          @Override
          public void serialize(Temporal value, JsonGenerator out, SerializerProvider all)
              throws IOException {
            out.writeString(dateOf(value));
          }
        };
    return new SimpleModule("ValueText")
        .addSerializer(Double.class, number)
        .addSerializer(Float.class, number)
        .addSerializer(Temporal.class, time)
        .addSerializer(TemporalAmount.class, ToStringSerializer.instance)
        .addSerializer(UTF8Buffer.class, ToStringSerializer.instance);
  }
}
