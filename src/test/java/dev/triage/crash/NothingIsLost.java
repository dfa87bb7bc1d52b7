package dev.triage.crash;

import dev.triage.crash.History.Letter;
import dev.triage.crash.History.Sent;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * G1. Each message is delivered, dead-lettered intact or still queued. A dead letter needs a cause,
 * or dead-lettering everything would pass.
 */
final class NothingIsLost implements Checker {
  @Override
  public void check(History history, Consumer<String> breach) {
    Map<Step, BitSet> accepted = new EnumMap<>(Step.class);
    for (Step step : Step.values()) {
      accepted.put(step, history.idsWith(c -> c.step() == step && c.outcome() == Outcome.ACCEPTED));
    }
    BitSet kept = history.deadIds();
    history.queued().forEach(kept::set);
    for (Sent sent : history.sent()) {
      if (sent.confirmed()
          && !kept.get(sent.id())
          && !sent.feed().steps().stream().allMatch(step -> accepted.get(step).get(sent.id()))) {
        breach.accept("lost " + sent);
      }
    }
    history.calls().stream()
        .filter(call -> call.outcome() == Outcome.GARBLED)
        .forEach(call -> breach.accept("wrong body in " + call));

    BitSet rejected = history.idsWith(call -> call.outcome() == Outcome.REJECTED);
    BitSet failed = history.idsWith(call -> call.outcome().spendsAnAttempt());
    for (Letter letter : history.allLetters()) {
      Feed feed = history.sent().get(letter.id()).feed();
      boolean caused =
          switch (letter.reason()) {
            case "rejected" -> rejected.get(letter.id());
            case "superseded" -> rejected.get(letter.id()) && feed == Feed.PRICES;
            case "exhausted" -> failed.get(letter.id());
            case "outcome-unknown" -> feed == Feed.CHARGES;
            default -> false;
          };
      if (!caused) {
        breach.accept("no cause for " + letter);
      }
      if (!letter.intact()) {
        breach.accept("damaged " + letter);
      }
    }
  }
}
