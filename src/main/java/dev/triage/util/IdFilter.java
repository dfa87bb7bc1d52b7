package dev.triage.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.commons.codec.digest.MurmurHash3;

/**
 * A fixed set of ids, kept as sorted hashes of 8 bytes each. It never misses an id that it was
 * given, and very seldom has one that it was not.
 */
public final class IdFilter {
  public static final IdFilter EMPTY = new IdFilter(new long[0]);

  private final long[] hashes;

  private IdFilter(long[] hashes) {
    this.hashes = hashes;
  }

  /** {@code source} hands over the ids one by one, so that they need never all be in memory. */
  public static IdFilter of(Consumer<Consumer<String>> source) {
    LongStream.Builder all = LongStream.builder();
    source.accept(id -> all.add(hash(id)));
    long[] hashes = all.build().toArray();
    Arrays.sort(hashes);
    return new IdFilter(hashes);
  }

  public boolean mayContain(String id) {
    return hashes.length > 0 && Arrays.binarySearch(hashes, hash(id)) >= 0;
  }

  private static long hash(String id) {
    return MurmurHash3.hash128x64(id.getBytes(UTF_8))[0];
  }
}
