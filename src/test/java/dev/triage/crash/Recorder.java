package dev.triage.crash;

import dev.triage.crash.History.Called;
import dev.triage.crash.History.Incident;
import dev.triage.crash.History.Probed;
import dev.triage.crash.History.Sent;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Keeps what happens during a run, on one clock. */
final class Recorder {
  private final long start = System.nanoTime();
  private final List<Sent> sent = new ArrayList<>();
  private final List<Called> calls = new ArrayList<>();
  private final List<Probed> probes = new ArrayList<>();
  private final List<Incident> incidents = new ArrayList<>();
  private final BitSet tried = new BitSet();
  private final BitSet charged = new BitSet();
  private final BitSet shown = new BitSet();
  private final Map<Integer, Integer> seenWaiting = new HashMap<>();
  private final Map<Boolean, Integer> lookups = new HashMap<>();
  private int confirmed;
  private int lastToSendAPrice;

  int now() {
    return (int) ((System.nanoTime() - start) / 1_000_000);
  }

  synchronized void sent(Sent message) {
    sent.add(message);
    confirmed += message.confirmed() ? 1 : 0;
  }

  synchronized void called(int id, Step step, long key, Outcome outcome, int instance) {
    calls.add(new Called(now(), id, step, key, outcome, instance));
    tried.set(id);
    lastToSendAPrice = step == Step.PRICE ? instance : lastToSendAPrice;
    if (step == Step.CHARGE && outcome.actedOn()) {
      charged.set(id);
    }
  }

  /** Answers a verify route: whether the message has been charged. */
  synchronized boolean show(int id) {
    shown.set(id, charged.get(id));
    lookups.merge(shown.get(id), 1, Integer::sum);
    return shown.get(id);
  }

  /** How often a verify route got this answer. */
  synchronized int lookups(boolean answer) {
    return lookups.getOrDefault(answer, 0);
  }

  synchronized void sawOnWaitQueue(int id) {
    seenWaiting.putIfAbsent(id, now());
  }

  /** When each message was first seen on a wait queue. */
  synchronized Map<Integer, Integer> seenWaiting() {
    return Map.copyOf(seenWaiting);
  }

  synchronized List<Called> answeredCalls() {
    return calls.stream().map(call -> call.answeredIf(shown::get)).toList();
  }

  synchronized void probed(Step step, Outcome outcome) {
    probes.add(new Probed(now(), step, outcome));
  }

  synchronized void happened(Incident incident) {
    incidents.add(incident);
  }

  synchronized int lastToSendAPrice() {
    return lastToSendAPrice;
  }

  synchronized int confirmed() {
    return confirmed;
  }

  /** Messages on a queue that have had no call yet. */
  synchronized int backlog() {
    return confirmed - tried.cardinality();
  }

  synchronized List<Called> since(int time, Predicate<Called> kind) {
    int from = calls.size();
    while (from > 0 && calls.get(from - 1).at() >= time) {
      from--;
    }
    return calls.subList(from, calls.size()).stream().filter(kind).toList();
  }

  synchronized List<Sent> allSent() {
    return List.copyOf(sent);
  }

  synchronized List<Probed> probes() {
    return List.copyOf(probes);
  }

  synchronized List<Incident> incidents() {
    return List.copyOf(incidents);
  }
}
