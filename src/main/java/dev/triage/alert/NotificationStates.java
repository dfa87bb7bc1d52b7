package dev.triage.alert;

import dev.triage.ledger.LedgerException;
import dev.triage.ledger.sql.AlertRows;
import dev.triage.ledger.sql.AlertRows.Change;
import dev.triage.ledger.sql.AlertRows.Row;
import dev.triage.ledger.sql.AlertRows.Topic;
import dev.triage.util.Json;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The states in the ledger. While the ledger is unavailable they go on in memory, because that is
 * when people most need to hear, and they are written back on its return. For one thread.
 */
final class NotificationStates {
  private final AlertRows rows;
  private final Map<Topic, NotificationState> states = new HashMap<>();
  private final Set<Topic> unsaved = new HashSet<>();
  private Map<Topic, Row> read = Map.of();
  private boolean ledgerDown;

  NotificationStates(AlertRows rows) {
    this.rows = rows;
  }

  Map<Topic, NotificationState> load() {
    try {
      if (!unsaved.isEmpty()) {
        writeBack();
      }
      read = rows.all();
      states.clear();
      read.forEach((key, row) -> states.put(key, Json.read(row.state(), NotificationState.class)));
      ledgerDown = false;
    } catch (LedgerException e) {
      ledgerDown = true;
    }
    return Map.copyOf(states);
  }

  /** Another instance may have alerted since, and would do so again if that were overwritten. */
  private void writeBack() {
    Map<Topic, Row> stored = rows.all();
    unsaved.removeIf(key -> isNewer(stored.get(key), states.get(key)));
    rows.apply(changes(unsaved, states, stored));
    unsaved.clear();
  }

  private static boolean isNewer(@Nullable Row stored, @Nullable NotificationState own) {
    return stored != null
        && own != null
        && Json.read(stored.state(), NotificationState.class).toldAt() > own.toldAt();
  }

  /** Whether the last load could not show what other instances see. */
  boolean ledgerDown() {
    return ledgerDown;
  }

  /**
   * Stores the given keys' new states, and removes those that have none. Returns the keys whose
   * change stands, which leaves out any that another instance has changed since the load.
   */
  Set<Topic> save(Set<Topic> keys, Map<Topic, NotificationState> next) {
    if (keys.isEmpty()) {
      return keys;
    }
    Set<Topic> made = keys;
    if (!ledgerDown) {
      try {
        made = rows.apply(changes(keys, next, read));
      } catch (LedgerException e) {
        ledgerDown = true;
      }
    }
    if (ledgerDown) {
      unsaved.addAll(keys);
    }
    made.forEach(key -> states.compute(key, (same, old) -> next.get(key)));
    return made;
  }

  private static List<Change> changes(
      Set<Topic> keys, Map<Topic, NotificationState> next, Map<Topic, Row> over) {
    return keys.stream()
        .sorted(Comparator.comparing(Topic::destination).thenComparing(Topic::cause))
        .map(key -> new Change(key, version(over.get(key)), write(next.get(key))))
        .toList();
  }

  private static long version(@Nullable Row row) {
    return row == null ? 0 : row.version();
  }

  private static @Nullable String write(@Nullable NotificationState state) {
    return state == null ? null : Json.write(state);
  }
}
