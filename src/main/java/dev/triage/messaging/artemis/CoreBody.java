package dev.triage.messaging.artemis;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import dev.triage.messaging.Body;
import dev.triage.messaging.client.Previews;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.policy.Reason;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.utils.DataConstants;
import org.apache.activemq.artemis.utils.collections.TypedProperties;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * A body in Core's encoding, whichever protocol its sender used.
 *
 * @param type one of the types in Core's {@code Message}
 */
record CoreBody(byte type, Content content) {
  /** Text has a byte that says that it is not null, and then its length. */
  private static final int BEFORE_TEXT = 5;

  static final CoreBody EMPTY = new CoreBody(Message.DEFAULT_TYPE, Content.of(new byte[0]));

  /** Of a String or a byte array. */
  static CoreBody of(Object body) {
    if (body instanceof byte[] bytes) {
      return new CoreBody(Message.BYTES_TYPE, Content.of(bytes));
    }
    byte[] text = SimpleString.of((String) body).getData();
    ByteBuffer stored = ByteBuffer.allocate(BEFORE_TEXT + text.length);
    stored.put(DataConstants.NOT_NULL).putInt(text.length).put(text);
    return new CoreBody(Message.TEXT_TYPE, Content.of(stored.array()));
  }

  private String typeName() {
    return switch (type) {
      case Message.TEXT_TYPE -> "text";
      case Message.MAP_TYPE -> "map";
      case Message.OBJECT_TYPE -> "object";
      case Message.STREAM_TYPE -> "stream";
      default -> type != Message.BYTES_TYPE && content.size() == 0 ? "empty" : "bytes";
    };
  }

  /** See {@link dev.triage.messaging.InboundMessage#body}. */
  @Nullable Object decode() {
    String name = typeName();
    if (name.equals("object") || name.equals("stream")) {
      throw new UnprocessableMessageException(
          Reason.UNREADABLE,
          "Triage does not open a message of the type %s. Send text, bytes or a map."
              .formatted(name));
    }
    byte[] bytes = content.start(content.size());
    if (name.equals("bytes")) {
      return bytes;
    } else if (bytes.length == 0) {
      return null;
    }
    return name.equals("map")
        ? mapIn(bytes)
        : Objects.toString(
            SimpleString.readNullableSimpleString(Unpooled.wrappedBuffer(bytes)), null);
  }

  static Map<String, Object> mapIn(byte[] stored) {
    TypedProperties entries = new TypedProperties();
    entries.decode(Unpooled.wrappedBuffer(stored));
    Map<String, Object> map = new HashMap<>();
    entries.forEach(
        (name, value) ->
            map.put(name.toString(), value instanceof SimpleString ? value.toString() : value));
    return map;
  }

  /** Up to about {@code limit} bytes of it, or characters of text. */
  Body preview(int limit) {
    long size = content.size();
    if (type == Message.TEXT_TYPE) {
      byte[] start = content.start(BEFORE_TEXT + 2L * limit);
      int from = Math.min(BEFORE_TEXT, start.length);
      String text = new String(start, from, start.length - from, UTF_16LE);
      return new Body("text", size - from, false, text, start.length == size);
    }
    if (type == Message.MAP_TYPE && size <= Previews.LARGEST_MAP) {
      try {
        return Previews.ofMap(mapIn(content.start(size)), size, limit);
      } catch (RuntimeException unreadable) {
        // It is shown as it is stored.
      }
    }
    return size == 0
        ? new Body(typeName(), 0, false, "", true)
        : Previews.ofBytes(typeName(), size, content.start(limit), size <= limit);
  }

  String fingerprint() {
    try {
      return HexFormat.of().formatHex(DigestUtils.sha256(content.open()), 0, 16);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
