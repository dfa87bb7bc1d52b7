package dev.triage.crash;

import dev.triage.crash.History.Called;
import dev.triage.crash.History.Sent;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * G5 under {@code after-dead-letter: hold}. No message is called until each earlier one of its key
 * has been accepted or given up, and so no replay is superseded.
 *
 * @param givenUpAt when an operator began to discard or skip a message, by its id
 */
public record HoldsAreKept(Map<Integer, Integer> givenUpAt) implements Checker {
  @Override
  public void check(History history, Consumer<String> breach) {
    Map<Integer, Set<Integer>> unaccepted = new HashMap<>();
    for (Sent sent : history.sent()) {
      if (sent.key() >= 0 && sent.confirmed()) {
        unaccepted.computeIfAbsent(sent.key(), key -> new LinkedHashSet<>()).add(sent.id());
      }
    }
    for (Called call : history.calls()) {
      Set<Integer> ofKey = unaccepted.get(history.sent().get(call.id()).key());
      if (ofKey == null) {
        continue;
      }
      ofKey.stream()
          .takeWhile(id -> id < call.id())
          .filter(id -> givenUpAt.getOrDefault(id, Integer.MAX_VALUE) > call.at())
          .forEach(id -> breach.accept("passed " + id + ", which holds its key: " + call));
      if (call.outcome() == Outcome.ACCEPTED) {
        ofKey.remove(call.id());
      }
    }
    history.letters().stream()
        .filter(letter -> letter.reason().equals("superseded"))
        .forEach(letter -> breach.accept("a holder's replay was refused: " + letter));
  }
}
