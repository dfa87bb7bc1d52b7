package dev.triage.ledger.sql;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The alerts table. Versions let instances race for a change, so that only one acts on it. */
public final class AlertRows {
  /** One destination and one cause. */
  public record Topic(String destination, String cause) {}

  /** A notification state as stored. Versions start at 1. */
  public record Row(long version, String state) {}

  /**
   * A new state, or null to remove the row.
   *
   * @param ifVersion the version that was read, 0 if there was no row, or {@link #ANY}
   */
  public record Change(Topic key, long ifVersion, @Nullable String state) {}

  public static final long ANY = -1;

  private final Ledger ledger;

  public AlertRows(Ledger ledger) {
    this.ledger = ledger;
  }

  public Map<Topic, Row> all() {
    return ledger.read(
        db ->
            db.select("SELECT * FROM alerts")
                .reduceResultSet(
                    new HashMap<Topic, Row>(),
                    (rows, row, context) -> {
                      rows.put(
                          new Topic(row.getString("destination"), row.getString("cause")),
                          new Row(row.getLong("version"), row.getString("story")));
                      return rows;
                    }));
  }

  /**
   * Returns the keys of the changes that were made. The rest lost to another instance. Give the
   * changes in one order everywhere, or two instances can deadlock.
   */
  public Set<Topic> apply(List<Change> changes) {
    return ledger.housekeep(
        db -> {
          Set<Topic> made = new HashSet<>();
          for (Change change : changes) {
            if (apply(db, change) > 0) {
              made.add(change.key());
            }
          }
          return made;
        });
  }

  private static int apply(Handle db, Change change) {
    String sql =
        change.state() == null
            ? """
              DELETE FROM alerts WHERE destination = :destination AND cause = :cause
                AND (version = :version OR :version < 0)
              """
            : """
              INSERT INTO alerts (destination, cause, version, story)
              VALUES (:destination, :cause, 1, :story)
              ON CONFLICT (destination, cause) DO UPDATE
                SET version = alerts.version + 1, story = :story
                WHERE alerts.version = :version OR :version < 0
              """;
    return db.createUpdate(sql)
        .bind("destination", change.key().destination())
        .bind("cause", change.key().cause())
        .bind("version", change.ifVersion())
        .bind("story", change.state())
        .execute();
  }
}
