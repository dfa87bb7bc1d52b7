package dev.triage.deadletter.recovery;

import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.State;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.QueueScan;
import dev.triage.messaging.QueueScan.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Goes through a dead-letter queue. The caller says what becomes of each dead letter, and that
 * happens in a transaction with its removal, so a dead letter is always on exactly one queue. A
 * <em>lap</em> ends when the first dead letter put back comes round. A <em>look-up</em> is given
 * only the dead letters that it asks for. It makes no lap, so it never concludes that one is
 * absent.
 */
final class DeadLetterScan implements AutoCloseable {
  /** Keeps dead letters unacknowledged, and must put some back whenever the queue stalls. */
  interface Holder {
    void makeRoom() throws BrokerException;
  }

  interface Action {
    void on(DeadLetter letter) throws BrokerException;
  }

  /** The scan has committed and ends here. Another is to do the rest of its work. */
  static final class Unfinished extends BrokerException {
    private static final long serialVersionUID = 1L;

    /** If not, it was a look-up that missed some. */
    final boolean gaveWay;

    private Unfinished(boolean gaveWay) {
      super("The scan has ended early.");
      this.gaveWay = gaveWay;
    }
  }

  // The broker keeps a transaction in memory.
  private static final int BATCH = 500;
  private static final int BATCH_BYTES = 4 << 20;

  private static final int POLL_MILLIS = 50;
  private static final int STALL_MILLIS = 1_000;
  private static final int GIVE_UP_MILLIS = 20_000;
  private static final int MOST_LOOKED_UP = 1_000;
  private static final int LOOK_UP_MILLIS = 2_000;

  private final QueueScan source;
  private final String queue;
  private final Reconciler reconciler;
  private final Job job;
  private final BooleanSupplier requested;
  private final Runnable release;
  private final List<Runnable> afterCommit = new ArrayList<>();
  private int batch;
  private long batchBytes;
  private boolean lookUp;
  private boolean mayGiveWay;
  private boolean firstLap = true;

  /** The number of the first move back to the queue in this lap; 0 before it. */
  private long firstPutBack;

  private @Nullable Item cameRound;
  private boolean passedOver;

  DeadLetterScan(
      QueueScan source,
      String queue,
      Reconciler reconciler,
      Job job,
      BooleanSupplier requested,
      Runnable release) {
    this.source = source;
    this.queue = queue;
    this.reconciler = reconciler;
    this.job = job;
    this.requested = requested;
    this.release = release;
  }

  /**
   * @param wanted what to look up, if the queue and the broker allow; empty to read from the head
   * @param mayGiveWay whether to end for another scan, while this one has far to go
   */
  void begin(Set<Revision> wanted, boolean mayGiveWay) throws BrokerException {
    this.mayGiveWay = mayGiveWay;
    if (!wanted.isEmpty()
        && wanted.size() <= MOST_LOOKED_UP
        && reconciler.mayLookUp(wanted.size())) {
      Set<String> ids = wanted.stream().map(Revision::id).collect(Collectors.toSet());
      lookUp = source.lookUp(ids);
      if (lookUp) {
        reconciler.expectOnly(ids);
        return;
      }
    }
    reconciler.expectAll();
  }

  boolean isLookUp() {
    return lookUp;
  }

  /** Whether another scan is waiting for the queue. Cheap to ask often. */
  boolean isRequested() {
    return requested.getAsBoolean();
  }

  /** Never returns. */
  void giveWay() throws BrokerException {
    commit();
    throw new Unfinished(true);
  }

  /**
   * Has the action deal with each wanted dead letter, and commits. Those that stay in the set were
   * not found.
   */
  void forEach(Set<Revision> wanted, Action action) throws BrokerException {
    DeadLetter letter;
    while ((!wanted.isEmpty() || isLapWorthFinishing())
        && (letter = find(wanted::remove)) != null) {
      action.on(letter);
    }
    commit();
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
    if (mayGiveWay && reconciler.isRestNeedless() && isRequested()) {
      giveWay();
    }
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
    if (lookUp) {
      throw new Unfinished(false);
    }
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
    return firstLap && !lookUp && !reconciler.isRestNeedless();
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
      if (item == null && lookUp && idle >= LOOK_UP_MILLIS) {
        return null;
      } else if (item == null && lookUp) {
        commit();
      } else if (item == null) {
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
    try (source) {
      reconciler.close(); // While it has the lease, or the next scan would inherit its doubt.
    } finally {
      release.run();
    }
  }
}
