package dev.triage.delivery.waiting;

import dev.triage.delivery.PendingMessage;
import dev.triage.messaging.MemoryBudget;
import java.time.Duration;
import java.util.List;

/**
 * The sizes and times by which a feed uses its memory. All others derive from them, so that the
 * simulator can fill a feed with a handful of messages.
 *
 * @param messages how many unacknowledged messages make a feed full
 * @param bytes how many bytes of them do
 * @param keys how many order keys all feeds together may have on wait queues
 * @param longWait a wait that is worth a move
 */
public record WaitLimits(int messages, long bytes, int keys, Duration longWait) {
  /** A key takes about 75 bytes, so the keys may take a quarter of the heap. */
  public static final WaitLimits DEFAULT =
      new WaitLimits(
          MemoryBudget.FEED_MESSAGES,
          MemoryBudget.FEED_BYTES,
          (int) Math.min(4_000_000, Runtime.getRuntime().maxMemory() / 300),
          Duration.ofSeconds(5));

  /**
   * A message is moved at this delivery, so that its count begins again. Artemis gives up on it
   * after ten, and the rest are for connections that end before the move.
   */
  private static final int MOST_DELIVERIES = 4;

  /** These limits, with no more bytes than so many. */
  public WaitLimits upTo(long mostBytes) {
    return new WaitLimits(messages, Math.min(bytes, mostBytes), keys, longWait);
  }

  static boolean needsFreshCopy(PendingMessage message) {
    return message.origin.message().deliveries() >= MOST_DELIVERIES;
  }

  /** The share of a feed's memory that so many bytes take, counted in messages. At least 1. */
  int weightOf(long size) {
    return (int) Math.max(1, size * messages / bytes);
  }

  /** How many of the first messages reach a weight. */
  int countWithin(List<PendingMessage> line, int weight) {
    int count = 0;
    for (int sum = 0; count < line.size() && sum < weight; count++) {
      sum += weightOf(line.get(count).bytes);
    }
    return count;
  }

  /** A percentage of a feed's memory, counted in messages. At least 1. */
  int percent(int percent) {
    return Math.max(1, messages * percent / 100);
  }
}
