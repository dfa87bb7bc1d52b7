package dev.triage.crash;

import dev.triage.crash.History.Called;
import dev.triage.crash.History.Sent;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Counts what a run did with its features. A run that never used one proves nothing about it. */
final class Coverage {
  private final Map<Feature, Map<String, Long>> counts = new EnumMap<>(Feature.class);
  private final History history;

  Coverage(Scenario scenario, History history, Recorder recorder, Operator operator) {
    this.history = history;
    countWaitQueues(recorder.seenWaiting());
    countHolds(operator);
    BitSet accepted = history.idsWith(call -> call.outcome() == Outcome.ACCEPTED);
    put(
        Feature.TOPICS,
        "published messages were accepted",
        accepted.stream().filter(id -> scenario.fromTopic(sent(id).feed())).count());
    put(Feature.VERIFY, "answers were true", recorder.lookups(true));
    put(Feature.VERIFY, "answers were false", recorder.lookups(false));
    for (Fault fault : Fault.values()) {
      if (fault.needs() != null) {
        put(fault.needs(), "of " + fault, scenario.faults().stream().filter(fault::equals).count());
      }
    }
    counts.keySet().retainAll(scenario.features());
  }

  private void countWaitQueues(Map<Integer, Integer> seenAt) {
    Predicate<Called> cameBack = call -> call.at() > seenAt.getOrDefault(call.id(), history.end());
    put(Feature.WAIT_QUEUES, "messages were seen there", seenAt.size());
    put(Feature.WAIT_QUEUES, "of them came back", history.idsWith(cameBack).cardinality());
  }

  private void countHolds(Operator operator) {
    Map<Integer, Integer> givenUpAt = operator.givenUpAt();
    Map<Integer, Integer> releasedAt = new HashMap<>();
    BitSet rejected = new BitSet();
    BitSet called = new BitSet();
    Map<Integer, Integer> lastOfKey = new HashMap<>();
    long replayed = 0;
    long waited = 0;
    for (Called call : history.calls()) {
      Sent message = sent(call.id());
      if (message.key() < 0) {
        continue;
      }
      Integer givenUp = givenUpAt.get(lastOfKey.getOrDefault(message.key(), -1));
      lastOfKey.put(message.key(), call.id());
      if (givenUp != null) {
        releasedAt.merge(message.key(), givenUp, Math::max);
      }
      if (call.outcome() == Outcome.ACCEPTED && rejected.get(call.id())) {
        replayed++;
        releasedAt.put(message.key(), call.at());
      }
      if (!called.get(call.id()) && message.at() < releasedAt.getOrDefault(message.key(), -1)) {
        waited++;
      }
      called.set(call.id());
      rejected.set(call.id(), call.outcome() == Outcome.REJECTED);
    }
    BitSet gone = new BitSet();
    history.discarded().forEach(letter -> gone.set(letter.id()));
    history.letters().forEach(letter -> gone.clear(letter.id()));
    put(Feature.HOLDS, "ended by a replay", replayed);
    put(Feature.HOLDS, "by a discard", gone.cardinality());
    put(Feature.HOLDS, "by a skip", operator.skips());
    put(Feature.HOLDS, "messages had waited behind them", waited);
  }

  private Sent sent(int id) {
    return history.sent().get(id);
  }

  private void put(Feature feature, String what, long count) {
    counts.computeIfAbsent(feature, it -> new LinkedHashMap<>()).put(what, count);
  }

  /** One for each feature. */
  List<String> lines() {
    return counts.keySet().stream().map(this::line).toList();
  }

  /** The lines in which something never happened. */
  List<String> gaps() {
    return counts.keySet().stream()
        .filter(feature -> counts.get(feature).containsValue(0L))
        .map(this::line)
        .toList();
  }

  private String line(Feature feature) {
    List<String> parts =
        counts.get(feature).entrySet().stream()
            .map(count -> count.getValue() + " " + count.getKey())
            .toList();
    return feature + ": " + String.join(", ", parts);
  }
}
