package dev.triage.camel.mapping;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.policy.Reason;
import dev.triage.util.Json;
import jakarta.jms.Destination;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;

/** A route's body as JSON, for a partner or a requester. Not for what is stored or hashed. */
public final class JsonBody {
  private static final ObjectMapper MAPPER =
      Json.newMapper()
          .registerModule(
              new SimpleModule()
                  .addSerializer(Destination.class, ToStringSerializer.instance)
                  .addSerializer(TemporalAccessor.class, ToStringSerializer.instance)
                  .addSerializer(TemporalAmount.class, ToStringSerializer.instance));

  private JsonBody() {}

  public static String write(Object body) {
    try {
      return MAPPER.writeValueAsString(body);
    } catch (JsonProcessingException e) {
      throw new UnprocessableMessageException(
          Reason.UNREADABLE, "The body cannot be written as JSON: " + e.getOriginalMessage());
    }
  }
}
