package dev.triage.util;

import com.google.re2j.Pattern;
import dev.triage.delivery.FeedPlan;
import dev.triage.delivery.PendingMessage;
import dev.triage.policy.Failure;
import dev.triage.policy.Reply;
import dev.triage.policy.Thrown;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.spi.LoggingEventBuilder;

/** Failures, bodies and waits as people read them. */
public final class FailureText {
  /** A dead letter keeps no more than this of a request or a reply. */
  public static final int EVIDENCE = 8 * 1024;

  private static final Pattern SPACE = Pattern.compile("\\s+");

  private FailureText() {}

  /** A failure in one line, with the partner's own words. Mask it before cutting it short. */
  public static String error(Failure failure) {
    Reply reply = failure.reply();
    if (reply == null) {
      Thrown thrown = Objects.requireNonNull(failure.thrown());
      return oneLine(thrown.message());
    }
    String said = oneLine(cut(reply.body(), EVIDENCE));
    return "HTTP " + reply.status() + (said.isEmpty() ? "" : ": " + said);
  }

  private static String oneLine(String text) {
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

  /** Names the message on a log line. */
  public static LoggingEventBuilder about(
      FeedPlan plan, PendingMessage held, LoggingEventBuilder line) {
    return line.addKeyValue("feed", plan.name())
        .addKeyValue("correlationId", held.origin.correlationId());
  }
}
