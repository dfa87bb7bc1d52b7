package dev.triage.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.messaging.InboundMessage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * A message on a queue.
 *
 * @param content a String, a byte array or a Map
 * @param headers its properties and its JMS headers
 */
public record QueuedMessage(Object content, Map<String, Object> headers) {
  static QueuedMessage of(InboundMessage message) {
    Map<String, Object> headers = new TreeMap<>(message.properties());
    headers.putAll(message.headers());
    try {
      Object content = Objects.requireNonNullElse(message.body(), "");
      return new QueuedMessage(content, Collections.unmodifiableMap(headers));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The content as text. Bytes are read as UTF-8. */
  public String body() {
    return content instanceof byte[] bytes ? new String(bytes, UTF_8) : content.toString();
  }
}
