package dev.triage.app;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.triage.util.Printable;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.slf4j.event.KeyValuePair;

/**
 * A log event as a short line or as JSON. Each text is masked before it is escaped, since an
 * escaped credential would no longer be recognised. No text can begin a line of its own.
 */
final class LogLayout extends LayoutBase<ILoggingEvent> {
  private static final Pattern UNQUOTED = Pattern.compile("[\\w.:/@*-]+");
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS").withZone(ZoneId.systemDefault());

  private final boolean json;
  private final UnaryOperator<String> mask;

  LogLayout(boolean json, UnaryOperator<String> mask) {
    this.json = json;
    this.mask = mask;
  }

  @Override
  public String doLayout(ILoggingEvent event) {
    List<KeyValuePair> pairs =
        Objects.requireNonNullElse(event.getKeyValuePairs(), List.<KeyValuePair>of()).stream()
            .filter(pair -> pair.value != null)
            .toList();
    String message = mask.apply(String.valueOf(event.getFormattedMessage()).strip());
    IThrowableProxy thrown = event.getThrowableProxy();
    String trace = thrown == null ? "" : mask.apply(ThrowableProxyUtil.asString(thrown));
    return json ? json(event, message, pairs, trace) : text(event, message, pairs, trace);
  }

  private String text(ILoggingEvent event, String message, List<KeyValuePair> pairs, String trace) {
    StringBuilder line = new StringBuilder(TIME.format(event.getInstant()));
    line.append(' ').append((event.getLevel() + " ").substring(0, 5)).append(' ');
    line.append(Printable.line(message));
    String gap = "  ";
    for (KeyValuePair pair : pairs) {
      String value = mask.apply(pair.value.toString());
      line.append(gap).append(pair.key).append('=');
      line.append(UNQUOTED.matcher(value).matches() ? value : quote(value));
      gap = " ";
    }
    trace
        .lines()
        .forEach(part -> line.append("\n    ").append(Printable.line(part.replace("\t", "  "))));
    return line.append('\n').toString();
  }

  private String json(ILoggingEvent event, String message, List<KeyValuePair> pairs, String trace) {
    StringBuilder line = new StringBuilder("{\"time\":\"").append(event.getInstant());
    line.append("\",\"level\":\"").append(event.getLevel());
    line.append("\",\"logger\":").append(quote(mask.apply(event.getLoggerName())));
    line.append(",\"message\":").append(quote(message));
    for (KeyValuePair pair : pairs) {
      boolean whole = pair.value instanceof Integer || pair.value instanceof Long;
      line.append(',').append(quote(pair.key)).append(':');
      line.append(whole ? pair.value : quote(mask.apply(pair.value.toString())));
    }
    if (!trace.isEmpty()) {
      line.append(",\"exception\":").append(quote(trace));
    }
    return line.append("}\n").toString();
  }

  private static String quote(String text) {
    return '"'
        + Printable.line(new String(JsonStringEncoder.getInstance().quoteAsString(text)))
        + '"';
  }
}
