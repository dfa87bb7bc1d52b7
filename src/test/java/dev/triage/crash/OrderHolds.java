package dev.triage.crash;

import dev.triage.crash.History.Called;
import dev.triage.crash.History.Incident;
import dev.triage.crash.History.Sent;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * G5. A key's calls step through its messages, and pass over only dead letters. They go back only
 * after a crash, and then repeat all that followed; or for a replay that overwrites nothing newer.
 */
final class OrderHolds implements Checker {
  @Override
  public void check(History history, Consumer<String> breach) {
    Map<Integer, List<Sent>> sent = new HashMap<>();
    for (Sent message : history.sent()) {
      if (message.key() >= 0) {
        sent.computeIfAbsent(message.key(), key -> new ArrayList<>()).add(message);
      }
    }
    Set<Called> late = lateCalls(history);
    Map<Integer, List<Called>> calls = new HashMap<>();
    for (Called call : history.calls()) {
      int key = history.sent().get(call.id()).key();
      if (key >= 0 && !late.contains(call)) {
        calls.computeIfAbsent(key, k -> new ArrayList<>()).add(call);
      }
    }
    BitSet dead = history.deadIds();
    BitSet called = history.idsWith(call -> true);
    calls.forEach(
        (key, ofKey) -> {
          NavigableSet<Integer> ids =
              sent.get(key).stream()
                  .filter(message -> message.confirmed() || called.get(message.id()))
                  .map(Sent::id)
                  .collect(Collectors.toCollection(TreeSet::new));
          String fault = new Walk(history, dead, ids).firstFault(ofKey);
          if (fault != null) {
            breach.accept("key " + key + ": " + fault);
          }
        });
  }

  /**
   * The calls that a thawed instance had already begun when its feed passed to another. Nothing can
   * call those back, so they are excused: one for each key, and no more than go at once.
   */
  static Set<Called> lateCalls(History history) {
    Set<Called> late = new HashSet<>();
    for (Incident freeze : history.incidents()) {
      if (!freeze.fault().freezes() || history.terms().instances() == 1) {
        continue;
      }
      boolean takenOver = false;
      Set<Integer> keys = new HashSet<>();
      for (Called call : history.calls()) {
        if (call.step() != Step.PRICE || !freeze.overlaps(call.at(), call.at())) {
          continue;
        }
        if (call.instance() != freeze.instance()) {
          takenOver = true;
        } else if (takenOver
            && keys.size() < history.terms().concurrency()
            && keys.add(history.sent().get(call.id()).key())) {
          late.add(call);
        }
      }
    }
    return late;
  }

  private static final class Walk {
    private final History history;
    private final BitSet dead;
    private final NavigableSet<Integer> ids;
    private final Map<Integer, Called> latest = new HashMap<>();
    private int newestAccepted = -1;

    Walk(History history, BitSet dead, NavigableSet<Integer> ids) {
      this.history = history;
      this.dead = dead;
      this.ids = ids;
    }

    /** Null if there is none. */
    String firstFault(List<Called> calls) {
      Called last = null;
      for (Called call : calls) {
        String fault =
            last == null || call.id() >= last.id() ? onward(last, call) : back(last, call);
        if (fault == null
            && rejected(call.id())
            && newestAccepted > call.id()
            && !history.mayHaveForgottenDeadLetter(latest.get(call.id()), call.at())) {
          fault = "a replay overwrote " + newestAccepted;
        }
        if (fault != null) {
          return fault + ": " + call + " after " + last;
        }
        latest.put(call.id(), call);
        if (call.outcome() == Outcome.ACCEPTED) {
          newestAccepted = Math.max(newestAccepted, call.id());
        }
        last = call;
      }
      Integer stale = firstNotDead(last.id(), newestAccepted + 1);
      return stale == null ? null : "left stale, without " + stale + ", by " + last;
    }

    private String onward(Called last, Called call) {
      if (last != null
          && last.id() != call.id()
          && last.outcome() != Outcome.ACCEPTED
          && !isDead(last.id())) {
        return "overtook " + last.id();
      }
      Integer skipped = firstNotDead(last == null ? -1 : last.id(), call.id());
      return skipped == null ? null : "overtook " + skipped;
    }

    private String back(Called last, Called call) {
      boolean replayed =
          rejected(call.id())
              && history.any(f -> f == Fault.REPLAY, latest.get(call.id()).at(), call.at());
      boolean rewound =
          latest.containsKey(call.id())
              && history.any(Fault::losesAcknowledgements, last.at(), call.at());
      return replayed || rewound ? null : "went back with no crash";
    }

    private Integer firstNotDead(int after, int before) {
      Integer id = ids.higher(after);
      while (id != null && isDead(id)) {
        id = ids.higher(id);
      }
      return id != null && id < before ? id : null;
    }

    private boolean isDead(int id) {
      return dead.get(id) || rejected(id);
    }

    private boolean rejected(int id) {
      return latest.containsKey(id) && latest.get(id).outcome() == Outcome.REJECTED;
    }
  }
}
