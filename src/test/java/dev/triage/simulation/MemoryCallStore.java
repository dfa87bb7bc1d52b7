package dev.triage.simulation;

import dev.triage.ledger.CallStore;
import dev.triage.ledger.DeadLetterIndex.State;
import dev.triage.model.CallRecord;
import dev.triage.simulation.Tables.DeadLetterRow;
import dev.triage.simulation.Tables.ReferenceKey;
import dev.triage.simulation.Tables.Timed;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The calls of a {@link MemoryLedger}. It commits as often as the SQL store does. */
final class MemoryCallStore implements CallStore {
  private static final Set<State> CLOSED = Set.of(State.DELIVERED, State.DISCARDED);

  private final MemoryLedger ledger;
  private final Tables tables;

  MemoryCallStore(MemoryLedger ledger) {
    this.ledger = ledger;
    this.tables = ledger.tables;
  }

  @Override
  public CallRecord claim(CallRecord row) {
    Timed<CallRecord> claimed = new Timed<>(withReply(row, null), unsettledUntil());
    boolean added =
        ledger.compute(
            "claim a call of " + row.letterId(),
            true,
            () -> tables.calls.putIfAbsent(row.key(), claimed) == null);
    return added ? row : relyOn(row).orElseGet(() -> claim(row));
  }

  @Override
  public Optional<CallRecord> relyOn(CallRecord mine) {
    return find(mine.key())
        .filter(row -> row.letterId().equals(mine.letterId()) || addReference(mine));
  }

  private boolean addReference(CallRecord mine) {
    return ledger.compute(
        "refer to a call of " + mine.letterId(),
        true,
        () -> {
          tables.references.put(
              new ReferenceKey(mine.key(), mine.letterId()),
              new Timed<>(mine.fingerprint(), unsettledUntil()));
          return tables.calls.computeIfPresent(
                  mine.key(),
                  (key, call) -> new Timed<>(call.row(), Math.max(call.time(), settledUntil())))
              != null;
        });
  }

  @Override
  public Optional<CallRecord> find(String key) {
    return ledger.connection.read(
        "a call",
        true,
        () ->
            Optional.ofNullable(tables.calls.get(key))
                .map(Timed::row)
                .map(row -> isLarge(row) ? withReply(row, CallRecord.LARGE) : row));
  }

  @Override
  public String replyOf(CallRecord row) {
    return ledger.connection.read("a reply", true, () -> tables.calls.get(row.key()).row().reply());
  }

  @Override
  public void dropLargeReplies(Collection<String> letterIds, String placeholder) {
    for (String id : letterIds) {
      ledger.write(
          "drop large replies",
          false,
          () ->
              tables.calls.replaceAll(
                  (key, call) ->
                      call.row().letterId().equals(id) && isLarge(call.row())
                          ? new Timed<>(withReply(call.row(), placeholder), call.time())
                          : call));
    }
  }

  @Override
  public void finish(CallRecord row, String reply) {
    ledger.write(
        "record the reply to a call of " + row.letterId(),
        true,
        () ->
            tables.calls.computeIfPresent(
                row.key(),
                (key, call) ->
                    call.row().claim().equals(row.claim())
                        ? new Timed<>(withReply(call.row(), reply), call.time())
                        : call));
  }

  @Override
  public void release(CallRecord row) {
    ledger.write(
        "release a call of " + row.letterId(),
        true,
        () ->
            tables.calls.computeIfPresent(
                row.key(), (key, call) -> call.row().claim().equals(row.claim()) ? null : call));
  }

  @Override
  public List<CallRecord> of(String letterId) {
    return ledger.connection.read(
        "a message's calls",
        true,
        () ->
            rows()
                .filter(row -> row.letterId().equals(letterId) || isReusedBy(row, letterId))
                .map(row -> withReply(row, null))
                .toList());
  }

  private boolean isReusedBy(CallRecord row, String letterId) {
    Timed<String> reference = tables.references.get(new ReferenceKey(row.key(), letterId));
    return reference != null && reference.row().equals(row.fingerprint());
  }

  @Override
  public long countFinished(String letterId) {
    return ledger.connection.read(
        "a message's calls",
        true,
        () -> rows().filter(row -> row.letterId().equals(letterId) && row.reply() != null).count());
  }

