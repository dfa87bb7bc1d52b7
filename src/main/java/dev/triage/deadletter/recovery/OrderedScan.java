package dev.triage.deadletter.recovery;

import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.sql.DeadLetterSearch.Match;
import dev.triage.messaging.BrokerException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Draws chosen dead letters from a scan in their original order, which is not the order in which
 * they were dead-lettered. One that comes early waits, unacknowledged, for its turn. When too many
 * wait, the latest go back for another lap, so one lap is enough unless thousands are far out of
 * place.
 */
final class OrderedScan {
  interface Taker {
    /** If false, it stays on the dead-letter queue, with all later ones of its source. */
    boolean take(DeadLetter letter, String source) throws BrokerException;
  }

  private static final int MOST_WAITING = 5_000;
  private static final int MOST_WAITING_BYTES = 16 << 20;

  private final DeadLetterScan scan;
  private final List<Match> chosen;
  private final Set<Revision> left;
  private final Taker taker;
  private final Map<Revision, Integer> ranks = new HashMap<>();
  private final BitSet done = new BitSet();
  private final BitSet putOff = new BitSet();
  private final TreeMap<Integer, DeadLetter> waiting = new TreeMap<>();
  private long waitingBytes;
  private int room = MOST_WAITING;

  /** Draws those of {@code all} that are {@code left}, and takes each out of that set. */
  OrderedScan(DeadLetterScan scan, List<Match> all, Set<Revision> left, Taker taker) {
    this.scan = scan;
    this.chosen = all.stream().filter(match -> left.contains(match.revision())).toList();
    this.left = left;
    this.taker = taker;
    chosen.forEach(match -> ranks.put(match.revision(), ranks.size()));
  }

  void run() throws BrokerException {
    while (!isFinished() || scan.isLapWorthFinishing()) {
      DeadLetter letter = next();
      if (letter == null) {
        endLap();
      } else {
        consider(letter);
      }
    }
    scan.commit();
  }

  private void endLap() throws BrokerException {
    int absent = 0;
    for (int rank = turn(); rank < chosen.size(); rank = done.nextClearBit(rank + 1)) {
      if (!waiting.containsKey(rank) && !putOff.get(rank)) {
        finish(rank);
        absent++;
      }
    }
    scan.countAbsent(absent);
    putOff.clear();
    room = MOST_WAITING;
    takeThoseInTurn();
  }

  // A broker that is short of memory hands out no more until some of those that wait are settled.
  private @Nullable DeadLetter next() throws BrokerException {
    return scan.next(
        () -> {
          if (!waiting.isEmpty()) {
            room = waiting.size() / 2;
            shed();
          }
        });
  }

  private void consider(DeadLetter letter) throws BrokerException {
    Integer rank = ranks.get(letter.revision());
    if (rank == null || done.get(rank) || waiting.containsKey(rank)) {
      scan.putBack(letter);
    } else {
      waiting.put(rank, letter);
      waitingBytes += letter.item().size();
      takeThoseInTurn();
      shed();
    }
  }

  private void takeThoseInTurn() throws BrokerException {
    while (!waiting.isEmpty() && waiting.firstKey() <= turn()) {
      int rank = waiting.firstKey();
      DeadLetter letter = release(rank);
      String source = chosen.get(rank).source();
      if (done.get(rank)) {
        scan.putBack(letter);
      } else if (taker.take(letter, source)) {
        finish(rank);
      } else {
        scan.putBack(letter);
        for (int later = rank; later < chosen.size(); later++) {
          if (chosen.get(later).source().equals(source)) {
            finish(later);
          }
        }
      }
    }
  }

  private void finish(int rank) {
    done.set(rank);
    left.remove(chosen.get(rank).revision());
  }

  private void shed() throws BrokerException {
    while (waiting.size() > room || waitingBytes > MOST_WAITING_BYTES) {
      int rank = waiting.lastKey();
      putOff.set(rank);
      scan.putBack(release(rank));
    }
  }

  private DeadLetter release(int rank) {
    DeadLetter letter = Objects.requireNonNull(waiting.remove(rank));
    waitingBytes -= letter.item().size();
    return letter;
  }

  private int turn() {
    return done.nextClearBit(0);
  }

  private boolean isFinished() {
    return turn() >= chosen.size();
  }
}
