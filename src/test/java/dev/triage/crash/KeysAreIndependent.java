package dev.triage.crash;

import dev.triage.crash.History.Sent;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * G4. A run begins by having more messages put off for an hour than a partner takes at once. At the
 * end only those, and later ones of their keys, may still be queued.
 */
final class KeysAreIndependent implements Checker {
  @Override
  public void check(History history, Consumer<String> breach) {
    BitSet putOff = history.idsWith(call -> call.outcome() == Outcome.PUT_OFF);
    Map<Integer, Integer> firstPutOff = new HashMap<>();
    putOff.stream().forEach(id -> firstPutOff.putIfAbsent(history.sent().get(id).key(), id));
    for (int id : history.queued()) {
      Sent sent = history.sent().get(id);
      boolean behindItsOwn = sent.key() >= 0 && firstPutOff.getOrDefault(sent.key(), id) < id;
      if (!putOff.get(id) && !behindItsOwn) {
        breach.accept("still waits: " + sent);
      }
    }
  }
}
