package dev.triage.camel.mapping;

import dev.triage.camel.uri.DeclaredCharset;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** What a JSON parser needs done to a body first. */
public final class JsonInput {
  private JsonInput() {}

  /** Text without a byte order mark, and the message's bytes in the charset that it declares. */
  public static @Nullable Object of(@Nullable Object body, Exchange exchange) {
    if (body instanceof String text) {
      return DeclaredCharset.withoutByteOrderMark(text);
    }
    String declared = body instanceof byte[] bytes ? DeclaredCharset.textOf(bytes, exchange) : null;
    return declared == null ? body : declared;
  }
}
