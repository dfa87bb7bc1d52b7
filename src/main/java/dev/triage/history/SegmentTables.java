package dev.triage.history;

import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** The SQL of segments, their blocks and their index. Each change is safe to make twice. */
final class SegmentTables {
  @SuppressWarnings("ArrayRecordComponent") // It is only read.
  record Stored(long lastAt, byte[] events) {}

  private static final int FETCHED = 500;

  private SegmentTables() {}

  /** The blocks are the segment's latest. Its row comes first, as the lock on all that it has. */
  static void append(Handle db, String writer, Segment segment, List<Block> blocks) {
    db.execute(
        """
        INSERT INTO history_segments (id, writer, first_at, last_at, blocks, events, bytes, buckets)
        VALUES (?, ?, ?, ?, ?, ?, ?, 0)
        ON CONFLICT (id) DO UPDATE SET first_at = excluded.first_at, last_at = excluded.last_at,
          blocks = excluded.blocks, events = excluded.events, bytes = excluded.bytes, buckets = 0
        """,
        segment.id(),
        writer,
        segment.firstAt(),
        segment.lastAt(),
        segment.blocks(),
        segment.events(),
        segment.bytes());
    PreparedBatch rows =
        db.prepareBatch(
            "INSERT INTO history_blocks (segment, number, first_at, last_at, events)"
                + " VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING");
    Map<Integer, byte[]> index = new HashMap<>();
    for (Block block : blocks) {
      rows.add(segment.id(), block.number(), block.firstAt(), block.lastAt(), block.events());
      index.put(BlockIndex.unsortedBucketOf(block), block.index());
    }
    rows.execute();
    addToIndex(db, segment.id(), index);
  }

  private static void addToIndex(Handle db, long segment, Map<Integer, byte[]> byBucket) {
    PreparedBatch rows =
        db.prepareBatch(
            "INSERT INTO history_index (bucket, segment, entries) VALUES (?, ?, ?)"
                + " ON CONFLICT DO NOTHING");
    byBucket.forEach((bucket, entries) -> rows.add(bucket, segment, entries));
    rows.execute();
  }

  /** The segments whose index is not sorted, and that this writer or a former one has left. */
  static List<Long> unsorted(Handle db, String writer, long current) {
    return db.select(
            "SELECT id FROM history_segments WHERE buckets = 0 AND id <> ? AND (writer = ?"
                + " OR writer NOT IN (SELECT id FROM history_writers WHERE succeeded_at IS NULL))",
            current,
            writer)
        .mapTo(Long.class)
        .list();
  }

  static void sortIndex(Handle db, long segment) {
    String mark = "UPDATE history_segments SET buckets = ? WHERE id = ?";
    if (db.execute(mark + " AND buckets = 0", 0, segment) > 0) {
      String rows = " FROM history_index WHERE segment = ?";
      Map<Integer, byte[]> sorted =
          BlockIndex.sort(db.select("SELECT entries" + rows, segment).mapTo(byte[].class).list());
      db.execute("DELETE" + rows, segment);
      addToIndex(db, segment, sorted);
      db.execute(mark, sorted.size(), segment);
    }
  }

  static void delete(Handle db, long segment) {
    db.execute("DELETE FROM history_segments WHERE id = ?", segment);
    db.execute("DELETE FROM history_index WHERE segment = ?", segment);
    db.execute("DELETE FROM history_blocks WHERE segment = ?", segment);
  }

  /** The one with the latest event comes first. */
  static List<Segment> all(Handle db) {
    return db.select(
            "SELECT id, first_at, last_at, blocks, events, bytes + buckets * ?"
                + " FROM history_segments ORDER BY last_at DESC",
            Segment.ROW_BYTES)
        .map(
            (row, context) ->
                new Segment(
                    row.getLong(1),
                    row.getLong(2),
                    row.getLong(3),
                    row.getInt(4),
                    row.getInt(5),
                    row.getLong(6)))
        .list();
  }

  /** By segment, the numbers of the blocks that may have any of these values, at least one. */
  static Map<Long, BitSet> blocksWith(Handle db, Collection<String> values) {
    int[] hashes = values.stream().mapToInt(BlockIndex::hashOf).sorted().toArray();
    String select = "SELECT segment, entries FROM history_index WHERE bucket ";
    String buckets = listOf(IntStream.of(hashes).map(BlockIndex::bucketOf).distinct());
    // One statement, so that an index that is being sorted is seen before or after.
    return db.select(select + "< 0 UNION ALL " + select + "IN " + buckets)
        .setFetchSize(FETCHED)
        .reduceResultSet(
            new HashMap<Long, BitSet>(),
            (found, row, context) -> {
              BitSet blocks = found.computeIfAbsent(row.getLong(1), segment -> new BitSet());
              BlockIndex.find(row.getBytes(2), hashes, blocks);
              return found;
            });
  }

  /** Those of these blocks that have events in the period, latest first. */
  static List<Stored> blocks(Handle db, long segment, int[] numbers, long since, long until) {
    return db.select(
            "SELECT last_at, events FROM history_blocks"
                + " WHERE segment = ? AND last_at >= ? AND first_at <= ? AND number IN "
                + listOf(IntStream.of(numbers))
                + " ORDER BY number DESC",
            segment,
            since,
            until)
        .map((row, context) -> new Stored(row.getLong(1), row.getBytes(2)))
        .list();
  }

  private static String listOf(IntStream numbers) {
    return numbers.mapToObj(Integer::toString).collect(Collectors.joining(", ", "(", ")"));
  }
}
