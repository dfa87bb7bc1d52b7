package dev.triage.deadletter;

import dev.triage.alert.AlertCondition;
import dev.triage.config.Secrets;
import dev.triage.deadletter.recovery.Catalogue;
import dev.triage.deadletter.recovery.DeadLetterReader;
import dev.triage.deadletter.recovery.IndexMaintenance;
import dev.triage.deadletter.recovery.Jobs;
import dev.triage.deadletter.recovery.QueueScans;
import dev.triage.deadletter.recovery.Recovery;
import dev.triage.ledger.Audit;
import dev.triage.ledger.Ledger;
import dev.triage.ledger.LetterKeys;
import dev.triage.ledger.LetterQueues;
import dev.triage.ledger.LetterSearch;
import dev.triage.ledger.LetterSearch.Stored;
import dev.triage.ledger.Letters;
import dev.triage.ledger.Letters.Fate;
import dev.triage.ledger.Letters.Life;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.model.DeadLetterDetails;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Dead letters as a feed sees them, and the way to the services that people use. Thread-safe. Any
 * method may throw LedgerException.
 */
public final class DeadLetters implements AutoCloseable {
  /** A feed's open letters, and when the oldest died, in milliseconds since 1970. */
  public record Backlog(String feed, long count, long oldestAt) {}

  private static final int RECENT = 10_000;

  private final Letters letters;
  private final LetterKeys keys;
  private final LetterQueues queues;
  private final LetterSearch search;
  private final Secrets secrets;
  private final DeadLetterProducer postbox;
  private final DeadLetterCounts census;
  private final IndexMaintenance caretaker;
  private final Catalogue catalogue;
  private final DeadLetterReader reader;
  private final Jobs jobs;
  private final Recovery recovery;

  private final Map<String, KeyOrder> standingsByQueue = new ConcurrentHashMap<>();

  /** Sent and not yet noted, so that a ledger that is full does not cause a copy with each try. */
  private final Set<Life> sent = ConcurrentHashMap.newKeySet();

  public DeadLetters(ActiveMqBroker broker, Ledger ledger, Audit audit, Secrets secrets) {
    this.letters = new Letters(ledger);
    this.keys = new LetterKeys(ledger);
    this.queues = new LetterQueues(ledger);
    this.search = new LetterSearch(ledger);
    this.secrets = secrets;
    this.postbox = new DeadLetterProducer(broker);
    this.census = new DeadLetterCounts(search);
    QueueScans passes = new QueueScans(broker, ledger, secrets, census::changed);
    this.caretaker = new IndexMaintenance(letters, queues, passes);
    this.catalogue = new Catalogue(search, caretaker);
    this.reader = new DeadLetterReader(catalogue, search, keys, passes, secrets);
    this.jobs = new Jobs(secrets);
    this.recovery = new Recovery(catalogue, passes, jobs, ledger, audit, secrets);
  }

  public Catalogue catalogue() {
    return catalogue;
  }

  public DeadLetterReader reader() {
    return reader;
  }

  public Recovery recovery() {
    return recovery;
  }

  public Jobs jobs() {
    return jobs;
  }

  /**
   * Call whenever a feed connects, before it takes a message. For the scheme, see {@link #keyBy}.
   */
  public void watch(String queue, String deadLetterQueue, String scheme) {
    if (!queues.all().contains(deadLetterQueue)) {
      queues.add(deadLetterQueue, postbox.isKnownEmpty(deadLetterQueue));
    }
    caretaker.watch(deadLetterQueue);
    standingsOf(queue).connected(scheme);
  }

  /** Whether {@link #keyBy} has nothing to do. It does not touch the ledger. */
  public boolean isKeyedBy(String queue, String scheme) {
    return standingsOf(queue).isKeyedBy(scheme);
  }

  /**
   * Call before the first message is settled under an edited {@code key} or {@code order}.
   *
   * @param scheme text that changes whenever a message's key may; {@link LetterKeys#UNORDERED} if
   *     the feed keeps no order
   */
  public void keyBy(String queue, String scheme) {
    standingsOf(queue).keyBy(scheme);
  }

  /** Call if the feed's last owner used another ledger, which alone knows what it delivered. */
  public void ownedElsewhere(String queue) {
    letters.distrust(queue);
  }

  /**
   * Puts the message on its dead-letter queue. After an exception, keep holding it and call again:
   * a second copy, if one results, is removed within seconds.
   */
  public void deadLetter(Origin origin, DeadLetterDetails death) throws BrokerException {
    Fate fate = letters.fate(origin.id());
    if (fate != null && hasEnded(origin, fate)) {
      finish(origin, fate);
      return;
    }
    int life = fate == null ? origin.replays() : Math.max(origin.replays(), fate.replays() + 1);
    Envelope envelope =
        Envelope.of(origin, life, death, OriginalMessage.maskFor(origin.message(), secrets));
    IndexEntry entry = IndexEntry.of(envelope, origin.message(), secrets);
    String standing = standingsOf(origin.queue()).atDeadLettering(origin, death.key(), fate);
    if (letters.begin(entry.row(death.deadLetterQueue(), origin.messageId(), standing), null)) {
      post(entry.envelope(), origin.message(), death.deadLetterQueue(), false);
    } else {
      // Another instance wrote the row in between.
      deadLetter(origin, death);
    }
  }

