package dev.triage.simulation;

import static dev.triage.ledger.DeadLetterIndex.Standing.LATEST;
import static dev.triage.ledger.DeadLetterIndex.Standing.OVERTAKEN;
import static dev.triage.ledger.DeadLetterIndex.Standing.UNSURE;
import static dev.triage.ledger.DeadLetterIndex.State.DELIVERED;
import static dev.triage.ledger.DeadLetterIndex.State.DISCARDED;
import static dev.triage.ledger.DeadLetterIndex.State.MISSING;
import static dev.triage.ledger.DeadLetterIndex.State.OPEN;
import static dev.triage.ledger.DeadLetterIndex.State.PENDING;
import static dev.triage.ledger.DeadLetterIndex.State.REPLAYED;

import dev.triage.ledger.DeadLetterIndex;
import dev.triage.simulation.Tables.DeadLetterRow;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The dead letters' rows of a {@link MemoryLedger}. */
final class MemoryDeadLetterIndex implements DeadLetterIndex {
  private static final Set<State> MAY_RETURN = Set.of(PENDING, OPEN, REPLAYED, MISSING);

  private final MemoryLedger ledger;
  private final Tables tables;

  MemoryDeadLetterIndex(MemoryLedger ledger) {
    this.ledger = ledger;
    this.tables = ledger.tables;
  }

  @Override
  public Outcome outcome(String id) {
    return find(
        id,
        one ->
            new Outcome(
                id,
                one.state,
                one.replays,
                one.messageId,
                one.standing,
                one.row.reason(),
                one.blockedBy));
  }

  @Override
  public Stored stored(String id) {
    return find(
        id,
        one ->
            new Stored(
                id, one.state, one.row.queue(), one.standing, one.row.cause(), one.row.details()));
  }

  private <T> T find(String id, Function<DeadLetterRow, T> view) {
    return ledger.connection.read(
        "dead letter " + id,
        true,
        () -> {
          DeadLetterRow one = tables.deadLetters.get(id);
          return one == null ? null : view.apply(one);
        });
  }

  @Override
  public boolean begin(Row row, String blockedBy) {
    return ledger.compute(
        "begin dead letter " + row.id(),
        true,
        () -> {
          DeadLetterRow one = tables.deadLetters.get(row.id());
          if (one == null) {
            one = new DeadLetterRow();
            one.source = row.source();
            one.place = row.place();
            one.messageId = "";
            one.standing = LATEST;
            tables.deadLetters.put(row.id(), one);
          } else if (one.replays >= row.replays()) {
            return false;
          }
          one.row = row;
          one.replays = row.replays();
          one.blockedBy = blockedBy;
          one.holds = row.holds();
          one.messageId = row.messageId().isEmpty() ? one.messageId : row.messageId();
          one.standing = one.standing.equals(LATEST) ? row.standing() : one.standing;
          set(one, PENDING);
          return true;
        });
  }

  @Override
  public void finish(Revision revision, String queue, boolean perhapsTwice) {
    ledger.write("finish dead letter " + revision.id(), true, () -> move(revision, PENDING, OPEN));
  }

  /** What a replay writes after the broker has moved the dead letter. */
  void replayed(Revision revision) {
    ledger.write(
        "mark " + revision.id() + " as replayed", true, () -> move(revision, OPEN, REPLAYED));
  }

  /** What a discard writes after the broker has removed the dead letter. */
  void discarded(Revision revision) {
    ledger.write("discard " + revision.id(), true, () -> move(revision, OPEN, DISCARDED));
  }

  @Override
  public List<Hold> holds(String source) {
    return ledger.connection.read(
        "the holds",
        true,
        () -> from(source).map(MemoryDeadLetterIndex::holdOf).filter(Objects::nonNull).toList());
  }

  @Override
  public Hold hold(String id) {
    return find(id, MemoryDeadLetterIndex::holdOf);
  }

  private static Hold holdOf(DeadLetterRow one) {
    return one.holds == null ? null : new Hold(one.row.id(), one.holds, one.place, one.state);
  }

  @Override
  public HoldsVersion holdsVersion(String source) {
    return ledger.connection.read(
        "the version of the holds",
        false,
        () -> {
          var times =
              from(source)
                  .filter(one -> one.holds != null)
                  .mapToLong(one -> one.updatedAt)
                  .summaryStatistics();
          return new HoldsVersion(times.getCount(), Math.max(0, times.getMax()));
        });
  }

  @Override
  public void endHolds(List<String> ids) {
    ledger.write(
        "end the holds of " + ids,
        true,
        () ->
            ids.stream()
                .map(tables.deadLetters::get)
                .filter(Objects::nonNull)
                .forEach(one -> one.holds = null));
  }

  private void move(Revision revision, State from, State to) {
    DeadLetterRow one = tables.deadLetters.get(revision.id());
    if (one != null && one.replays == revision.replays() && one.state.equals(from)) {
      set(one, to);
    }
  }

