package dev.triage.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.re2j.Pattern;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.Objects;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.spi.LoggingEventBuilder;

/** Decodes text, cuts it short, and makes short names from it. */
public final class Text {
  /** A dead letter keeps no more than this of a request or a response. */
  public static final int EVIDENCE = 8 * 1024;

  // Crockford's alphabet: no letter that could be read as a digit.
  private static final String ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";

  private static final Pattern SPACE = Pattern.compile("\\s+");

  private Text() {}

  /** At most so many bytes of UTF-8, cut between characters and ending in an ellipsis if cut. */
  public static String cut(String text, int bytes) {
    if (text.length() <= bytes / 3 || fitting(text, bytes) == text.length()) {
      return text;
    }
    return text.substring(0, fitting(text, bytes - 3)) + "…";
  }

  private static int fitting(String text, int bytes) {
    CharBuffer chars = CharBuffer.wrap(text);
    UTF_8
        .newEncoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .encode(chars, ByteBuffer.allocate(bytes), true);
    return chars.position();
  }

  /** A name of up to 32 characters for these parts, with five bits of their hash in each. */
  public static String name(int length, String... parts) {
    byte[] hash = DigestUtils.sha256(String.join("\0", parts));
    StringBuilder name = new StringBuilder(length);
    for (int i = 0; i < length; i++) {
      name.append(ALPHABET.charAt(hash[i] & 31));
    }
    return name.toString();
  }

  public static String oneLine(String text) {
    return SPACE.matcher(text).replaceAll(" ").strip();
  }

  /** At most so many characters, ending in an ellipsis if any were left off. */
  public static String shorten(String text, int limit) {
    if (text.length() <= limit) {
      return text;
    }
    int end = Character.isHighSurrogate(text.charAt(limit - 2)) ? limit - 2 : limit - 1;
    return text.substring(0, end) + "…";
  }

  /** The start of a body as text, or a note that it is not text. */
  public static String preview(byte[] bytes, Charset charset, int limit) {
    return Objects.requireNonNullElse(
        decode(bytes, charset, limit), "(" + bytes.length + " bytes, not text)");
  }

  /** The start of a body as text, or null if it is not text. */
  public static @Nullable String decode(byte[] bytes, Charset charset, int limit) {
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
    return decode(bytes, UTF_8, bytes.length);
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
