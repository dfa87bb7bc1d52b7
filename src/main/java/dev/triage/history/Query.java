package dev.triage.history;

import dev.triage.util.Text;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which messages a caller means. One matches if any of its events meets every condition.
 *
 * @param search a whole id, key or correlation id; or, if no message has it so, a part of one
 * @param since in milliseconds since 1970, as is {@code until}; both times count
 * @param unsettled whether to include the messages that have attempts and no outcome
 * @param after the {@code next} of the page before
 */
public record Query(
    @Nullable String key,
    @Nullable String correlationId,
    @Nullable String feed,
    @Nullable String search,
    long since,
    long until,
    boolean unsettled,
    @Nullable String after,
    int limit) {
  public Query {
    correlationId = asStored(correlationId);
    search = asStored(search);
    if (since > until) {
      throw new IllegalArgumentException("The time for since is later than that for until.");
    } else if (limit < 1) {
      throw new IllegalArgumentException("The limit must be 1 or more.");
    }
  }

  private static @Nullable String asStored(@Nullable String name) {
    return name == null ? null : Text.shorten(name, Recorder.LONGEST_TEXT);
  }

  boolean matches(Event event, boolean wholeSearch) {
    Event.Subject subject = event.subject();
    return event.at() >= since
        && event.at() <= until
        && (key == null || key.equals(subject.key()))
        && (correlationId == null || correlationId.equals(subject.correlationId()))
        && (feed == null || feed.equals(subject.feed()))
        && (search == null
            || (wholeSearch ? subject.names().contains(search) : has(subject, search)));
  }

  private static boolean has(Event.Subject subject, String part) {
    String lower = part.toLowerCase(Locale.ROOT);
    return subject.names().stream().anyMatch(it -> it.toLowerCase(Locale.ROOT).contains(lower));
  }

  /** The rarest value that every match has whole, or null. */
  @Nullable String indexed(boolean wholeSearch) {
    return Stream.of(correlationId, wholeSearch ? search : null, key, feed)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }
}