  @Override
  public void settled(Collection<String> ids) {
    ledger.write(
        "mark calls as settled",
        false,
        () -> {
          tables.calls.replaceAll((key, row) -> settled(row, ids.contains(row.row().letterId())));
          tables.references.replaceAll((key, row) -> settled(row, ids.contains(key.letterId())));
          tables.keyUses.replaceAll((key, row) -> settled(row, ids.contains(key.letterId())));
        });
  }

  private <T> Timed<T> settled(Timed<T> row, boolean isSettled) {
    return isSettled ? new Timed<>(row.row(), settledUntil()) : row;
  }

  @Override
  public List<String> messagesWithCalls(String queue, int limit) {
    return ledger.connection.read(
        "the messages with calls",
        false,
        () -> {
          Set<String> ids = new TreeSet<>(inheritedBy(queue).keySet());
          tables.calls.values().stream()
              .filter(it -> mayBeQueued(it, it.row().letterId(), queue))
              .forEach(it -> ids.add(it.row().letterId()));
          tables.references.entrySet().stream()
              .filter(it -> mayBeQueued(it.getValue(), it.getKey().letterId(), queue))
              .forEach(it -> ids.add(it.getKey().letterId()));
          tables.keyUses.entrySet().stream()
              .filter(it -> mayBeQueued(it.getValue(), it.getKey().letterId(), queue))
              .filter(it -> it.getValue().row().use().usedAt() != null)
              .filter(it -> it.getValue().row().queue().equals(queue))
              .forEach(it -> ids.add(it.getKey().letterId()));
          return ids.stream().limit(limit).toList();
        });
  }

  private Map<String, Long> inheritedBy(String queue) {
    return tables.inherited.computeIfAbsent(queue, name -> new LinkedHashMap<>());
  }

  private boolean mayBeQueued(Timed<?> row, String letterId, String queue) {
    DeadLetterRow deadLetter = tables.deadLetters.get(letterId);
    return row.time() > settledUntil() || (deadLetter != null && deadLetter.source.equals(queue));
  }

  @Override
  public void inherit(String queue, List<String> letterIds) {
    ledger.write(
        "inherit " + letterIds,
        true,
        () -> letterIds.forEach(id -> inheritedBy(queue).put(id, unsettledUntil())));
  }

  @Override
  public void forEachInherited(String queue, Consumer<String> action) {
    ledger
        .connection
        .read("inherited calls", true, () -> List.copyOf(inheritedBy(queue).keySet()))
        .forEach(action);
  }

  @Override
  public void prune(long now) {
    ledger.housekeep(
        "prune calls",
        () -> {
          tables.inherited.values().forEach(ids -> ids.values().removeIf(until -> until < now));
          tables
              .keyUses
              .entrySet()
              .removeIf(e -> hasExpired(e.getValue(), e.getKey().letterId(), now));
          tables
              .windows
              .values()
              .removeIf(row -> row.window().until() < now - KEPT_UNSETTLED.toMillis());
          tables
              .references
              .entrySet()
              .removeIf(e -> hasExpired(e.getValue(), e.getKey().letterId(), now));
          return tables
              .calls
              .values()
              .removeIf(
                  call -> hasExpired(call, call.row().letterId(), now) && !isReferred(call.row()));
        });
  }

  private boolean hasExpired(Timed<?> row, String letterId, long now) {
    DeadLetterRow deadLetter = tables.deadLetters.get(letterId);
    return row.time() < now && (deadLetter == null || CLOSED.contains(deadLetter.state));
  }

  private boolean isReferred(CallRecord row) {
    return tables.references.keySet().stream().anyMatch(key -> key.callKey().equals(row.key()));
  }

  private Stream<CallRecord> rows() {
    return tables.calls.values().stream().map(Timed::row);
  }

  private long unsettledUntil() {
    return ledger.clock.millis() + KEPT_UNSETTLED.toMillis();
  }

  private long settledUntil() {
    return ledger.clock.millis() + KEPT_ONCE_SETTLED.toMillis();
  }

  private static boolean isLarge(CallRecord row) {
    return row.reply() != null && row.reply().length() > LARGE_FROM;
  }

  private static CallRecord withReply(CallRecord row, String reply) {
    return new CallRecord(
        row.key(),
        row.letterId(),
        row.step(),
        row.signature(),
        row.target(),
        row.fingerprint(),
        row.replays(),
        row.claim(),
        reply);
  }
}
