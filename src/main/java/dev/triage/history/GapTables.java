package dev.triage.history;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/**
 * The SQL of gaps. A running process has a row that says until when its events are all written. A
 * clean stop deletes the row, so one that stands still is a gap.
 */
final class GapTables {
  /** A process that shares its database writes twice a second, but clocks differ. */
  private static final long SILENT_MILLIS = 10_000;

  /** The same, if another has started since, which suggests a restart. */
  private static final long SILENT_AFTER_START_MILLIS = 2_000;

  private GapTables() {}

  /** Ends the gaps of the processes before this one. One that still runs undoes that. */
  static void succeed(Handle db, String writer, long now) {
    db.execute(
        "UPDATE history_writers SET succeeded_at = ? WHERE succeeded_at IS NULL AND id <> ?",
        now,
        writer);
  }

  static Optional<Long> completeUntil(Handle db, String writer) {
    return db.select("SELECT complete_until FROM history_writers WHERE id = ?", writer)
        .mapTo(Long.class)
        .findOne();
  }

  static void setCompleteUntil(Handle db, String writer, long time) {
    db.execute(
        "INSERT INTO history_writers (id, complete_until) VALUES (?, ?) ON CONFLICT (id)"
            + " DO UPDATE SET complete_until = excluded.complete_until, succeeded_at = NULL",
        writer,
        time);
  }

  static void stoppedCleanly(Handle db, String writer) {
    db.execute("DELETE FROM history_writers WHERE id = ?", writer);
  }

  /** Joins it to a gap of the same writer and cause that ended less than so long before. */
  static void add(Handle db, String writer, Gap gap, long nearMillis) {
    long until = Objects.requireNonNull(gap.until());
    int joined =
        db.createUpdate(
                """
                UPDATE history_gaps
                SET last_at = CASE WHEN last_at < :until THEN :until ELSE last_at END
                WHERE writer = :writer AND cause = :cause AND first_at <= :since AND last_at >= :near
                """)
            .bindMap(Map.of("writer", writer, "cause", gap.cause().name(), "until", until))
            .bindMap(Map.of("since", gap.since(), "near", gap.since() - nearMillis))
            .execute();
    if (joined == 0) {
      db.execute(
          "INSERT INTO history_gaps (writer, cause, first_at, last_at) VALUES (?, ?, ?, ?)",
          writer,
          gap.cause().name(),
          gap.since(),
          until);
    }
  }

  /** All but what {@code reader}, which is running, has yet to write. */
  static List<Gap> all(Handle db, String reader, boolean shared, long now) {
    List<Gap> gaps = new ArrayList<>();
    db.select("SELECT first_at, last_at, cause FROM history_gaps")
        .map(
            (row, context) ->
                new Gap(row.getLong(1), row.getLong(2), Gap.Cause.valueOf(row.getString(3))))
        .forEach(gaps::add);
    db.select(
            "SELECT complete_until, succeeded_at FROM history_writers WHERE id <> ? AND"
                + " (complete_until < ? OR (succeeded_at IS NOT NULL AND complete_until < ?))",
            reader,
            now - SILENT_MILLIS,
            shared ? now - SILENT_AFTER_START_MILLIS : Long.MAX_VALUE)
        .map(
            (row, context) -> {
              long since = row.getLong(1);
              Long until = row.getObject(2) == null ? null : Math.max(since, row.getLong(2));
              return new Gap(since, until, Gap.Cause.STOPPED);
            })
        .forEach(gaps::add);
    return gaps;
  }

  static void prune(Handle db, long before) {
    db.execute("DELETE FROM history_gaps WHERE last_at < ?", before);
    db.execute("DELETE FROM history_writers WHERE succeeded_at < ?", before);
  }
}
