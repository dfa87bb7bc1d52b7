package dev.triage.history;

import dev.triage.config.Config;
import dev.triage.util.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Moves events from the buffer to the database, and keeps that in bounds. For one thread. */
final class HistoryWriter {
  /** In {@link Event#weight}: about 500 messages that were delivered at once. */
  private static final int BLOCK_WEIGHT = 256 * 1024;

  /** Other instances watch for these writes. A search's flush need not add one each time. */
  private static final long BEAT_MILLIS = 400;

  /** An idle process that no other watches writes only to keep the gap of a kill short. */
  private static final long IDLE_MILLIS = 15_000;

  /** Gaps of one cause that are no further apart are joined. */
  private static final long NEAR_MILLIS = 60_000;

  private static final long PRUNE_MILLIS = 60_000;

  final String id = UUID.randomUUID().toString();
  private final HistoryDatabase database;
  private final EventBuffer buffer;
  private final Clock clock;
  private final long startedAt;
  private final GrowingGap off = new GrowingGap(Gap.Cause.OFF);

  /** The segment's latest blocks. They are sent again, unchanged, until a write succeeds. */
  private final List<Block> unwritten = new ArrayList<>();

  private Segment segment = Segment.begin();
  private boolean registered;
  private volatile long completeUntil;
  private long lastFlushAt;
  private long nextPruneAt;

  HistoryWriter(HistoryDatabase database, EventBuffer buffer, Clock clock) {
    this.database = database;
    this.buffer = buffer;
    this.clock = clock;
    this.startedAt = clock.millis();
    this.completeUntil = startedAt;
    this.lastFlushAt = startedAt;
  }

  /** Every event from before this time is in the database, or in one of its gaps. */
  long completeUntil() {
    return completeUntil;
  }

  /** Notes that this process runs, so that a kill leaves a gap from now on. */
  void register() {
    if (!registered) {
      database.write(
          db -> {
            GapTables.succeed(db, id, startedAt);
            GapTables.setCompleteUntil(db, id, startedAt);
          });
      registered = true;
    }
  }

  /** Writes all that is buffered. After a LedgerException, the next call takes up what is left. */
  void flush(Config.History settings) {
    long now = clock.millis();
    if (!settings.enabled()) {
      off.cover(lastFlushAt, now);
    }
    lastFlushAt = now;
    register();
    if (now >= nextPruneAt) {
      maintain(settings, now); // First, since it may make room.
    }
    boolean idle = unwritten.isEmpty() && buffer.isEmpty() && buffer.dropped.get() == null;
    boolean more =
        !idle || now - completeUntil >= (database.isShared() ? BEAT_MILLIS : IDLE_MILLIS);
    while (more) {
      more = !takeAll(settings, now);
      write(more ? completeUntil : now);
      if (segment.isFinished(settings, now)) {
        segment = Segment.begin();
        maintain(settings, now);
      }
    }
  }

  /** False if the segment was finished before the buffer was empty. */
  private boolean takeAll(Config.History settings, long now) {
    boolean empty = buffer.isEmpty();
    while (!empty && !segment.isFinished(settings, now)) {
      List<Event> events = buffer.take(BLOCK_WEIGHT);
      empty = buffer.isEmpty(); // Now, or each block's work would leave a few events for another.
      Block block = Block.of(segment.blocks(), events);
      unwritten.add(block);
      segment = segment.with(block);
    }
    return empty;
  }

  private void write(long complete) {
    if (!unwritten.isEmpty()) {
      database.requireRoom();
    }
    Map<GrowingGap, Gap> gaps = new HashMap<>();
    for (GrowingGap growing : List.of(buffer.dropped, off)) {
      gaps.compute(growing, (same, none) -> growing.get());
    }
    database.write(
        db -> {
          long stored = GapTables.completeUntil(db, id).orElse(startedAt);
          if (stored < completeUntil) {
            GapTables.add(db, id, new Gap(stored, clock.millis(), Gap.Cause.RESTORED), 0);
          }
          GapTables.setCompleteUntil(db, id, complete);
          gaps.values().forEach(gap -> GapTables.add(db, id, gap, NEAR_MILLIS));
          if (!unwritten.isEmpty()) {
            SegmentTables.append(db, id, segment, unwritten);
          }
        });
    unwritten.clear();
    gaps.forEach(GrowingGap::written);
    completeUntil = complete;
  }

  /** Deletes what is too old or too much, and sorts the index of each finished segment. */
  private void maintain(Config.History settings, long now) {
    long oldest = now - settings.keep().toMillis();
    long bytes = settings.maxBytes() / 16; // For the next segment.
    for (Segment stored : database.read(SegmentTables::all)) {
      bytes += stored.bytes();
      if (stored.lastAt() < oldest || bytes > settings.maxBytes()) {
        database.write(db -> SegmentTables.delete(db, stored.id()));
      }
    }
    for (long finished : database.read(db -> SegmentTables.unsorted(db, id, segment.id()))) {
      database.write(db -> SegmentTables.sortIndex(db, finished));
    }
    database.write(db -> GapTables.prune(db, oldest));
    nextPruneAt = now + Math.min(PRUNE_MILLIS, settings.keep().toMillis() / 8);
  }

  /** Call when no more events can come. */
  void finish(Config.History settings) {
    flush(settings);
    write(clock.millis());
    database.write(db -> GapTables.stoppedCleanly(db, id));
  }
}
