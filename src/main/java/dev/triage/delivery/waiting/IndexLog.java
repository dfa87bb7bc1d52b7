package dev.triage.delivery.waiting;

import com.carrotsearch.hppc.LongHashSet;
import dev.triage.delivery.waiting.WaitIndex.Span;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.WaitQueues;
import dev.triage.messaging.WaitQueues.IndexRecord;
import dev.triage.messaging.WaitQueues.Move;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps a {@link WaitIndex} on the broker. Each batch of moves adds a record of what it changed, in
 * the same transaction. The broker can show only {@link WaitQueues#MOST_RECORDS}, so those records
 * are merged from time to time, and the merged ones are at last replaced by the whole index.
 */
final class IndexLog {
  private static final int KEYS_IN_RECORD = 50_000;

  private final WaitQueues queues;
  private final WaitIndex index;

  /** How many records of each kind may gather. */
  private final int mostRecords;

  private final List<Long> merged = new ArrayList<>();
  private final List<Long> recent = new ArrayList<>();
  private LongHashSet recentKeys = new LongHashSet();
  private final Set<Span> recentSpans = new LinkedHashSet<>();
  private long mergedEntries;
  private int recordsOfWholeIndex;
  private long nextNumber = 1;

  IndexLog(WaitQueues queues, WaitIndex index, int mostRecords) {
    this.queues = queues;
    this.index = index;
    this.mostRecords = mostRecords;
  }

  void load(String feedQueue) throws BrokerException {
    for (IndexRecord record : queues.readIndex()) {
      try {
        IndexFormat.read(record.bytes(), index);
      } catch (IOException | RuntimeException e) {
        throw new BrokerException(
            "the queue %s cannot be read: %s".formatted(WaitQueues.indexOf(feedQueue), e));
      }
      merged.add(record.number());
      nextNumber = record.number() + 1;
    }
    index.tidy();
    // Restarts must not add up to more records than can be read.
    mergedEntries = merged.size() > 1 ? Long.MAX_VALUE / 2 : 0;
  }

  /** Writes moves, with the spans and keys that they have changed. */
  void write(List<Move> moves, Collection<Span> spans, LongHashSet keys) throws BrokerException {
    recentSpans.addAll(spans);
    recentKeys.addAll(keys);
    boolean wholeIsDue =
        merged.size() >= recordsOfWholeIndex + mostRecords
            || mergedEntries > index.size() + KEYS_IN_RECORD;
    if (wholeIsDue) {
      merged.addAll(recent);
      write(moves, index.spans(), index.segments.keys().toArray(), merged, merged);
      recordsOfWholeIndex = merged.size();
      mergedEntries = 0;
      forgetRecent();
    } else if (recent.size() >= mostRecords || recentKeys.size() >= KEYS_IN_RECORD / 2) {
      write(moves, recentSpans, recentKeys.toArray(), recent, merged);
      mergedEntries += recentKeys.size() + recentSpans.size();
      forgetRecent();
    } else {
      write(moves, spans, keys.toArray(), new ArrayList<>(), recent);
    }
  }

  private void write(
      List<Move> moves, Collection<Span> spans, long[] keys, List<Long> replaced, List<Long> into)
      throws BrokerException {
    List<IndexRecord> records = new ArrayList<>();
    for (int from = 0; from == 0 || from < keys.length; from += KEYS_IN_RECORD) {
      long[] part = Arrays.copyOfRange(keys, from, Math.min(keys.length, from + KEYS_IN_RECORD));
      byte[] bytes = IndexFormat.write(index, from == 0 ? spans : List.of(), part);
      records.add(new IndexRecord(nextNumber++, bytes));
    }
    queues.write(moves, records);
    queues.removeRecords(replaced);
    replaced.clear();
    records.forEach(record -> into.add(record.number()));
  }

  long recordsWritten() {
    return nextNumber - 1;
  }

  private void forgetRecent() {
    recent.clear();
    recentKeys = new LongHashSet();
    recentSpans.clear();
  }

  /** The wait queues are empty. */
  void clear() {
    queues.removeRecords(merged);
    queues.removeRecords(recent);
    merged.clear();
    forgetRecent();
    mergedEntries = 0;
    recordsOfWholeIndex = 0;
    index.clear();
  }
}
