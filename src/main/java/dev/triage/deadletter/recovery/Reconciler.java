package dev.triage.deadletter.recovery;

import dev.triage.config.Secrets;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.IndexEntry;
import dev.triage.deadletter.MessageProperties;
import dev.triage.ledger.DeadLetterIndex.Outcome;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.Row;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.DeadLetterIndex.State;
import dev.triage.ledger.sql.DeadLetterQueues;
import dev.triage.ledger.sql.Ledger;
import dev.triage.ledger.sql.SqlDeadLetterIndex;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.QueueScan.Item;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Brings the index into line with what one scan finds and does. The queue is the truth, so the
 * broker commits first. A doubt written beforehand makes a later scan repair the index after a kill
 * between the two.
 */
final class Reconciler {
  private record Seen(int replays, int content, boolean kept) {}

  private static final int LONG_REST = 1_000;

  private final String queue;
  private final SqlDeadLetterIndex index;
  private final DeadLetterQueues queues;
  private final Secrets secrets;
  private final Job job;
  private final Runnable changed;
  private final List<String> earlierDoubts;
  private final Set<Revision> expected = new HashSet<>();
  private final Map<String, Seen> seen = new HashMap<>();
  private final List<Row> found = new ArrayList<>();
  private final Map<State, List<Revision>> leaving = new HashMap<>();
  private @Nullable String ownDoubt;
  private boolean behind;

  /** Make it after taking the lease and before reading the queue. */
  Reconciler(String queue, Ledger ledger, Secrets secrets, Job job, Runnable changed) {
    this.queue = queue;
    this.index = ledger.deadLetters();
    this.queues = ledger.deadLetterQueues();
    this.secrets = secrets;
    this.job = job;
    this.changed = changed;
    this.earlierDoubts = queues.doubts(queue);
  }

  /** Whether a scan for so many dead letters may leave all others unread, and would gain by it. */
  boolean mayLookUp(int count) {
    return earlierDoubts.isEmpty() && index.hasMoreOpenThan(count + LONG_REST, queue);
  }

  void expectAll() {
    expected.addAll(index.openOn(queue));
  }

  /** For a look-up. */
  void expectOnly(Set<String> ids) {
    index.outcomes(List.copyOf(ids)).values().stream()
        .filter(outcome -> outcome.state() == State.OPEN)
        .forEach(outcome -> expected.add(new Revision(outcome.id(), outcome.replays())));
  }

  /** For the first lap. Null means a duplicate, which is the only thing that a scan drops. */
  @Nullable DeadLetter check(Item item) {
    InboundMessage message = item.message();
    MessageProperties properties = MessageProperties.of(message);
    if (!isDeadLetter(properties)) {
      return adopt(item);
    }
    Revision revision = revisionIn(properties);
    Seen now = new Seen(revision.replays(), contentOf(message, properties), true);
    Seen before = seen.get(revision.id());
    if (before != null && before.replays() == revision.replays()) {
      return before.content() == now.content() ? duplicate() : adopt(item);
    }
    if (!expected.remove(revision)) {
      Envelope envelope = Objects.requireNonNull(Envelope.read(properties));
      Outcome outcome = index.outcome(revision.id());
      if ((before != null && before.replays() > revision.replays())
          || hasMovedOn(revision, outcome)) {
        return message.fingerprint().equals(envelope.first().fingerprint())
            ? duplicate()
            : adopt(item);
      }
      if (before != null && before.kept()) {
        // An earlier revision has been put back already. The next scan knows it for a duplicate.
        lostTrack();
      }
      addRow(envelope, message, wasTracked(revision, outcome));
    }
    seen.put(revision.id(), now);
    return new DeadLetter(revision, message, item);
  }

  /** For later laps, where all but the newest arrivals have been checked. */
  @Nullable DeadLetter recognise(Item item) {
    MessageProperties properties = MessageProperties.of(item.message());
    return isDeadLetter(properties)
        ? new DeadLetter(revisionIn(properties), item.message(), item)
        : adopt(item);
  }

  private static boolean isDeadLetter(MessageProperties properties) {
    return Envelope.isIn(properties) && !properties.text("triageReason").isEmpty();
  }

