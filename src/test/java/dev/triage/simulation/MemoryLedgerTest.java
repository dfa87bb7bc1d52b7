package dev.triage.simulation;

import static dev.triage.ledger.DeadLetterIndex.Standing.LATEST;
import static dev.triage.ledger.DeadLetterIndex.Standing.UNSURE;
import static dev.triage.ledger.DeadLetterIndex.State.REPLAYED;
import static dev.triage.ledger.DeadLetterIndex.UNORDERED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.ledger.CallStore;
import dev.triage.ledger.DeadLetterIndex;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.DeliveryLedger;
import dev.triage.ledger.KeyUseStore;
import dev.triage.ledger.PauseStore.Pause;
import dev.triage.ledger.sql.Ledger;
import dev.triage.ledger.sql.SqlDeadLetterIndex;
import dev.triage.model.CallRecord;
import dev.triage.model.KeyUses;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The contract of the stores: after the same random changes, memory and SQLite read the same. */
class MemoryLedgerTest {
  private static final String LARGE = "x".repeat(CallStore.LARGE_FROM + 1);
  private static final List<String> IDS = List.of("a", "b", "c");
  private static final List<String> QUEUES = List.of("in", "other");
  private static final List<String> KEYS = List.of("k1", "k2");

  private static final LedgerConnection DIRECT =
      new LedgerConnection() {
        @Override
        public <T> T read(String what, boolean mayBlock, Supplier<T> query) {
          return query.get();
        }

        @Override
        public <T> T write(String what, boolean mayBlock, Supplier<T> change) {
          return change.get();
        }
      };

  private record Stores(
      DeliveryLedger ledger, DeadLetterIndex index, Consumer<Revision> replayed) {}

  @TempDir Path folder;
  private final EventLoop clock = new EventLoop(new SplittableRandom(0));

  @Test
  void theSameChangesLeaveTheSameRows() {
    try (Ledger ledger = Ledger.open(Ledger.urlIn(folder), clock)) {
      SqlDeadLetterIndex sqlIndex = new SqlDeadLetterIndex(ledger);
      Stores sql = new Stores(ledger, sqlIndex, one -> sqlIndex.left(List.of(one), REPLAYED));
      MemoryLedger inMemory = new MemoryLedger(new Tables(false), clock, DIRECT);
      MemoryDeadLetterIndex memoryIndex = new MemoryDeadLetterIndex(inMemory);
      Stores memory = new Stores(inMemory, memoryIndex, memoryIndex::replayed);

      for (int step = 0; step < 1_200; step++) {
        clock.run(Duration.ofHours(5).toNanos());
        // New names now and then, since a dead letter's standing never improves.
        String round = Integer.toString(step / 200);
        assertThat(observe(memory, step, round))
            .as("step %d", step)
            .isEqualTo(observe(sql, step, round));
      }
    }
  }

  /** Makes one change, and returns its result with all that it may have changed. */
  private List<Object> observe(Stores stores, int step, String round) {
    RandomGenerator random = new SplittableRandom(step);
    String id = pick(random, IDS) + round;
    String queue = pick(random, QUEUES);
    String key = pick(random, KEYS) + round;
    List<Object> seen = new ArrayList<>();
    String progress = stores.ledger().progress();
    switch (random.nextInt(6)) {
      case 0, 1 -> calls(stores.ledger(), random, id, queue, key, seen);
      case 2, 3 -> deadLetters(stores, random, id, queue, key, seen);
      case 4 -> keyUses(stores.ledger().keyUses(queue), random, id, key, seen);
      default -> others(stores.ledger(), random, id, queue, key, seen);
    }
    seen.add(progress.equals(stores.ledger().progress()));
    seen.add(stores.ledger().hasReached(progress));
    return seen;
  }

  private void calls(
      DeliveryLedger ledger,
      RandomGenerator random,
      String id,
      String queue,
      String key,
      List<Object> seen) {
    CallStore calls = ledger.calls();
    CallRecord row =
        new CallRecord(key, id, "step", "-1", "", pick(random, KEYS), 0, pick(random, KEYS), null);
    switch (random.nextInt(9)) {
      case 0, 1 -> seen.add(calls.claim(row));
      case 2 -> seen.add(calls.relyOn(row));
      case 3 -> calls.finish(row, random.nextInt(3) == 0 ? LARGE : "reply");
      case 4 -> calls.release(row);
      case 5, 6 -> calls.settled(List.of(id));
      case 7 -> calls.dropLargeReplies(List.of(id), "dropped");
      default -> calls.prune(clock.millis() + Duration.ofDays(random.nextInt(2) * 89L).toMillis());
    }
    seen.add(calls.find(key));
    seen.add(
        calls
            .find(key)
            .filter(found -> found.reply() != null)
            .map(found -> calls.replyOf(found).length()));
    seen.add(new HashSet<>(calls.of(id)));
    seen.add(calls.countFinished(id));
    seen.add(all(ledger.keyUses(queue)::forEachUnsettledMessage));
    seen.add(Set.copyOf(ledger.calls().messagesWithCalls(queue, 1000)));
  }

