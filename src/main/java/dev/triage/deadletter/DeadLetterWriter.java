package dev.triage.deadletter;

import dev.triage.config.Secrets;
import dev.triage.ledger.DeadLetterIndex;
import dev.triage.ledger.DeadLetterIndex.Outcome;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.DeadLetterIndex.State;
import dev.triage.ledger.DeadLetterIndex.Stored;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.QueueSender;
import dev.triage.model.DeadLetterDetails;
import dev.triage.policy.Reason;
import dev.triage.util.Clock;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes dead letters to their queue and to the index, and tells a feed what became of a message
 * before. Thread-safe. Any method may throw LedgerException.
 */
public final class DeadLetterWriter {
  /** Follows the dead-letter queues and their index. */
  public interface Listener {
    /** A feed is about to use this dead-letter queue. */
    void watch(String deadLetterQueue);

    /** The open dead letters have changed. */
    void changed(boolean mayHaveDuplicate);

    /** Has the index take in the holds that only the broker knows. False until it has them all. */
    boolean rebuildHolds(String queue, String deadLetterQueue) throws BrokerException;

    /** Some holds of this source queue have ended. */
    void holdsEnded(String queue);
  }

  private static final int RECENT = 10_000;

  private final DeadLetterIndex index;
  private final QueueSender sender;
  private final Secrets secrets;
  private final Clock clock;
  private final Listener listener;
  private final Map<String, KeyOrder> orderByQueue = new ConcurrentHashMap<>();
  private final Map<String, Holds> holdsByQueue = new ConcurrentHashMap<>();

  /** Sent and not yet noted, so that a ledger that is full does not cause a copy with each try. */
  private final Set<Revision> sent = ConcurrentHashMap.newKeySet();

  public DeadLetterWriter(
      DeadLetterIndex index, QueueSender sender, Secrets secrets, Clock clock, Listener listener) {
    this.index = index;
    this.sender = sender;
    this.secrets = secrets;
    this.clock = clock;
    this.listener = listener;
  }

  /**
   * Call whenever a feed connects, before it takes a message. For the scheme, see {@link #keyBy}.
   */
  public void watch(String queue, String deadLetterQueue, String scheme) {
    listener.watch(deadLetterQueue);
    orderOf(queue).connected(scheme);
    holdsOf(queue).connected();
  }

  /** A feed that holds must call this until it is true, and only then {@link #watch}. */
  public boolean rebuildHolds(String queue, String deadLetterQueue) throws BrokerException {
    return listener.rebuildHolds(queue, deadLetterQueue);
  }

  public Holds holdsOf(String queue) {
    return holdsByQueue.computeIfAbsent(
        queue, name -> new Holds(index, name, () -> listener.holdsEnded(name)));
  }

  /** Whether {@link #keyBy} has nothing to do. It does not touch the ledger. */
  public boolean isKeyedBy(String queue, String scheme) {
    return orderOf(queue).isKeyedBy(scheme);
  }

  /**
   * Call before the first message is settled under an edited {@code key} or {@code order}.
   *
   * @param scheme text that changes whenever a message's key may; {@link DeadLetterIndex#UNORDERED}
   *     if the feed keeps no order
   */
  public void keyBy(String queue, String scheme) {
    orderOf(queue).keyBy(scheme);
  }

  /** Call if the feed's last owner used another ledger, which alone knows what it delivered. */
  public void ownedElsewhere(String queue) {
    index.distrust(queue);
  }

  /**
   * Puts the message on its dead-letter queue. After an exception, leave it unacknowledged and call
   * again: a second copy, if one results, is removed within seconds. When this returns, {@link
   * Holds} has the dead letter's hold.
   *
   * @param line the message's line; null if it is unordered
   */
  public void deadLetter(Origin origin, DeadLetterDetails details, @Nullable String line)
      throws BrokerException {
    Holds holds = holdsOf(origin.queue());
    String held = details.reason() == Reason.SKIPPED ? null : holds.lineToHold(origin, line);
    // A first dead letter has no row, and the write would notice one.
    write(origin, details, held, origin.replays() == 0 ? null : index.outcome(origin.id()));
    holds.refresh(origin, held != null);
  }

  private void write(
      Origin origin, DeadLetterDetails details, @Nullable String held, @Nullable Outcome outcome)
      throws BrokerException {
    if (outcome != null && hasEnded(origin, outcome)) {
      finish(origin, outcome);
      return;
    }
    int replays =
        outcome == null ? origin.replays() : Math.max(origin.replays(), outcome.replays() + 1);
    Envelope envelope =
        Envelope.of(
            origin,
            replays,
            details,
            held,
            OriginalMessage.maskFor(origin.message(), secrets),
            clock);
    IndexEntry entry = IndexEntry.of(envelope, origin.message(), secrets);
    Standing standing = orderOf(origin.queue()).atDeadLettering(origin, details.key(), outcome);
    if (index.begin(
        entry.row(details.deadLetterQueue(), origin.messageId(), standing, clock), null)) {
      send(entry.envelope(), origin.message(), details.deadLetterQueue(), false);
    } else {
      write(origin, details, held, index.outcome(origin.id()));
    }
  }

