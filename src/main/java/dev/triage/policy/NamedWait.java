package dev.triage.policy;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the wait that a reply asks for. Nonsense reads as no wait, which leaves the backoff. */
public final class NamedWait {
  /** A longer wait is a slip, such as a timestamp where seconds belong. */
  private static final Duration LONGEST = Duration.ofDays(366);

  /** A reset value above this is a Unix time, and above a thousand times this, in milliseconds. */
  private static final long UNIX_TIME = 1_000_000_000L;

  private static final List<String> LIMITS = List.of("RateLimit", "X-RateLimit", "X-Rate-Limit");
  private static final Pattern NUMBER = Pattern.compile("\\d{1,15}(\\.\\d{1,20})?");
  private static final Pattern ZERO = Pattern.compile("0+(\\.0+)?");

  private static final Pattern QUOTED = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"");
  private static final Pattern NEXT_POLICY = Pattern.compile(",(?!\\s*[\\w-]+=)");
  private static final Pattern SPENT = parameter("r|remaining", "0");
  private static final Pattern RESET = parameter("t|reset", "\\d+");
  private static final Pattern RFC_850 = Pattern.compile("\\d\\d-");
  private static final List<DateTimeFormatter> DATE_FORMS =
      List.of(
          DateTimeFormatter.RFC_1123_DATE_TIME,
          DateTimeFormatter.ofPattern("MMM d HH:mm:ss uuuu", Locale.US).withZone(ZoneOffset.UTC),
          DateTimeFormatter.ISO_OFFSET_DATE_TIME);

  private NamedWait() {}

  public static @Nullable Duration of(Reply reply, Instant now) {
    Instant date = date(header(reply, "Date"), now);
    Instant sent = date == null ? now : date;
    Duration wait = sensible(amount(header(reply, "retry-after-ms"), 0));
    if (wait == null) {
      String text = header(reply, "Retry-After");
      Duration seconds = amount(text, 3);
      wait = sensible(seconds != null ? seconds : until(text, sent));
    }
    return wait != null ? wait : reset(reply, sent);
  }

  static boolean asksToRetry(Reply reply) {
    return !header(reply, "Retry-After").isEmpty() || !header(reply, "retry-after-ms").isEmpty();
  }

  static boolean quotaSpent(Reply reply) {
    return spentPolicies(reply).findAny().isPresent()
        || LIMITS.stream().anyMatch(l -> ZERO.matcher(header(reply, l + "-Remaining")).matches());
  }

  /**
   * From the IETF draft's single header: a list such as {@code "minute";r=0;t=30, "day";r=9}, or in
   * earlier drafts one policy as {@code limit=10, remaining=0, reset=30}.
   */
  private static Stream<String> spentPolicies(Reply reply) {
    String unnamed = QUOTED.matcher(header(reply, "RateLimit")).replaceAll("");
    return NEXT_POLICY.splitAsStream(unnamed).filter(SPENT.asPredicate());
  }

  private static Pattern parameter(String names, String value) {
    return Pattern.compile("(?:^|[;,\\s])(?:" + names + ")=(" + value + ")(?:$|[;,\\s])");
  }

  /** Many partners send a reset time with every reply. It binds only when that limit was hit. */
  private static @Nullable Duration reset(Reply reply, Instant sent) {
    Optional<Duration> longest =
        spentPolicies(reply)
            .map(RESET::matcher)
            .filter(Matcher::find)
            .map(reset -> sensible(amount(reset.group(1), 3)))
            .filter(Objects::nonNull)
            .max(Duration::compareTo);
    if (longest.isPresent()) {
      return longest.get();
    }
    for (String limit : LIMITS) {
      String remaining = header(reply, limit + "-Remaining");
      if (remaining.isEmpty() ? reply.status() == 429 : ZERO.matcher(remaining).matches()) {
        Duration wait = sensible(amount(header(reply, limit + "-Reset-After"), 3));
        if (wait == null) {
          wait = sensible(resetTime(header(reply, limit + "-Reset"), sent));
        }
        if (wait != null) {
          return wait;
        }
      }
    }
    return null;
  }

  private static @Nullable Duration resetTime(String text, Instant sent) {
    Duration seconds = amount(text, 3);
    if (seconds == null) {
      return until(text, sent);
    }
    if (seconds.toSeconds() < UNIX_TIME) {
      return seconds;
    }
    long millis = seconds.toSeconds() < UNIX_TIME * 1000 ? seconds.toMillis() : seconds.toSeconds();
    return Duration.between(sent, Instant.ofEpochMilli(millis));
  }

  private static @Nullable Duration amount(String text, int digitsToMillis) {
    if (!NUMBER.matcher(text).matches()) {
      return null;
    }
    BigDecimal millis = new BigDecimal(text).movePointRight(digitsToMillis);
    return Duration.ofMillis(millis.setScale(0, RoundingMode.CEILING).longValueExact());
  }

  private static @Nullable Duration until(String text, Instant sent) {
    Instant then = date(text, sent);
    return then == null ? null : Duration.between(sent, then);
  }

  private static @Nullable Duration sensible(@Nullable Duration wait) {
    return wait == null || wait.isNegative() || wait.compareTo(LONGEST) > 0 ? null : wait;
  }

  /** The three forms of RFC 9110, section 5.6.7, and ISO 8601. */
  private static @Nullable Instant date(String text, Instant now) {
    if (text.isEmpty()) {
      return null;
    }
    // The weekday adds nothing, and a wrong one would fail the parse.
    String date = text.replaceFirst("^[A-Za-z]+,? +", "").replaceAll(" +", " ");
    boolean rfc850 = RFC_850.matcher(date).lookingAt();
    for (DateTimeFormatter form : rfc850 ? List.of(rfc850Form(now)) : DATE_FORMS) {
      try {
        return form.parse(date, Instant::from);
      } catch (DateTimeParseException notThisForm) {
        // Another form may fit.
      }
    }
    return null;
  }

  /** Its year has two digits, which stand for the year nearest to now. */
  private static DateTimeFormatter rfc850Form(Instant now) {
    LocalDate century = LocalDate.ofInstant(now, ZoneOffset.UTC).minusYears(49);
    return new DateTimeFormatterBuilder()
        .appendPattern("dd-MMM-")
        .appendValueReduced(ChronoField.YEAR, 2, 4, century)
        .appendPattern(" HH:mm:ss 'GMT'")
        .toFormatter(Locale.US)
        .withZone(ZoneOffset.UTC);
  }

  private static String header(Reply reply, String name) {
    return reply.headers().getOrDefault(name, "").strip();
  }
}
