package dev.triage.deadletter.recovery;

import dev.triage.config.Secrets;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.IndexEntry;
import dev.triage.deadletter.MessageProperties;
import dev.triage.ledger.LetterQueues;
import dev.triage.ledger.Letters;
import dev.triage.ledger.Letters.Fate;
import dev.triage.ledger.Letters.Life;
import dev.triage.ledger.Letters.Row;
import dev.triage.messaging.InboundMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Brings the index into line with what one pass finds and does. The queue is the truth, so the
 * broker commits first. A doubt written beforehand makes a later pass mend a kill between the two.
 */
final class Reconciler {
  /** A message to keep, as the letter that it is. */
  record Verdict(Life life, InboundMessage message) {}

  private record Seen(int replays, int content, boolean kept) {}

  private static final int CHUNK = 500;

  private final String queue;
  private final Letters letters;
  private final LetterQueues queues;
  private final Secrets secrets;
  private final Job job;
  private final Runnable changed;
  private final List<String> earlierDoubts;
  private final Set<Life> expected;
  private final Map<String, Seen> seen = new HashMap<>();
  private final List<Row> found = new ArrayList<>();
  private final Map<String, List<Life>> leaving = new HashMap<>();
  private @Nullable String ownDoubt;
  private boolean behind;

  /** Make it after taking the lease and before reading the queue. */
  Reconciler(
      String queue,
      Letters letters,
      LetterQueues queues,
      Secrets secrets,
      Job job,
      Runnable changed) {
    this.queue = queue;
    this.letters = letters;
    this.queues = queues;
    this.secrets = secrets;
    this.job = job;
    this.changed = changed;
    this.earlierDoubts = queues.doubts(queue);
    this.expected = letters.openOn(queue);
  }

  /** For the first lap. Null means a spare copy, which is the only thing that a pass drops. */
  @Nullable Verdict judge(InboundMessage message) {
    MessageProperties labels = MessageProperties.of(message);
    if (!isLetter(labels)) {
      return adopt(message);
    }
    Life life = lifeIn(labels);
    Seen now = new Seen(life.replays(), contentOf(message, labels), true);
    Seen before = seen.get(life.id());
    if (before != null && before.replays() == life.replays()) {
      return before.content() == now.content() ? spare() : adopt(message);
    }
    if (!expected.remove(life)) {
      Envelope envelope = Objects.requireNonNull(Envelope.read(labels));
      Fate fate = letters.fate(life.id());
      if ((before != null && before.replays() > life.replays()) || hasMovedOn(life, fate)) {
        return message.fingerprint().equals(envelope.fingerprint()) ? spare() : adopt(message);
      }
      if (before != null && before.kept()) {
        // An earlier life has been put back already. The next pass will know it for a spare.
        lostTrack();
      }
      index(envelope, message, wasTracked(life, fate));
    }
    seen.put(life.id(), now);
    return new Verdict(life, message);
  }

  /** For later laps, where all but the newest arrivals have been judged. */
  @Nullable Verdict recognise(InboundMessage message) {
    MessageProperties labels = MessageProperties.of(message);
    return isLetter(labels) ? new Verdict(lifeIn(labels), message) : adopt(message);
  }

  private static boolean isLetter(MessageProperties labels) {
    return Envelope.isIn(labels) && !labels.text("triageReason").isEmpty();
  }

  private static Life lifeIn(MessageProperties labels) {
    return new Life(labels.text("triageId"), labels.number("triageReplays"));
  }

  private static int contentOf(InboundMessage message, MessageProperties labels) {
    Map<String, Object> senders = labels.senders();
    return Objects.hash(
        message.fingerprint(), senders.keySet(), Arrays.deepHashCode(senders.values().toArray()));
  }

  private static boolean hasMovedOn(Life life, @Nullable Fate fate) {
    return fate != null
        && (fate.replays() > life.replays()
            || (fate.replays() == life.replays() && fate.state().equals(Letters.REPLAYED)));
  }

  private static boolean wasTracked(Life life, @Nullable Fate fate) {
    return fate != null
        && fate.replays() == life.replays()
        && Set.of(Letters.PENDING, Letters.OPEN, Letters.MISSING).contains(fate.state());
  }

  private @Nullable Verdict spare() {
    job.update(tally -> tally.spare++);
    return null;
  }

  /** A put-back message gets a new JMSMessageID, so only an envelope lets it be found again. */
  private Verdict adopt(InboundMessage message) {
    Envelope envelope = Envelope.ofStranger(message, queue);
    index(envelope, message, false);
    return new Verdict(envelope.life(), MessageProperties.relabel(message, envelope.properties()));
  }

  private void index(Envelope envelope, InboundMessage message, boolean tracked) {
    String standing = tracked || envelope.key() == null ? Letters.LATEST : Letters.UNSURE;
    found.add(IndexEntry.of(envelope, message, secrets).row(queue, "", standing));
    if (!tracked) {
      job.update(tally -> tally.indexed++);
    }
  }

  void leaves(Life life, String state) {
    leaving.computeIfAbsent(state, key -> new ArrayList<>()).add(life);
    seen.computeIfPresent(life.id(), (id, was) -> new Seen(was.replays(), was.content(), false));
  }

  boolean expectsNoMore() {
    return expected.isEmpty();
  }

  /** The queue needs another pass after this one. */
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
      letters.found(found);
      leaving.forEach((state, lives) -> letters.left(lives, state));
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
    List<Life> missing = List.copyOf(expected);
    for (int from = 0; from < missing.size(); from += CHUNK) {
      letters.left(missing.subList(from, Math.min(missing.size(), from + CHUNK)), Letters.MISSING);
    }
    job.update(tally -> tally.missing += missing.size());
    expected.clear();
    seen.clear();
    changed.run();
    if (behind) {
      queues.doubt(queue);
    }
    if (!earlierDoubts.isEmpty()) {
      queues.clear(earlierDoubts);
    }
  }

  /** A doubt is left standing if the broker may have committed what the index has not heard. */
  void close() {
    if (ownDoubt != null && !hasNews()) {
      queues.clear(List.of(ownDoubt));
    }
  }
}
