package dev.triage.delivery.waiting;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.WaitQueues;
import dev.triage.messaging.WaitQueues.Arrival;
import dev.triage.messaging.WaitQueues.Move;
import dev.triage.util.Json;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Asks the wait queues for copies, and follows how far each has been read.
 *
 * <p>It begins by <em>recovering</em> what the last consumer had in memory, which the index does
 * not list. The broker sends that first, though in any order. So a queue is recovered when a copy
 * comes that is not redelivered and that the index has as unread.
 *
 * <p>A queue that has nothing to send proves nothing, since a busy broker says that too. If the
 * index expects more, the reader puts a marker on the queue, and waits for that.
 */
final class WaitQueueReader {
  /** A copy that has been read, with its label. That is null if Triage did not put it there. */
  record Copy(Arrival arrival, @Nullable WaitLabel label, WaitIndex.@Nullable Span span) {}

  private static final int MOST_ASKED = 200;
  private static final long MOST_BYTES_ASKED = 4 << 20;

  private static final long ASK_AGAIN = TimeUnit.MILLISECONDS.toNanos(25);
  private static final long QUIET_BEFORE_MARKER = TimeUnit.MILLISECONDS.toNanos(200);

  /** Without markers, this ends a recovery. A full broker may depend on the queues being read. */
  private static final long QUIET_ENOUGH = TimeUnit.SECONDS.toNanos(2);

  private static final class Progress {
    boolean recovering;
    long highestSeen;
    int asked;
    long markedAt;
    @Nullable Long quietSince;
    long lastAnswer;
  }

  private final WaitQueues queues;
  private final WaitIndex index;
  private final List<Progress> progress = new ArrayList<>();

  /** Whatever is read beyond the recovered copies must be recovered at the next start too. */
  private final int mostAskedInRecovery;

  private int nextQueue;
  private long answers;

  WaitQueueReader(WaitQueues queues, WaitIndex index, WaitLimits limits) {
    this.mostAskedInRecovery = Math.min(16, limits.percent(1));
    this.queues = queues;
    this.index = index;
    for (WaitIndex.Queue queue : index.queues) {
      progress.add(new Progress());
      progress.get(progress.size() - 1).recovering = queue.last > 0;
    }
  }

  boolean isRecovering() {
    return progress.stream().anyMatch(it -> it.recovering);
  }

  boolean awaitsAnswer() {
    return progress.stream().anyMatch(it -> it.asked > 0);
  }

  /** Null unless it expects copies. Otherwise it changes whenever one comes. */
  @Nullable Long expecting() {
    return progress.stream().anyMatch(it -> it.asked > 0 || it.quietSince != null) ? answers : null;
  }

  /** Takes in one answer. Returns null unless it has a message. */
  @Nullable Copy take(Arrival arrival, long now) {
    Progress seen = progress.get(arrival.queue());
    WaitIndex.Queue queue = index.queues[arrival.queue()];
    seen.asked = Math.max(0, seen.asked - 1);
    seen.lastAnswer = now;
    if (arrival.label() == null && arrival.message() == null) {
      seen.quietSince = seen.quietSince == null ? now : seen.quietSince;
      return null;
    }
    seen.quietSince = null;
    answers++;

    WaitLabel label = labelOf(arrival);
    WaitIndex.Span span = null;
    // An offset beyond the last is from an index that has been deleted.
    if (label != null && label.offset() <= queue.last) {
      span = index.taken(arrival.queue(), label);
      seen.highestSeen = Math.max(seen.highestSeen, label.offset());
      if (!arrival.redelivered() && (label.offset() > queue.read || label.offset() == queue.last)) {
        seen.recovering = false;
      }
      advance(arrival.queue());
    }
    return arrival.message() == null ? null : new Copy(arrival, label, span);
  }

  private static @Nullable WaitLabel labelOf(Arrival arrival) {
    try {
      return arrival.label() == null ? null : Json.read(arrival.label(), WaitLabel.class);
    } catch (UncheckedIOException notOurs) {
      return null;
    }
  }

  private void advance(int queue) {
    if (!progress.get(queue).recovering) {
      index.queues[queue].read =
          Math.max(index.queues[queue].read, progress.get(queue).highestSeen);
    }
  }

  /** Asks for what recovery needs, or else for what each queue is {@code wanted} to send. */
  void ask(IntToLongFunction wanted, int room, boolean mayWrite, long now) throws BrokerException {
    boolean recovering = isRecovering();
    long bytes = 0;
    int asked = 0;
    for (int queue = 0; queue < WaitQueues.COUNT; queue++) {
      asked += progress.get(queue).asked;
      bytes += progress.get(queue).asked * index.queues[queue].largest;
    }
    int first = nextQueue;
    for (int turn = 0; turn < WaitQueues.COUNT; turn++) {
      int queue = (first + turn) % WaitQueues.COUNT;
      Progress seen = progress.get(queue);
      long want =
          recovering ? (seen.recovering ? mostAskedInRecovery : 0) : wanted.applyAsLong(queue);
      if (want <= 0) {
        seen.quietSince = null;
        continue;
      } else if (seen.quietSince != null) {
        whileQuiet(queue, now - seen.quietSince, mayWrite);
        want = now - seen.lastAnswer < ASK_AGAIN ? 0 : 1;
      }
      long largest = Math.max(1, index.queues[queue].largest);
      long fits = Math.max(asked == 0 ? 1 : 0, (MOST_BYTES_ASKED - bytes) / largest);
      long count = Math.min(Math.min(want, MOST_ASKED) - seen.asked, fits);
      count = recovering ? count : Math.min(count, room - asked);
      if (count > 0 && count >= seen.asked) {
        queues.request(queue, (int) count);
        seen.asked += (int) count;
        asked += (int) count;
        bytes += count * largest;
        nextQueue = queue + 1;
      }
    }
  }

  private void whileQuiet(int queue, long quietFor, boolean mayWrite) throws BrokerException {
    Progress seen = progress.get(queue);
    long last = index.queues[queue].last;
    if (!mayWrite && quietFor > QUIET_ENOUGH) {
      seen.recovering = false;
      advance(queue);
    } else if (mayWrite
        && seen.markedAt != last
        && (seen.recovering || (quietFor > QUIET_BEFORE_MARKER && queues.uncommitted() == 0))) {
      seen.markedAt = last;
      queues.write(List.of(new Move(null, queue, Json.write(WaitLabel.marker(last)))), List.of());
    }
  }
}
