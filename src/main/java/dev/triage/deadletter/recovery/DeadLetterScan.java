package dev.triage.deadletter.recovery;

import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.State;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.QueueScan;
import dev.triage.messaging.QueueScan.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Goes through a dead-letter queue, which is the only way to reach into a deep one. The caller says
 * what becomes of each dead letter, and that happens in a transaction with its removal, so a dead
 * letter is always on exactly one queue. A <em>lap</em> ends when the first dead letter put back
 * comes round.
 */
final class DeadLetterScan implements AutoCloseable {
  /** Keeps dead letters unacknowledged, and must put some back whenever the queue stalls. */
  interface Holder {
    void makeRoom() throws BrokerException;
  }

  // The broker keeps a transaction in memory.
  private static final int BATCH = 500;
  private static final int BATCH_BYTES = 4 << 20;

  private static final int POLL_MILLIS = 50;
  private static final int STALL_MILLIS = 1_000;
  private static final int GIVE_UP_MILLIS = 20_000;

  private final QueueScan source;
  private final String queue;
  private final Reconciler reconciler;
  private final Job job;
  private final Runnable release;
  private final List<Runnable> afterCommit = new ArrayList<>();
  private int batch;
  private long batchBytes;
  private boolean firstLap = true;

  /** The number of the first move back to the queue in this lap; 0 before it. */
  private long firstPutBack;

  private @Nullable Item cameRound;
  private boolean passedOver;

  DeadLetterScan(QueueScan source, String queue, Reconciler reconciler, Job job, Runnable release) {
    this.source = source;
    this.queue = queue;
    this.reconciler = reconciler;
    this.job = job;
    this.release = release;
  }

  /** As {@link #next}, but puts back the dead letters that are not wanted. */
  @Nullable DeadLetter find(Predicate<Revision> wanted) throws BrokerException {
    DeadLetter letter;
    while ((letter = next(() -> {})) != null && !wanted.test(letter.revision())) {
      putBack(letter);
    }
    return letter;
  }

  /** The next dead letter, or null at the end of a lap. Calling again begins another lap. */
  @Nullable DeadLetter next(Holder holder) throws BrokerException {
    for (Item item = receive(holder); item != null; item = receive(holder)) {
      job.update(counts -> counts.read++);
      DeadLetter letter = firstLap ? reconciler.check(item) : reconciler.recognise(item);
      if (letter != null) {
        return letter;
      }
      source.remove(item);
      addToBatch(item);
    }
    commit();
    if (cameRound != null && !passedOver && (!firstLap || reconciler.reliesOnWholeLap())) {
      passedOver = source.mayHavePassedOver();
    }
    if (firstLap && passedOver) {
      reconciler.sawPart();
    } else if (firstLap) {
      reconciler.sawEverything();
    }
    firstLap = false;
    firstPutBack = 0;
    return null;
  }

  /** Whether a caller that has what it came for should go on, for the sake of the index. */
  boolean isLapWorthFinishing() {
    return firstLap && !reconciler.isRestNeedless();
  }

  /** Whether a lap has ended that may have missed what another consumer had. */
  boolean hasPassedOver() {
    return passedOver;
  }

  /** Counts chosen dead letters that a whole lap did not find. */
  void countAbsent(int absent) {
    job.update(
        counts -> {
          counts.unreached += passedOver ? absent : 0;
          counts.gone += passedOver ? 0 : absent;
        });
  }

  private @Nullable Item receive(Holder holder) throws BrokerException {
    Item item = cameRound;
    cameRound = null;
    for (int idle = 0; item == null; idle += POLL_MILLIS) {
      job.checkCancelled();
      item = source.next(POLL_MILLIS);
      if (item == null) {
        boolean stalled = idle > 0 && idle % STALL_MILLIS == 0;
        if (stalled) {
          holder.makeRoom();
        }
        commit();
        boolean likelyEmpty = idle == 0 && firstPutBack == 0 && reconciler.expectsNoMore();
        if ((stalled || likelyEmpty) && source.isEmpty()) {
          if (firstPutBack > 0) {
            reconciler.lostTrack();
          }
          return null;
        }
        if (idle >= GIVE_UP_MILLIS) {
          throw new BrokerException(
              "The broker has stopped sending messages from "
                  + queue
                  + ". Another consumer may not have acknowledged them, or the broker is out of"
                  + " memory.");
        }
      }
    }
    if (firstPutBack > 0 && item.sentAs() >= firstPutBack) {
      cameRound = item;
      return null;
    }
    return item;
  }

  void putBack(DeadLetter letter) throws BrokerException {
    long number = source.move(letter.item(), queue, letter.message());
    if (firstPutBack == 0) {
      firstPutBack = number;
    }
    addToBatch(letter.item());
  }

  void replay(DeadLetter letter, String to, InboundMessage message, Runnable committed)
      throws BrokerException {
    source.move(letter.item(), to, message);
    leave(letter, State.REPLAYED, committed);
  }

  void discard(DeadLetter letter, Runnable committed) throws BrokerException {
    source.remove(letter.item());
    leave(letter, State.DISCARDED, committed);
  }

  private void leave(DeadLetter letter, State state, Runnable committed) throws BrokerException {
    reconciler.leaves(letter.revision(), state);
    afterCommit.add(committed);
    addToBatch(letter.item());
  }

  private void addToBatch(Item item) throws BrokerException {
    batchBytes += item.size();
    if (++batch >= BATCH || batchBytes >= BATCH_BYTES) {
      commit();
    }
  }

  void commit() throws BrokerException {
    if (batch > 0) {
      reconciler.beforeCommit();
      source.commit();
      batch = 0;
      batchBytes = 0;
      afterCommit.forEach(Runnable::run);
      afterCommit.clear();
      reconciler.afterCommit();
    }
  }

  /** What is not committed, and every dead letter not yet dealt with, stays where it was. */
  @Override
  public void close() {
    try {
      source.close();
      reconciler.close();
    } finally {
      release.run();
    }
  }
}
