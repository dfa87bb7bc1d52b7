package dev.triage.simulation;

import dev.triage.ledger.ConsumerStore;
import dev.triage.ledger.DeadLetterIndex;
import dev.triage.ledger.PauseStore;
import dev.triage.model.CallRecord;
import dev.triage.model.KeyUses;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The rows of a {@link MemoryLedger}. They outlast every process. */
final class Tables {
  /** A row with the time that decides when it is pruned. */
  record Timed<T>(T row, long time) {}

  record AttemptKey(String queue, String messageId, String step) {}

  record ReferenceKey(String callKey, String letterId) {}

  record UseKey(String letterId, String step, String signature) {}

  record UseRow(String queue, String messageId, KeyUses.Use use) {}

  record ConsumerRow(String queue, ConsumerStore.Role role) {}

  record WindowRow(String queue, KeyUses.Window window) {}

  static final class DeadLetterRow {
    DeadLetterIndex.Row row;
    DeadLetterIndex.State state;
    int replays;
    String messageId;
    DeadLetterIndex.Standing standing;
    String blockedBy;
    String holds;
    String source;
    String place;
    long updatedAt;
  }

  final boolean shared;

  /** Tells this ledger from those that were deleted. */
  int generation;

  final Map<AttemptKey, Timed<String>> attempts = new LinkedHashMap<>();
  final Map<String, Timed<CallRecord>> calls = new LinkedHashMap<>();
  final Map<ReferenceKey, Timed<String>> references = new LinkedHashMap<>();
  final Map<UseKey, Timed<UseRow>> keyUses = new LinkedHashMap<>();
  final Map<String, WindowRow> windows = new LinkedHashMap<>();
  final List<PauseStore.Pause> pauses = new ArrayList<>();
  final Map<String, Long> beats = new LinkedHashMap<>();
  final Map<String, Map<String, Long>> inherited = new LinkedHashMap<>();
  final Map<ConsumerStore, Timed<ConsumerRow>> consumers = new LinkedHashMap<>();
  final Map<String, DeadLetterRow> deadLetters = new LinkedHashMap<>();
  final Map<String, String> keySchemes = new LinkedHashMap<>();

  /** Commits, without those of housekeeping. */
  long changes;

  Tables(boolean shared) {
    this.shared = shared;
  }

  /** As a scan indexes a dead letter that is new to the ledger. */
  void found(DeadLetterIndex.Row row, DeadLetterIndex.State state) {
    DeadLetterRow one = new DeadLetterRow();
    one.row = row;
    one.state = state;
    one.replays = row.replays();
    one.messageId = row.messageId();
    one.standing = row.standing();
    one.holds = row.holds();
    one.source = row.source();
    one.place = row.place();
    deadLetters.put(row.id(), one);
  }

  boolean isPaused(String name) {
    return pauses.stream().anyMatch(pause -> pause.name().equals(name) && pause.endedAt() == null);
  }

  /** All the text that came from a message or a partner. */
  String text() {
    StringBuilder text = new StringBuilder();
    attempts.values().forEach(attempt -> text.append(attempt.row()));
    calls.values().forEach(call -> text.append(call.row().reply()));
    pauses.forEach(pause -> text.append(pause.why()));
    deadLetters
        .values()
        .forEach(one -> text.append(one.row.details()).append(one.row.terms().words()));
    return text.toString();
  }
}
