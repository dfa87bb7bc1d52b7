package dev.triage.ledger.sql;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdbi.v3.core.mapper.Nested;
import org.jspecify.annotations.Nullable;

/** The alerts table. Versions let instances race for a change, so that only one acts on it. */
public record AlertRows(Transactions ledger) {
  /** One destination and one cause. */
  public record Topic(String destination, String cause) {}

  /** A notification state as stored. Versions start at 1. */
  public record Row(@Nested Topic topic, long version, String state) {}

  /**
   * A new state, or null to remove the row.
   *
   * @param ifVersion the version that was read, or 0 if there was no row
   */
  public record Change(Topic key, long ifVersion, @Nullable String state) {}

  private static final String DELETE =
      "DELETE FROM alerts WHERE destination = :key.destination AND cause = :key.cause"
          + " AND version = :ifVersion";
  private static final String UPSERT =
      """
      INSERT INTO alerts (destination, cause, version, story)
      VALUES (:key.destination, :key.cause, 1, :state)
      ON CONFLICT (destination, cause) DO UPDATE SET version = alerts.version + 1, story = :state
        WHERE alerts.version = :ifVersion""";

  public Map<Topic, Row> all() {
    String sql = "SELECT destination, cause, version, story AS state FROM alerts";
    return ledger.list(Row.class, sql).stream().collect(Collectors.toMap(Row::topic, row -> row));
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
            String sql = change.state() == null ? DELETE : UPSERT;
            if (db.createUpdate(sql).bindMethods(change).execute() > 0) {
              made.add(change.key());
            }
          }
          return made;
        });
  }
}
