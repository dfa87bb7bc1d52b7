package dev.triage.history;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Says which blocks of a segment may have an id, a key, a correlation id or a feed. An entry is a
 * value's hash and a block's number. A block's entries are stored as one row. When the segment is
 * finished, they are sorted into buckets by hash, so a look-up reads one small row of it. The hash
 * and the entries are stored formats.
 */
final class BlockIndex {
  private static final int BUCKET_BITS = 10;
  private static final int ENTRY = Integer.BYTES + Short.BYTES;

  private BlockIndex() {}

  /** String's hash is the same in every Java. The factor spreads it over the high bits. */
  static int hashOf(String value) {
    return value.hashCode() * 0x9E3779B1;
  }

  static int bucketOf(int hash) {
    return hash >>> (Integer.SIZE - BUCKET_BITS);
  }

  static int unsortedBucketOf(Block block) {
    return -1 - block.number();
  }

  static byte[] entriesOf(int block, Collection<Event.Subject> subjects) {
    Set<String> values = new HashSet<>(subjects.size() * 5);
    for (Event.Subject subject : subjects) {
      values.addAll(subject.names());
      values.add(subject.feed());
    }
    ByteBuffer entries = ByteBuffer.allocate(values.size() * ENTRY);
    values.forEach(value -> entries.putInt(hashOf(value)).putShort((short) block));
    return entries.array();
  }

  /** The entries of these rows, by bucket. */
  static Map<Integer, byte[]> sort(List<byte[]> rows) {
    ByteArrayOutputStream[] buckets = new ByteArrayOutputStream[1 << BUCKET_BITS];
    Arrays.setAll(buckets, bucket -> new ByteArrayOutputStream());
    for (byte[] row : rows) {
      ByteBuffer entries = ByteBuffer.wrap(row);
      for (int at = 0; at < row.length; at += ENTRY) {
        buckets[bucketOf(entries.getInt(at))].write(row, at, ENTRY);
      }
    }
    return IntStream.range(0, buckets.length)
        .filter(bucket -> buckets[bucket].size() > 0)
        .boxed()
        .collect(Collectors.toMap(bucket -> bucket, bucket -> buckets[bucket].toByteArray()));
  }

  /** Sets the numbers of the blocks that this row lists for any of the hashes, which are sorted. */
  static void find(byte[] row, int[] hashes, BitSet blocks) {
    ByteBuffer entries = ByteBuffer.wrap(row);
    for (int at = 0; at < row.length; at += ENTRY) {
      if (Arrays.binarySearch(hashes, entries.getInt(at)) >= 0) {
        blocks.set(entries.getShort(at + Integer.BYTES));
      }
    }
  }
}