  private static Revision revisionIn(MessageProperties properties) {
    return new Revision(properties.text("triageId"), properties.number("triageReplays"));
  }

  private static int contentOf(InboundMessage message, MessageProperties properties) {
    Map<String, Object> senders = properties.senders();
    return Objects.hash(
        message.fingerprint(), senders.keySet(), Arrays.deepHashCode(senders.values().toArray()));
  }

  private static boolean hasMovedOn(Revision revision, @Nullable Outcome outcome) {
    return outcome != null
        && (outcome.replays() > revision.replays()
            || (outcome.replays() == revision.replays() && outcome.state() == State.REPLAYED));
  }

  private static boolean wasTracked(Revision revision, @Nullable Outcome outcome) {
    return outcome != null
        && outcome.replays() == revision.replays()
        && Set.of(State.PENDING, State.OPEN, State.MISSING).contains(outcome.state());
  }

  private @Nullable DeadLetter duplicate() {
    job.update(counts -> counts.spare++);
    return null;
  }

  /** A put-back message gets a new JMSMessageID, so only an envelope lets it be found again. */
  private DeadLetter adopt(Item item) {
    InboundMessage message = item.message();
    Envelope envelope = Envelope.ofForeign(message, queue, job.clock());
    addRow(envelope, message, false);
    return new DeadLetter(
        envelope.revision(), MessageProperties.relabel(message, envelope.properties()), item);
  }

  private void addRow(Envelope envelope, InboundMessage message, boolean tracked) {
    Standing standing = tracked || envelope.key() == null ? Standing.LATEST : Standing.UNSURE;
    found.add(IndexEntry.of(envelope, message, secrets).row(queue, "", standing, job.clock()));
    if (!tracked) {
      job.update(counts -> counts.indexed++);
    }
  }

  void leaves(Revision revision, State state) {
    leaving.computeIfAbsent(state, key -> new ArrayList<>()).add(revision);
    seen.computeIfPresent(
        revision.id(), (id, was) -> new Seen(was.replays(), was.content(), false));
  }

  boolean expectsNoMore() {
    return expected.isEmpty();
  }

  /**
   * Whether the rest of the first lap would take long, and nothing says that the index needs it.
   */
  boolean isRestNeedless() {
    return expected.size() > LONG_REST && earlierDoubts.isEmpty();
  }

  /** Whether {@link #sawEverything} would conclude anything from what the lap did not see. */
  boolean reliesOnWholeLap() {
    return !expected.isEmpty() || !earlierDoubts.isEmpty();
  }

  /** The queue needs another scan after this one. */
  void lostTrack() {
    behind = true;
  }

  void beforeCommit() {
    if (ownDoubt == null && hasNews()) {
      ownDoubt = queues.doubt(queue);
    }
  }

  void afterCommit() {
    if (hasNews()) {
      index.found(found);
      leaving.forEach((state, revisions) -> index.left(revisions, state));
      found.clear();
      leaving.clear();
      changed.run();
    }
  }

  private boolean hasNews() {
    return !found.isEmpty() || !leaving.isEmpty();
  }

  /** The first lap is over and committed, so what was expected and not seen is not there. */
  void sawEverything() {
    index.left(List.copyOf(expected), State.MISSING);
    job.update(counts -> counts.missing += expected.size());
    expected.clear();
    seen.clear();
    changed.run();
    doubtIfBehind();
    if (!earlierDoubts.isEmpty()) {
      queues.clear(earlierDoubts);
    }
  }

  /** The first lap is over, and what it did not see may be with another consumer. */
  void sawPart() {
    expected.clear();
    seen.clear();
    behind = earlierDoubts.isEmpty();
    doubtIfBehind();
  }

  private void doubtIfBehind() {
    if (behind) {
      queues.doubt(queue);
      behind = false;
    }
  }

  /** A doubt is left standing if the broker may have committed what the index has not heard. */
  void close() {
    doubtIfBehind();
    if (ownDoubt != null && !hasNews()) {
      queues.clear(List.of(ownDoubt));
    }
  }
}
