package dev.triage.util;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Durations and rates as people write them. A bare number is neither: its unit is a guess. */
public final class Quantities {
  private static final String NUMBER = "(\\d{1,9}(?:\\.\\d{1,9})?)";
  private static final Pattern TERM = Pattern.compile("\\G" + NUMBER + " *([a-z]+) *");
  private static final Pattern RATE = Pattern.compile(NUMBER + " *(?:/|per ) *(.+)");

  private Quantities() {}

  /** Reads {@code 500ms}, {@code 2 min}, {@code 1h30m} or {@code PT5M}; null for anything else. */
  public static @Nullable Duration duration(String text) {
    String lower = text.strip().toLowerCase(Locale.ROOT);
    if (lower.startsWith("p")) {
      try {
        return Duration.parse(lower);
      } catch (DateTimeParseException e) {
        return null;
      }
    }
    Duration sum = Duration.ZERO;
    int end = 0;
    for (Matcher term = TERM.matcher(lower); term.find(); end = term.end()) {
      long unit = millisIn(term.group(2));
      if (unit == 0) {
        return null;
      }
      sum =
          sum.plusMillis(
              new BigDecimal(term.group(1)).multiply(BigDecimal.valueOf(unit)).longValue());
    }
    return end > 0 && end == lower.length() ? sum : null;
  }

  /** Reads {@code 100/s}, {@code 600 per minute} or {@code 50/10s}; null for anything else. */
  public static @Nullable Double perSecond(String text) {
    Matcher rate = RATE.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!rate.matches()) {
      return null;
    }
    String per = rate.group(2);
    Duration period = duration(Character.isDigit(per.charAt(0)) ? per : "1" + per);
    return period == null || period.isZero()
        ? null
        : Double.parseDouble(rate.group(1)) * 1000 / period.toMillis();
  }

  private static long millisIn(String unit) {
    return switch (unit) {
      case "ms", "msec", "millis", "millisecond", "milliseconds" -> 1;
      case "s", "sec", "secs", "second", "seconds" -> 1000;
      case "m", "min", "mins", "minute", "minutes" -> 60_000;
      case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
      case "d", "day", "days" -> 86_400_000;
      default -> 0;
    };
  }
}
