package dev.triage.util;

import com.google.re2j.Pattern;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.spi.LoggingEventBuilder;

/** Bodies and errors, cut to a length that people can read. */
public final class FailureText {
  /** A dead letter keeps no more than this of a request or a reply. */
  public static final int EVIDENCE = 8 * 1024;

  private static final Pattern SPACE = Pattern.compile("\\s+");

  private FailureText() {}

  public static String oneLine(String text) {
    return SPACE.matcher(text).replaceAll(" ").strip();
  }

  public static String cut(String text, int limit) {
    if (text.length() <= limit) {
      return text;
    }
    int end = Character.isHighSurrogate(text.charAt(limit - 2)) ? limit - 2 : limit - 1;
    return text.substring(0, end) + "…";
  }

  /** The start of a body as text, or a note that it is not text. */
  public static String body(byte[] bytes, Charset charset, int limit) {
    return Objects.requireNonNullElse(
        text(bytes, charset, limit), "(" + bytes.length + " bytes, not text)");
  }

  /** The start of a body as text, or null if it is not text. */
  public static @Nullable String text(byte[] bytes, Charset charset, int limit) {
    int length = Math.min(bytes.length, limit);
    CharBuffer text = CharBuffer.allocate(length);
    boolean malformed =
        charset
            .newDecoder()
            .decode(ByteBuffer.wrap(bytes, 0, length), text, length == bytes.length)
            .isError();
    return malformed ? null : text.flip().toString();
  }

  /** Null if the bytes are not UTF-8. */
  public static @Nullable String utf8(byte[] bytes) {
    return text(bytes, StandardCharsets.UTF_8, bytes.length);
  }

  public static String withoutByteOrderMark(String text) {
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  /** Names the message on a log line. */
  public static LoggingEventBuilder about(
      String feed, String correlationId, LoggingEventBuilder line) {
    return line.addKeyValue("feed", feed).addKeyValue("correlationId", correlationId);
  }
}