  /**
   * Whether this life of the message has ended already, so that it need only be acknowledged. A
   * dead letter that was decided and not yet sent is sent now.
   */
  public boolean finishEarlier(Origin origin) throws BrokerException {
    Fate fate = letters.fate(origin.id());
    if (fate == null || !hasEnded(origin, fate)) {
      return false;
    }
    finish(origin, fate);
    return true;
  }

  // What is moved by hand may be an old copy with an old count, and is still meant to be delivered.
  private static boolean hasEnded(Origin origin, Fate fate) {
    return fate.messageId().equals(origin.messageId())
        || (!origin.movedByHand() && fate.replays() >= origin.replays());
  }

  private void finish(Origin origin, Fate fate) throws BrokerException {
    if (fate.state().equals(Letters.PENDING) && fate.messageId().equals(origin.messageId())) {
      Stored stored = Objects.requireNonNull(search.one(origin.id()));
      post(IndexEntry.in(stored).envelope(), origin.message(), stored.queue(), true);
    }
  }

  private void post(Envelope envelope, InboundMessage original, String queue, boolean again)
      throws BrokerException {
    String key = IndexEntry.keyHash(envelope.source(), envelope.key());
    if (key != null) {
      standingsOf(envelope.source()).putAtRisk(key);
    }
    Life life = envelope.life();
    if (!sent.contains(life)) {
      postbox.send(queue, MessageProperties.relabel(original, envelope.properties()));
      sent.add(life);
    }
    letters.finish(life, queue, again);
    sent.remove(life);
    if (again) {
      caretaker.nudge();
    }
    census.changed();
  }

  /**
   * The JMSMessageIDs to check with {@link #finishEarlier} even if they are not flagged as
   * redelivered, since a broker's restart forgets the flag.
   */
  public Set<String> recent(String queue) {
    return letters.recent(queue, RECENT);
  }

  /**
   * Call after the route succeeded and before the acknowledgement. Touches the ledger only for a
   * replay, or a key that has a letter.
   */
  public void delivered(Origin origin, @Nullable String key) {
    standingsOf(origin.queue()).delivered(origin, key);
    if (origin.movedByHand()) {
      census.changed();
    }
  }

  /**
   * Why a replay must not be delivered now, or null if it may.
   *
   * @param key the one that it has now; null if it is unordered
   */
  public @Nullable String supersededBecause(Origin origin, @Nullable String key) {
    return standingsOf(origin.queue()).supersededBecause(origin, key);
  }

  /**
   * The id of an earlier dead letter that the delivery of this replay would supersede, or null. A
   * replay leaves out what it can foresee, but the earlier one may have failed again since.
   */
  public @Nullable String blockedBy(Origin origin, @Nullable String key) {
    String hash = IndexEntry.keyHash(origin.queue(), key);
    return hash == null || !origin.isReplay() || origin.forced()
        ? null
        : keys.firstAtRiskBefore(hash, origin.position());
  }

  /**
   * As {@link #deadLetter}, for a replay that is {@link #blockedBy blocked} and not superseded. It
   * keeps its reason and group, so that the same selection finds it again.
   */
  public void putBack(Origin origin, String queue, String blockedBy) throws BrokerException {
    Fate fate = Objects.requireNonNull(letters.fate(origin.id()));
    if (hasEnded(origin, fate)) {
      finish(origin, fate);
      return;
    }
    Map<String, Object> properties = Objects.requireNonNull(origin.earlier()).properties();
    properties.put("triageReason", fate.reason());
    properties.put("triageReplays", Math.max(origin.replays(), fate.replays() + 1));
    Envelope envelope =
        Envelope.read(
            MessageProperties.of(MessageProperties.relabel(origin.message(), properties)));
    IndexEntry entry = IndexEntry.of(Objects.requireNonNull(envelope), origin.message(), secrets);
    if (letters.begin(entry.row(queue, origin.messageId(), Letters.LATEST), blockedBy)) {
      post(entry.envelope(), origin.message(), queue, false);
    } else {
      putBack(origin, queue, blockedBy);
    }
  }

  private KeyOrder standingsOf(String queue) {
    return standingsByQueue.computeIfAbsent(queue, name -> new KeyOrder(letters, keys, name));
  }

  /** Open letters by cause. Another instance's show within two seconds. */
  public List<AlertCondition> concerns() {
    return census.concerns();
  }

  /** The feeds that have open letters. */
  public List<Backlog> backlogs() {
    return census.backlogs();
  }

  @Override
  public void close() {
    jobs.close();
    caretaker.close();
    postbox.close();
  }
}
