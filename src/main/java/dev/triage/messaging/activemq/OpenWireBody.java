package dev.triage.messaging.activemq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.messaging.Body;
import dev.triage.messaging.client.Previews;
import jakarta.jms.JMSException;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import java.util.TreeMap;
import java.util.zip.InflaterInputStream;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQObjectMessage;
import org.apache.activemq.command.ActiveMQStreamMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.util.ByteSequence;
import org.apache.commons.codec.digest.DigestUtils;

/** Reads a body from the bytes that ActiveMQ stores, and leaves the message as it is. */
final class OpenWireBody {
  private OpenWireBody() {}

  /** Up to about {@code limit} bytes of the body. */
  static Body preview(ActiveMQMessage message, int limit) {
    ActiveMQMessage copy = stored(message);
    String type = typeOf(copy);
    ByteSequence content = copy.getContent();
    if (content == null) {
      return new Body(type, 0, false, "", true);
    }
    long size =
        content.length - (copy instanceof ActiveMQTextMessage && !copy.isCompressed() ? 4L : 0L);
    try (InputStream in = open(copy)) {
      byte[] start =
          in.readNBytes(copy instanceof ActiveMQMapMessage ? Previews.LARGEST_MAP : limit);
      boolean whole = in.read() < 0;
      if (copy instanceof ActiveMQTextMessage textMessage) {
        String read = whole ? textMessage.getText() : new String(start, UTF_8);
        return new Body(type, size, false, Objects.requireNonNullElse(read, ""), whole);
      }
      if (copy instanceof ActiveMQMapMessage map && whole) {
        TreeMap<String, Object> entries = new TreeMap<>();
        for (String name : map.getContentMap().keySet()) {
          entries.put(name, map.getObject(name));
        }
        return Previews.ofMap(entries, size, limit);
      }
      return Previews.ofBytes(
          type, size, Arrays.copyOf(start, Math.min(limit, start.length)), whole);
    } catch (IOException | JMSException | RuntimeException unreadable) {
      int length = Math.min(limit, content.length);
      byte[] raw = Arrays.copyOfRange(content.data, content.offset, content.offset + length);
      return Previews.binary(type, size, raw, length == content.length);
    }
  }

  /** The same for the same body, whether or not it is compressed or has been read. */
  static String fingerprint(ActiveMQMessage message) {
    MessageDigest digest = DigestUtils.getSha256Digest();
    ActiveMQMessage copy = stored(message);
    ByteSequence content = copy.getContent();
    if (content != null) {
      try (InputStream in = open(copy)) {
        byte[] buffer = new byte[2048];
        int read = in.read(buffer);
        for (long total = 0;
            read > 0 && total < Body.LARGEST;
            total += read, read = in.read(buffer)) {
          digest.update(buffer, 0, read);
        }
      } catch (IOException unreadable) {
        digest.update(content.data, content.offset, content.length);
      }
    }
    return HexFormat.of().formatHex(digest.digest(), 0, 16);
  }

  private static ActiveMQMessage stored(ActiveMQMessage message) {
    ActiveMQMessage copy = (ActiveMQMessage) message.copy();
    copy.storeContent();
    return copy;
  }

  // ActiveMQ writes a length before text, inside any compression, and before compressed bytes.
  private static InputStream open(ActiveMQMessage message) throws IOException {
    ByteSequence content = message.getContent();
    InputStream in = new ByteArrayInputStream(content.data, content.offset, content.length);
    if (message.isCompressed() && message instanceof ActiveMQBytesMessage) {
      // The client compresses its whole buffer, so there is padding after the length.
      int length = Math.min(new DataInputStream(in).readInt(), Body.LARGEST + 1);
      try (InputStream inflated = new InflaterInputStream(in)) {
        return new ByteArrayInputStream(inflated.readNBytes(Math.max(0, length)));
      }
    } else if (message.isCompressed()) {
      in = new InflaterInputStream(in);
    }
    in.skipNBytes(message instanceof ActiveMQTextMessage ? 4 : 0);
    return in;
  }

  private static String typeOf(ActiveMQMessage message) {
    if (message instanceof ActiveMQTextMessage) {
      return "text";
    } else if (message instanceof ActiveMQBytesMessage) {
      return "bytes";
    } else if (message instanceof ActiveMQMapMessage) {
      return "map";
    } else if (message instanceof ActiveMQObjectMessage) {
      return "object";
    }
    return message instanceof ActiveMQStreamMessage ? "stream" : "empty";
  }

  /** See {@link dev.triage.messaging.InboundMessage#size}. */
  static long size(ActiveMQMessage message, long limit) {
    long onTheWire = PrefetchLimit.bytesOf(message);
    ByteSequence content = message.getContent();
    if (!message.isCompressed() || content == null) {
      return onTheWire;
    }
    int prefix = message instanceof ActiveMQBytesMessage ? Integer.BYTES : 0;
    try (InputStream inflated =
        new InflaterInputStream(
            new ByteArrayInputStream(
                content.data, content.offset + prefix, content.length - prefix))) {
      return onTheWire + inflated.skip(limit + 1);
    } catch (IOException e) {
      return onTheWire; // Reading it will fail in the same way, and say so.
    }
  }
}
