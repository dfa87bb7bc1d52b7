package dev.triage.util;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.policy.Reason;
import jakarta.jms.Destination;
import java.io.UncheckedIOException;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;

/** JSON that keeps decimals exact. */
public final class Json {
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN);

  private static final ObjectMapper BODIES =
      MAPPER
          .copy()
          .registerModule(
              new SimpleModule()
                  .addSerializer(Destination.class, ToStringSerializer.instance)
                  .addSerializer(TemporalAccessor.class, ToStringSerializer.instance)
                  .addSerializer(TemporalAmount.class, ToStringSerializer.instance));

  private Json() {}

  /** A route's body, for a partner or a requester. Not for what is stored or hashed. */
  public static String writeBody(Object body) {
    try {
      return BODIES.writeValueAsString(body);
    } catch (JsonProcessingException e) {
      throw new UnprocessableMessageException(
          Reason.UNREADABLE, "The body cannot be written as JSON: " + e.getOriginalMessage());
    }
  }

  public static String write(Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static <T> T read(String json, Class<T> type) {
    try {
      return MAPPER.readValue(json, type);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
