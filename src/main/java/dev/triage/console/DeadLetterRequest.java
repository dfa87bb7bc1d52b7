package dev.triage.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.Selection;
import dev.triage.model.CallKeys;
import dev.triage.util.Quantities;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Which dead letters a caller means, and how to replay them, as the JSON of a POST gives it. A
 * value that is not valid is an IllegalArgumentException.
 */
record DeadLetterRequest(
    @Nullable List<@Nullable String> ids,
    boolean all,
    @Nullable String feed,
    @Nullable String bucket,
    @Nullable String reason,
    @Nullable String group,
    @Nullable String since,
    @Nullable String until,
    @Nullable String asOf,
    @Nullable String key,
    @Nullable String tenant,
    @Nullable String search,
    @Nullable Integer limit,
    @Nullable String rate,
    boolean force,
    boolean confirmUnknown,
    boolean confirmActed,
    @Nullable String reply,
    @JsonProperty("wait") @Nullable String waitFor,
    @Nullable String body,
    @Nullable String bodyBase64) {
  private static final Duration SETTLE = Duration.ofSeconds(30);

  /** The selection in the query of a GET. */
  static Selection selectionIn(Request request, Instant now) {
    Map<String, @Nullable Object> fields = new HashMap<>(Map.of("all", true));
    for (String name : request.queryNames()) {
      switch (name) {
        case "id" -> fields.put("ids", request.queries(name));
        case "feed", "bucket", "reason", "group", "since", "until", "key", "tenant", "search" ->
            fields.put(name, request.query(name));
        case "limit" ->
            fields.put(
                name,
                request.query(name) == null ? null : request.number(name, 0, Integer.MAX_VALUE));
        case "offset", "size" -> {}
        default -> throw new IllegalArgumentException("Unknown parameter '" + name + "'.");
      }
    }
    return Router.json().convertValue(fields, DeadLetterRequest.class).selection(now);
  }

  Selection selection(Instant now) {
    if (limit != null && limit < 1) {
      throw new IllegalArgumentException("The limit must be 1 or more.");
    }
    Selection selection =
        new Selection(
            ids == null ? List.of() : ids.stream().map(String::valueOf).toList(),
            Objects.requireNonNullElse(feed, ""),
            Objects.requireNonNullElse(bucket, ""),
            Objects.requireNonNullElse(reason, ""),
            Objects.requireNonNullElse(group, ""),
            time("since", since, now),
            time("until", until, now),
            time("asOf", asOf, now),
            Objects.requireNonNullElse(key, ""),
            Objects.requireNonNullElse(tenant, ""),
            Objects.requireNonNullElse(search, ""),
            limit == null ? 0 : limit);
    if (!selection.isNarrowed() && !all) {
      throw new IllegalArgumentException(
          "Say which dead letters: ids, --feed, --bucket, --reason, --group, --key, --tenant,"
              + " --since, --until, --search, --limit or --all.");
    }
    return selection;
  }

  /** So long ago, a date in UTC, a time with its offset, or milliseconds since 1970. */
  static long time(String name, @Nullable String given, Instant now) {
    String text = given == null ? "" : given.strip().toUpperCase(Locale.ROOT);
    if (text.isEmpty() || text.matches("[0-9]{12,15}")) {
      return text.isEmpty() ? 0 : Long.parseLong(text);
    }
    try {
      Duration ago = Quantities.duration(text);
      Instant at;
      if (ago != null) {
        at = now.minus(ago);
      } else if (text.length() == 10) {
        at = LocalDate.parse(text).atStartOfDay().toInstant(ZoneOffset.UTC);
      } else {
        at = OffsetDateTime.parse(text.replace(' ', 'T')).toInstant();
      }
      return Math.max(1, at.toEpochMilli());
    } catch (DateTimeException | ArithmeticException e) {
      throw new IllegalArgumentException(
          "'%s' is not a valid time for %s. Write 2h, 2026-03-01 (UTC) or 2026-03-01T03:00+01:00."
              .formatted(given, name),
          e);
    }
  }

  Options options() {
    if (body != null && bodyBase64 != null) {
      throw new IllegalArgumentException("Give body or bodyBase64, not both.");
    }
    byte[] bytes = body == null ? null : body.getBytes(UTF_8);
    if (bodyBase64 != null) {
      bytes = Base64.getDecoder().decode(bodyBase64);
    }
    if (reply != null && !confirmActed) {
      throw new IllegalArgumentException(
          "A reply is for calls that the partner acted on. Add --confirm-acted.");
    }
    CallKeys.Acted acted = confirmActed ? new CallKeys.Acted(reply) : null;
    return new Options(perSecond(rate), force, confirmUnknown, acted, bytes);
  }

  private static double perSecond(@Nullable String rate) {
    if (rate == null) {
      return 0;
    }
    Double perSecond = Quantities.perSecond(rate.strip().matches("[0-9.]+") ? rate + "/s" : rate);
    if (perSecond == null || perSecond < 1.0 / 86_400) {
      throw new IllegalArgumentException(
          "'" + rate + "' is not a rate. Write 50/s or 600/min, or 50 for so many a second.");
    }
    return perSecond;
  }

  Duration settle() {
    Duration settle = waitFor == null ? SETTLE : Quantities.duration(waitFor);
    if (settle == null || settle.isNegative() || settle.compareTo(Duration.ofDays(1)) > 0) {
      throw new IllegalArgumentException(
          "'" + waitFor + "' is not a time to wait. Write 30s or 5m, up to 24h.");
    }
    return settle;
  }
}