  private void set(DeadLetterRow one, State state) {
    one.state = state;
    if (state == DELIVERED || state == DISCARDED) {
      one.holds = null;
    }
    one.updatedAt = ledger.clock.millis();
  }

  @Override
  public boolean delivered(Revision replay, String messageId, String keyHash, String place) {
    return ledger.compute(
        "note the delivery of " + messageId,
        true,
        () -> {
          DeadLetterRow own = replay == null ? null : tables.deadLetters.get(replay.id());
          if (own != null && own.replays < replay.replays()) {
            own.replays = replay.replays();
            own.messageId = messageId;
            set(own, DELIVERED);
          }
          if (keyHash == null) {
            return false;
          }
          notOvertaken(keyHash)
              .filter(one -> one.place.compareTo(place) < 0)
              .forEach(
                  one -> {
                    one.standing = OVERTAKEN;
                    one.holds = null;
                  });
          return notOvertaken(keyHash).findAny().isPresent();
        });
  }

  private Stream<DeadLetterRow> notOvertaken(String keyHash) {
    return tables.deadLetters.values().stream()
        .filter(one -> keyHash.equals(one.row.keyHash()) && !one.standing.equals(OVERTAKEN))
        .filter(one -> MAY_RETURN.contains(one.state));
  }

  @Override
  public List<String> keysAtRisk(String source) {
    return ledger.connection.read(
        "the keys at risk",
        false,
        () ->
            latestOfTheirKeys(source)
                .filter(one -> MAY_RETURN.contains(one.state))
                .map(one -> one.row.keyHash())
                .distinct()
                .toList());
  }

  private Stream<DeadLetterRow> latestOfTheirKeys(String source) {
    return from(source).filter(one -> one.row.keyHash() != null && one.standing.equals(LATEST));
  }

  private Stream<DeadLetterRow> from(String source) {
    return tables.deadLetters.values().stream().filter(one -> one.source.equals(source));
  }

  @Override
  public String firstAtRiskBefore(String keyHash, String place) {
    return ledger.connection.read(
        "a key's first dead letter",
        true,
        () ->
            notOvertaken(keyHash)
                .filter(
                    one ->
                        one.state.equals(PENDING)
                            || one.state.equals(OPEN)
                            || isReplayedBehind(one, keyHash, place))
                .filter(one -> !UNORDERED.equals(tables.keySchemes.get(one.source)))
                .filter(one -> one.place.compareTo(place) < 0)
                .min(Comparator.comparing(one -> one.place))
                .map(one -> one.row.id())
                .orElse(null));
  }

  private boolean isReplayedBehind(DeadLetterRow one, String keyHash, String place) {
    return one.state.equals(REPLAYED)
        && one.updatedAt
            > tables.deadLetters.values().stream()
                .filter(own -> keyHash.equals(own.row.keyHash()) && own.place.equals(place))
                .filter(own -> own.state.equals(REPLAYED))
                .mapToLong(own -> own.updatedAt)
                .max()
                .orElse(Long.MAX_VALUE);
  }

  @Override
  public void distrust(String source) {
    ledger.write("distrust " + source, false, () -> markUnsure(source));
  }

  @Override
  public void distrust(String keyHash, String place, long deadBefore) {
    ledger.write(
        "distrust a key",
        false,
        () ->
            tables.deadLetters.values().stream()
                .filter(one -> keyHash.equals(one.row.keyHash()) && one.place.compareTo(place) < 0)
                .filter(one -> one.row.deadAt() < deadBefore)
                .filter(one -> one.standing.equals(LATEST) && one.holds == null)
                .forEach(one -> one.standing = UNSURE));
  }

  private void markUnsure(String source) {
    latestOfTheirKeys(source).forEach(one -> one.standing = UNSURE);
  }

  @Override
  public void adoptKeyScheme(String source, String scheme) {
    String before =
        ledger.connection.read("a key scheme", false, () -> tables.keySchemes.get(source));
    if (!scheme.equals(before)) {
      ledger.write(
          "save the key scheme of " + source,
          false,
          () -> {
            tables.keySchemes.put(source, scheme);
            if (before != null && !scheme.equals(UNORDERED)) {
              markUnsure(source);
            }
          });
    }
  }

  @Override
  public Set<String> recent(String source, int latest) {
    return ledger.connection.read(
        "the recent dead letters",
        false,
        () -> {
          Set<String> ids = new HashSet<>();
          from(source)
              .filter(one -> one.state.equals(PENDING))
              .forEach(one -> ids.add(one.messageId));
          from(source)
              .filter(one -> !one.messageId.isEmpty())
              .sorted(Comparator.comparingLong(one -> -one.updatedAt))
              .limit(latest)
              .forEach(one -> ids.add(one.messageId));
          return ids;
        });
  }
}
