package dev.triage.messaging.artemis;

import dev.triage.messaging.InboundMessage;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.utils.collections.TypedProperties;

/**
 * Artemis takes about 100 KB of properties, and a dead letter's history alone can be more. The
 * largest then go behind the body, where a reader of text or of a map does not look. It is stored.
 */
final class Spill {
  /** How many of the body's last bytes are properties. */
  private static final String LENGTH = "triageSpilled";

  private static final int MOST_BYTES = 90 << 10;

  private Spill() {}

  /**
   * Takes off the message the properties that do not fit, and returns what is to follow its body.
   */
  static byte[] of(ClientMessage message) {
    if (message.getHeadersAndPropertiesEncodeSize() <= MOST_BYTES) {
      return new byte[0];
    }
    List<SimpleString> names = new ArrayList<>(message.getPropertyNames());
    names.sort(Comparator.comparingLong(name -> -sizeOf(message.getObjectProperty(name))));
    TypedProperties spilled = new TypedProperties();
    for (SimpleString name : names) {
      if (message.getHeadersAndPropertiesEncodeSize() > MOST_BYTES) {
        TypedProperties.setObjectProperty(name, message.removeProperty(name), spilled);
      }
    }
    ByteBuf bytes = Unpooled.buffer();
    spilled.encode(bytes);
    message.putIntProperty(LENGTH, bytes.readableBytes());
    return ByteBufUtil.getBytes(bytes);
  }

  /** Undoes it. A length that a sender made up is left alone. */
  static void restore(Map<String, Object> properties, Content body) {
    if (properties.get(LENGTH) instanceof Integer length
        && length <= Math.min(body.size(), InboundMessage.SIZE_LIMIT)) {
      try {
        properties.putAll(CoreBody.mapIn(body.end(length)));
        properties.remove(LENGTH);
        body.dropEnd(length);
      } catch (IOException | RuntimeException | OutOfMemoryError notOurs) {
        // It stays a property like any other.
      }
    }
  }

  /** About how many bytes a property's value takes. */
  static long sizeOf(Object value) {
    if (value instanceof byte[] bytes) {
      return bytes.length;
    }
    return value instanceof CharSequence text ? 2L * text.length() : Long.BYTES;
  }
}
