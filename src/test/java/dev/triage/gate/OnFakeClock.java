package dev.triage.gate;

import dev.triage.util.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** Tests of one gate, on a clock that they move. */
abstract class OnFakeClock {
  static final Gate.Miss DOWN = new Gate.Miss("HTTP 503", null, false);
  static final Probe.Result PASSES = new Probe.Result(true, null);
  static final Probe.Result FAILS = new Probe.Result(false, null);
  static final long SECOND = 1_000_000_000L;

  record Alarm(long at, Runnable task) {}

  record Admission(long message, int attempt, long at, Gate.Permit permit) {}

  final PriorityQueue<Alarm> alarms = new PriorityQueue<>(Comparator.comparingLong(Alarm::at));
  final Deque<Admission> inFlight = new ArrayDeque<>();
  final List<Admission> calls = new ArrayList<>();
  final List<Long> turnedAway = new ArrayList<>();
  long now;
  Gate gate = gate(16, 0);

  /** These two describe the calls that enter from now on. */
  boolean safeToRepeat = true;

  Probe probe;

  Gate gate(int concurrency, double rate) {
    return new Gate(
        "shop",
        new Gate.Limits(concurrency, rate, 10),
        new Scheduler() {
          @Override
          public long millis() {
            return nanos() / 1_000_000;
          }

          @Override
          public long nanos() {
            return now;
          }

          @Override
          public void afterNanos(long delay, Runnable task) {
            alarms.add(new Alarm(now + delay, task));
          }
        });
  }

  void enter(long message, int attempt) {
    enter(message, attempt, false);
  }

  /** A message has twelve attempts. */
  void enter(long message, int attempt, boolean impatient) {
    boolean safe = safeToRepeat;
    Probe own = probe;
    Ticket ticket =
        new Ticket(message, attempt == 1, attempt == 12, impatient) {
          @Override
          protected boolean safeToRepeat() {
            return safe;
          }

          @Override
          protected Probe probe() {
            return own;
          }

          @Override
          protected void admitted(Gate.Permit permit) {
            Admission call = new Admission(message, attempt, now, permit);
            inFlight.add(call);
            calls.add(call);
          }

          @Override
          protected void turnedAway() {
            turnedAway.add(message);
          }
        };
    Gate.Permit permit = gate.enter(ticket);
    if (permit != null) {
      ticket.admitted(permit);
    }
  }

  void queue(int messages) {
    for (int i = 0; i < messages; i++) {
      enter(i, 1);
    }
  }

  /** The partner answers every call at once. */
  void pass(long seconds, Consumer<Admission> partner) {
    long end = now + seconds * SECOND;
    while (true) {
      while (!inFlight.isEmpty()) {
        partner.accept(inFlight.remove());
      }
      if (alarms.isEmpty() || alarms.peek().at() > end) {
        now = end;
        return;
      }
      Alarm alarm = alarms.remove();
      now = Math.max(now, alarm.at());
      alarm.task().run();
    }
  }

  List<Long> trialSeconds() {
    return calls.stream().filter(call -> call.at() > 0).map(call -> call.at() / SECOND).toList();
  }
}
