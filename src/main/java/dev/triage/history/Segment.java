package dev.triage.history;

import dev.triage.config.Config;
import java.time.Duration;
import java.util.BitSet;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A run of blocks that one process wrote, numbered from 0.
 *
 * @param bytes about what they take in the database, with their index
 */
record Segment(long id, long firstAt, long lastAt, int blocks, int events, long bytes) {
  /** About what a database adds to a row, with its indexes. */
  static final int ROW_BYTES = 100;

  /** Until a segment is finished, every look-up reads its whole index, a row for each block. */
  private static final int MOST_BLOCKS = 4_096;

  private static final int MOST_EVENTS = 128 * 1024;
  private static final long MOST_BYTES = 16 << 20;
  private static final long LONGEST_MILLIS = Duration.ofHours(1).toMillis();

  static Segment begin() {
    long id = ThreadLocalRandom.current().nextLong();
    return new Segment(id, Long.MAX_VALUE, Long.MIN_VALUE, 0, 0, 0);
  }

  Segment with(Block block) {
    return new Segment(
        id,
        Math.min(firstAt, block.firstAt()),
        Math.max(lastAt, block.lastAt()),
        blocks + 1,
        events + block.count(),
        bytes + block.events().length + block.index().length + 2 * ROW_BYTES);
  }

  BitSet allBlocks() {
    BitSet all = new BitSet();
    all.set(0, blocks);
    return all;
  }

  /** It is deleted whole, so it must be a small part of what is kept. */
  boolean isFinished(Config.History settings, long now) {
    return blocks >= MOST_BLOCKS
        || events >= MOST_EVENTS
        || bytes >= Math.min(MOST_BYTES, settings.maxBytes() / 16)
        || (blocks > 0
            && now - firstAt >= Math.min(LONGEST_MILLIS, settings.keep().toMillis() / 8));
  }
}
