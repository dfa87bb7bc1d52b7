package dev.triage.crash;

import dev.triage.crash.History.Called;
import dev.triage.crash.History.Sent;
import java.util.BitSet;
import java.util.Map;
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
    BitSet accepted = new BitSet();
    for (Called call : history.calls()) {
      int key = history.sent().get(call.id()).key();
      for (Sent earlier : history.sent().subList(0, key < 0 ? 0 : call.id())) {
        if (earlier.key() == key
            && earlier.confirmed()
            && !accepted.get(earlier.id())
            && givenUpAt.getOrDefault(earlier.id(), Integer.MAX_VALUE) > call.at()) {
          breach.accept("passed " + earlier.id() + ", which holds its key: " + call);
        }
      }
      if (call.outcome() == Outcome.ACCEPTED) {
        accepted.set(call.id());
      }
    }
    history.letters().stream()
        .filter(letter -> letter.reason().equals("superseded"))
        .forEach(letter -> breach.accept("a holder's replay was refused: " + letter));
  }
}