  /**
   * Whether this delivery or replay of the message has ended already, so that it need only be
   * acknowledged. A dead letter that was decided and not yet sent is sent now.
   */
  public boolean finishEarlier(Origin origin) throws BrokerException {
    Outcome outcome = index.outcome(origin.id());
    if (outcome == null || !hasEnded(origin, outcome)) {
      return false;
    }
    finish(origin, outcome);
    holdsOf(origin.queue()).refresh(origin, true);
    return true;
  }

  // What is moved by hand may be an old copy with an old count, and is still meant to be delivered.
  private static boolean hasEnded(Origin origin, Outcome outcome) {
    return outcome.messageId().equals(origin.messageId())
        || (!origin.movedByHand() && outcome.replays() >= origin.replays());
  }

  private void finish(Origin origin, Outcome outcome) throws BrokerException {
    if (outcome.state() == State.PENDING && outcome.messageId().equals(origin.messageId())) {
      Stored stored = Objects.requireNonNull(index.stored(origin.id()));
      send(IndexEntry.in(stored).envelope(), origin.message(), stored.queue(), true);
    }
  }

  private void send(Envelope envelope, InboundMessage original, String queue, boolean again)
      throws BrokerException {
    String key = IndexEntry.keyHash(envelope.source(), envelope.key());
    if (key != null) {
      orderOf(envelope.source()).putAtRisk(key);
    }
    Revision revision = envelope.revision();
    if (!sent.contains(revision)) {
      sender.send(queue, MessageProperties.relabel(original, envelope.properties()));
      sent.add(revision);
    }
    index.finish(revision, queue, again);
    sent.remove(revision);
    listener.changed(again);
  }

  /**
   * The JMSMessageIDs to check with {@link #finishEarlier} even if they are not flagged as
   * redelivered, since a broker's restart forgets the flag.
   */
  public Set<String> recent(String queue) {
    return index.recent(queue, RECENT);
  }

  /**
   * Call after the route succeeded and before the acknowledgement. Touches the ledger only for a
   * replay, or a key that has a dead letter.
   */
  public void delivered(Origin origin, @Nullable String key) {
    orderOf(origin.queue()).delivered(origin, key);
    if (origin.isReplay()) {
      holdsOf(origin.queue()).refresh(origin, false);
    }
    if (origin.movedByHand()) {
      listener.changed(false);
    }
  }

  /**
   * Call before a message is dead-lettered that may have been delivered, unrecorded, before a time.
   * The replay of an earlier dead letter of its key could overwrite that delivery.
   */
  public void mayHaveDelivered(Origin origin, @Nullable String key, long before) {
    orderOf(origin.queue()).mayHaveDelivered(origin, key, before);
  }

  /**
   * Why a replay must not be delivered now, or null if it may.
   *
   * @param key the one that it has now; null if it is unordered
   */
  public @Nullable String supersededBecause(Origin origin, @Nullable String key) {
    return orderOf(origin.queue()).supersededBecause(origin, key);
  }

  /**
   * The id of an earlier dead letter that the delivery of this replay would supersede, or null. A
   * replay leaves out what it can foresee, but the earlier one may have failed again since.
   */
  public @Nullable String blockedBy(Origin origin, @Nullable String key) {
    String hash = IndexEntry.keyHash(origin.queue(), key);
    return hash == null || !origin.isReplay() || origin.forced()
        ? null
        : index.firstAtRiskBefore(hash, origin.position());
  }

  /**
   * As {@link #deadLetter}, for a replay that is {@link #blockedBy blocked} and not superseded. It
   * keeps its reason and group, so that the same selection finds it again.
   */
  public void putBack(Origin origin, String queue, String blockedBy) throws BrokerException {
    Outcome outcome = Objects.requireNonNull(index.outcome(origin.id()));
    if (hasEnded(origin, outcome)) {
      finish(origin, outcome);
      return;
    }
    Map<String, Object> properties = Objects.requireNonNull(origin.earlier()).properties();
    properties.put("triageReason", outcome.reason());
    properties.compute(
        "triageHolds", (name, was) -> holdsOf(origin.queue()).lineToHold(origin, null));
    properties.put("triageReplays", Math.max(origin.replays(), outcome.replays() + 1));
    Envelope envelope = Envelope.read(new MessageProperties(properties));
    IndexEntry entry = IndexEntry.of(Objects.requireNonNull(envelope), origin.message(), secrets);
    if (index.begin(entry.row(queue, origin.messageId(), Standing.LATEST, clock), blockedBy)) {
      send(entry.envelope(), origin.message(), queue, false);
    } else {
      putBack(origin, queue, blockedBy);
    }
  }

  private KeyOrder orderOf(String queue) {
    return orderByQueue.computeIfAbsent(queue, name -> new KeyOrder(index, name, clock));
  }
}