  private void deadLetters(
      Stores stores,
      RandomGenerator random,
      String id,
      String queue,
      String key,
      List<Object> seen) {
    DeadLetterIndex index = stores.index();
    DeadLetterIndex.Outcome before = index.outcome(id);
    Revision revision =
        new Revision(id, (before == null ? 0 : before.replays()) + random.nextInt(2));
    String keyHash = random.nextInt(5) == 0 ? null : key;
    String messageId = "ID:" + random.nextInt(100);
    switch (random.nextInt(13)) {
      case 0, 1, 2 -> {
        Standing standing = random.nextInt(8) == 0 ? UNSURE : LATEST;
        DeadLetterIndex.Row row =
            new DeadLetterIndex.Row(
                id,
                revision.replays(),
                "DLQ." + queue,
                queue,
                messageId,
                id,
                keyHash,
                standing,
                false,
                "feed",
                "partner",
                "permanent",
                pick(random, KEYS),
                400,
                "cause",
                0,
                messageId,
                new DeadLetterIndex.Terms("", "", "", "", false),
                random.nextBoolean() ? null : "line\0" + key);
        seen.add(index.begin(row, random.nextBoolean() ? null : key));
      }
      case 3, 4, 5 -> index.finish(revision, "DLQ." + queue, false);
      case 6, 7 -> stores.replayed().accept(revision);
      case 8, 9 ->
          seen.add(index.delivered(random.nextBoolean() ? null : revision, messageId, keyHash, id));
      case 10 -> index.adoptKeyScheme(queue, pick(random, List.of(UNORDERED, "group", "group")));
      case 11 -> index.endHolds(List.of(id));
      default -> {
        if (random.nextBoolean()) {
          index.distrust(queue);
        } else {
          index.distrust(key, id, random.nextBoolean() ? 0 : Long.MAX_VALUE);
        }
      }
    }
    seen.add(index.outcome(id));
    seen.add(index.stored(id));
    seen.add(index.hold(id));
    seen.add(new HashSet<>(index.holds(queue)));
    seen.add(index.holdsVersion(queue));
    seen.add(new HashSet<>(index.keysAtRisk(queue)));
    seen.add(index.firstAtRiskBefore(key, pick(random, List.of("b", "c", "d"))));
    seen.add(index.recent(queue, 100));
  }

  private void keyUses(
      KeyUseStore uses, RandomGenerator random, String id, String key, List<Object> seen) {
    long now = clock.millis();
    switch (random.nextInt(4)) {
      case 0, 1 -> {
        KeyUses.Use use =
            new KeyUses.Use(
                key,
                "-1",
                pick(random, KEYS),
                pick(random, IDS),
                random.nextBoolean() ? null : now,
                random.nextInt(2));
        uses.save(List.of(new KeyUseStore.Uses(id, "ID:" + random.nextInt(9), List.of(use))));
      }
      case 2 -> uses.save(new KeyUses.Window(key, id, now - 1, now, id));
      default -> uses.removeWindow(key);
    }
    seen.add(new HashSet<>(uses.of(id)));
    seen.add(all(uses::forEachUnsettledMessage));
    seen.add(
        new HashSet<>(uses.windowsAfter(now - Duration.ofDays(random.nextInt(200)).toMillis())));
  }

  private void others(
      DeliveryLedger ledger,
      RandomGenerator random,
      String id,
      String queue,
      String key,
      List<Object> seen) {
    long now = clock.millis();
    long earlier = now - Duration.ofDays(10).toMillis();
    switch (random.nextInt(9)) {
      case 0, 1 -> ledger.attempts().save(queue, id, key, "at " + now);
      case 2 -> ledger.attempts().forget(queue, List.of(id));
      case 3 -> ledger.attempts().prune(earlier);
      case 4 ->
          ledger
              .pauses()
              .begin(new Pause(queue, now, null, id, 401, random.nextBoolean() ? null : key));
      case 5 -> ledger.pauses().end(queue, now);
      case 6 -> ledger.pauses().prune(earlier);
      case 7 -> ledger.ownerBeats().raise(queue);
      default -> ledger.pauses().takeOver(queue, key);
    }
    seen.add(ledger.attempts().of(queue, id));
    seen.add(all(action -> ledger.attempts().forEachMessageOn(queue, action)));
    seen.add(ledger.pauses().all());
    seen.add(ledger.ownerBeats().of(queue));
  }

  private static String pick(RandomGenerator random, List<String> values) {
    return values.get(random.nextInt(values.size()));
  }

  private static Set<String> all(Consumer<Consumer<String>> source) {
    Set<String> ids = new HashSet<>();
    source.accept(ids::add);
    return ids;
  }
}
