package dev.triage.util;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Finds any of many strings in one pass over a text, so that thousands cost little more than one. A
 * string that is added twice has to be removed twice. Thread-safe.
 */
public final class Substrings {
  /** The least length of a string. Each is filed under its end, since tokens often start alike. */
  public static final int SHORTEST = 6;

  private static final long WINDOW = (1L << (8 * SHORTEST)) - 1;
  private static final int FILTER_BITS = 16;

  private final Map<Long, List<String>> byEnd = new ConcurrentHashMap<>();

  /** Spares most positions the look-up. Each change writes the field, to publish the array. */
  private volatile boolean[] mayEndSo = new boolean[0];

  public synchronized void add(String string) {
    long end = endOf(string);
    byEnd.computeIfAbsent(end, unused -> new CopyOnWriteArrayList<>()).add(string);
    boolean[] filter = mayEndSo.length == 0 ? new boolean[1 << FILTER_BITS] : mayEndSo;
    filter[slotOf(end)] = true;
    mayEndSo = filter;
  }

  public synchronized void remove(String string) {
    byEnd.computeIfPresent(
        endOf(string),
        (end, strings) -> strings.remove(string) && strings.isEmpty() ? null : strings);
  }

  /** The positions of the text that lie in any of the strings. */
  public BitSet in(String text) {
    BitSet found = new BitSet();
    boolean[] filter = mayEndSo;
    long window = 0;
    for (int at = 0; filter.length > 0 && at < text.length(); at++) {
      window = shifted(window, text.charAt(at));
      if (filter[slotOf(window)]) {
        for (String string : byEnd.getOrDefault(window, List.of())) {
          int start = at + 1 - string.length();
          if (text.startsWith(string, start)) {
            found.set(start, at + 1);
          }
        }
      }
    }
    return found;
  }

  private static long endOf(String string) {
    long window = 0;
    for (int at = string.length() - SHORTEST; at < string.length(); at++) {
      window = shifted(window, string.charAt(at));
    }
    return window;
  }

  private static long shifted(long window, char next) {
    return ((window << 8) | (next & 0xff)) & WINDOW;
  }

  /** Fibonacci hashing. */
  private static int slotOf(long window) {
    return (int) ((window * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - FILTER_BITS));
  }
}
