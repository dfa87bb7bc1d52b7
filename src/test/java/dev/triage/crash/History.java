package dev.triage.crash;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What could be seen from outside during a run. Times are milliseconds since its start.
 *
 * @param sent in the order of their ids, which count from 0
 * @param calls in order of arrival
 * @param letters what was on the dead-letter queues at the end
 * @param discarded the dead letters that an operator asked to discard
 * @param queued the ids still on their feed's queue at the end
 * @param shown text by where it was found: logs, ledger, dead letters, alerts and pages
 * @param end when the run stopped listening for alerts
 */
public record History(
    Terms terms,
    List<Sent> sent,
    List<Called> calls,
    List<Probed> probes,
    List<Incident> incidents,
    List<Letter> letters,
    List<Letter> discarded,
    List<Integer> queued,
    List<Alert> alerts,
    Map<String, String> shown,
    int end) {

  /** The settings that the guarantees refer to. */
  public record Terms(
      int instances,
      int attempts,
      int concurrency,
      int circuitAfter,
      int remindAfter,
      int stallAfter,
      List<String> secrets) {}

  /**
   * A message that was sent.
   *
   * @param key -1 if it has none
   * @param confirmed false if the broker went away during the send, so that it may not exist
   * @param at when the send ended
   */
  public record Sent(int id, Feed feed, int key, boolean confirmed, int at) {}

  /** The idempotency key is kept as a hash, which is what lets a million calls fit. */
  public record Called(
      int at, int id, Step step, long idempotencyKey, Outcome outcome, int instance) {
    /** A charge that the partner has shown to a verify route has had its answer after all. */
    public Called answeredIf(IntPredicate shown) {
      return step == Step.CHARGE && outcome == Outcome.UNANSWERED && shown.test(id)
          ? new Called(at, id, step, idempotencyKey, Outcome.ACCEPTED, instance)
          : this;
    }
  }

  /** A HEAD request, which belongs to no message. */
  public record Probed(int at, Step step, Outcome outcome) {}

  /**
   * A fault, from its injection until it was healed and noticed. One made of others is recorded as
   * its parts.
   *
   * @param step the partner concerned, or null
   */
  public record Incident(Fault fault, int from, int until, int instance, Step step) {
    boolean overlaps(int start, int end) {
      return from <= end && until >= start;
    }
  }

  /**
   * A dead letter.
   *
   * @param intact whether it has the original's body and properties
   * @param listed whether {@code dlq list} showed it
   */
  public record Letter(int id, String reason, int status, boolean intact, boolean listed) {}

  /** A first alert or a reminder. Notices that a cause is over are not kept. */
  public record Alert(int at, String feed, String partner, String reason, int status, long count) {}

  /** How many such faults were under way at some time between two moments. */
  long count(Predicate<Fault> kind, int start, int end) {
    return incidents.stream().filter(i -> kind.test(i.fault) && i.overlaps(start, end)).count();
  }

  boolean any(Predicate<Fault> kind, int start, int end) {
    return count(kind, start, end) > 0;
  }

  boolean lostLedger(int start, int end) {
    return any(Fault.LEDGER_DELETED::equals, start, end);
  }

  /**
   * Whether a message that this call made a dead letter may have run again by then: its
   * acknowledgement was lost, and so was the ledger that knew of the dead letter.
   */
  boolean mayHaveForgottenDeadLetter(Called call, int by) {
    return call.outcome() == Outcome.REJECTED
        && lostLedger(call.at(), by)
        && any(Fault::losesAcknowledgements, call.at(), by);
  }

  /** The calls for each step of each message, in order of arrival. */
  Collection<List<Called>> callsByStep() {
    record Place(int id, Step step) {}
    Map<Place, List<Called>> steps = new LinkedHashMap<>();
    for (Called call : calls) {
      steps.computeIfAbsent(new Place(call.id, call.step), p -> new ArrayList<>(1)).add(call);
    }
    return steps.values();
  }

  /** The messages that had such a call. */
  BitSet idsWith(Predicate<Called> kind) {
    BitSet ids = new BitSet();
    calls.stream().filter(kind).forEach(call -> ids.set(call.id));
    return ids;
  }

  /** Those that were discarded too. */
  List<Letter> allLetters() {
    return Stream.concat(letters.stream(), discarded.stream()).toList();
  }

  BitSet deadIds() {
    BitSet ids = new BitSet();
    allLetters().forEach(letter -> ids.set(letter.id));
    return ids;
  }
}
