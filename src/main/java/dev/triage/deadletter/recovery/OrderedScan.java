package dev.triage.deadletter.recovery;

import dev.triage.deadletter.recovery.QueueScan.Letter;
import dev.triage.ledger.LetterSearch.Match;
import dev.triage.ledger.Letters.Life;
import jakarta.jms.JMSException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Draws chosen letters from a pass in their original order, which is not the order in which they
 * died. One that comes early is held, unacknowledged, until its turn. When too many are held, the
 * latest go back for another lap, so one lap is enough unless thousands are far out of place.
 */
final class OrderedScan {
  interface Taker {
    /** False leaves this letter, and all later ones of its source, on the dead-letter queue. */
    boolean take(Letter letter, String source) throws JMSException;
  }

  private static final int MOST_HELD = 5_000;
  private static final int MOST_HELD_BYTES = 16 << 20;

  private final QueueScan pass;
  private final List<Match> chosen;
  private final Taker taker;
  private final Map<Life, Integer> ranks = new HashMap<>();
  private final BitSet done = new BitSet();
  private final BitSet putOff = new BitSet();
  private final TreeMap<Integer, Letter> held = new TreeMap<>();
  private long heldBytes;
  private int room = MOST_HELD;

  OrderedScan(QueueScan pass, List<Match> chosen, Taker taker) {
    this.pass = pass;
    this.chosen = chosen;
    this.taker = taker;
    chosen.forEach(match -> ranks.put(match.life(), ranks.size()));
  }

  /** Returns how many of the chosen were not on the queue. */
  int run() throws JMSException {
    int absent = 0;
    for (boolean first = true; first || !isFinished(); first = false) {
      // The first lap always goes to the end, because it also checks the index.
      for (Letter letter = next();
          letter != null;
          letter = first || !isFinished() ? next() : null) {
        consider(letter);
      }
      for (int rank = turn(); rank < chosen.size(); rank = done.nextClearBit(rank + 1)) {
        if (!held.containsKey(rank) && !putOff.get(rank)) {
          done.set(rank);
          absent++;
        }
      }
      putOff.clear();
      room = MOST_HELD;
      takeThoseInTurn();
    }
    pass.commit();
    return absent;
  }

  // A broker that is short of memory hands out no more until some of what is held is settled.
  private @Nullable Letter next() throws JMSException {
    return pass.next(
        () -> {
          if (!held.isEmpty()) {
            room = held.size() / 2;
            shed();
          }
        });
  }

  private void consider(Letter letter) throws JMSException {
    Integer rank = ranks.get(letter.life());
    if (rank == null || done.get(rank) || held.containsKey(rank)) {
      pass.putBack(letter);
    } else {
      held.put(rank, letter);
      heldBytes += letter.item().size();
      takeThoseInTurn();
      shed();
    }
  }

  private void takeThoseInTurn() throws JMSException {
    while (!held.isEmpty() && held.firstKey() <= turn()) {
      int rank = held.firstKey();
      Letter letter = release(rank);
      String source = chosen.get(rank).source();
      if (done.get(rank)) {
        pass.putBack(letter);
      } else if (taker.take(letter, source)) {
        done.set(rank);
      } else {
        pass.putBack(letter);
        for (int later = rank; later < chosen.size(); later++) {
          if (chosen.get(later).source().equals(source)) {
            done.set(later);
          }
        }
      }
    }
  }

  private void shed() throws JMSException {
    while (held.size() > room || heldBytes > MOST_HELD_BYTES) {
      int rank = held.lastKey();
      putOff.set(rank);
      pass.putBack(release(rank));
    }
  }

  private Letter release(int rank) {
    Letter letter = Objects.requireNonNull(held.remove(rank));
    heldBytes -= letter.item().size();
    return letter;
  }

  private int turn() {
    return done.nextClearBit(0);
  }

  private boolean isFinished() {
    return turn() >= chosen.size();
  }
}
