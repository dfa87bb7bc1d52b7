package dev.triage.deadletter;

import dev.triage.ledger.DeadLetterIndex;
import dev.triage.ledger.DeadLetterIndex.Outcome;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.util.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * For one source queue, while a feed is connected to it: whether a newer message of a dead letter's
 * key has been delivered. Thread-safe.
 */
public final class KeyOrder {
  // Both texts are stored, and hashed into groups of dead letters.
  static final String OVERTAKEN =
      "A newer message of its key has been delivered, which this one would overwrite. Discard it,"
          + " or replay it with --force.";
  static final String UNSURE =
      "The ledger has no full record of its key, because the key or the feed's order has changed,"
          + " the dead letter was indexed from the queue, another ledger was in use, or a crash may"
          + " have hidden a delivery. It might overwrite a newer delivery. Check with the partner,"
          + " then discard it or replay it with --force.";

  private final DeadLetterIndex index;
  private final String queue;
  private final Clock clock;

  /**
   * The keys whose next delivery may overtake a dead letter. Each dead letter puts a new value, so
   * that a delivery removes only the entry that it checked against the ledger.
   */
  private final Map<String, Object> keysAtRisk = new ConcurrentHashMap<>();

  private volatile @Nullable String scheme;

  /** Null while the feed is unordered. */
  private volatile @Nullable RecentKeys recent;

  KeyOrder(DeadLetterIndex index, String queue, Clock clock) {
    this.index = index;
    this.queue = queue;
    this.clock = clock;
  }

  /** Another instance may have had the queue until now. */
  synchronized void connected(String current) {
    scheme = null;
    recent = null;
    keyBy(current);
    index.keysAtRisk(queue).forEach(this::putAtRisk);
  }

  boolean isKeyedBy(String current) {
    return current.equals(scheme);
  }

  synchronized void keyBy(String current) {
    if (isKeyedBy(current)) {
      return;
    }
    index.adoptKeyScheme(queue, current);
    RecentKeys before = recent;
    if (current.equals(DeadLetterIndex.UNORDERED)) {
      recent = null;
    } else if (before == null) {
      recent = new RecentKeys(clock.millis());
    } else {
      before.forgetKeys();
    }
    scheme = current;
  }

  /** The standing of a message that is becoming a dead letter under this key. */
  Standing atDeadLettering(Origin origin, @Nullable String key, @Nullable Outcome outcome) {
    RecentKeys known = recent;
    if (known != null && !origin.isReplay() && !origin.message().redelivered()) {
      known.firstReceived(origin.position(), origin.message().receivedAt());
    }
    boolean unsure = isUnrecorded(origin, outcome) || (known != null && hasNewKey(origin, key));
    return unsure ? Standing.UNSURE : Standing.LATEST;
  }

  void putAtRisk(String keyHash) {
    keysAtRisk.put(keyHash, new Object());
  }

  void delivered(Origin origin, @Nullable String key) {
    RecentKeys known = recent;
    if (known != null) {
      known.delivered(key, origin.position());
    }
    if (!origin.isReplay() && keysAtRisk.isEmpty()) {
      return;
    }
    String hash = IndexEntry.keyHash(queue, key);
    Object atRisk = hash == null ? null : keysAtRisk.get(hash);
    if (!origin.isReplay() && atRisk == null) {
      return;
    }
    Revision replay = origin.isReplay() ? new Revision(origin.id(), origin.replays()) : null;
    if (!index.delivered(replay, origin.messageId(), hash, origin.position()) && atRisk != null) {
      keysAtRisk.remove(hash, atRisk);
    }
  }

  void mayHaveDelivered(Origin origin, @Nullable String key, long before) {
    String hash = IndexEntry.keyHash(queue, key);
    if (hash != null && keysAtRisk.containsKey(hash)) {
      index.distrust(hash, origin.position(), before);
    }
  }

  @Nullable String supersededBecause(Origin origin, @Nullable String key) {
    if (!origin.isReplay() || origin.forced()) {
      return null;
    }
    Outcome outcome = index.outcome(origin.id());
    if (outcome == null) {
      return isUnrecorded(origin, null) || key != null ? UNSURE : null;
    }
    String warning = warningFor(outcome.standing());
    if (warning != null || key == null || !hasNewKey(origin, key)) {
      return warning;
    }
    // One that was indexed from the queue has no message id, and its position may not be its first.
    RecentKeys known = recent;
    boolean latest =
        known != null && !outcome.messageId().isEmpty() && known.isLatest(key, origin.position());
    return latest ? null : UNSURE;
  }

  public static @Nullable String warningFor(Standing standing) {
    return switch (standing) {
      case OVERTAKEN -> OVERTAKEN;
      case UNSURE -> UNSURE;
      case LATEST -> null;
    };
  }

  /** A replay with a key, of a dead letter that this ledger never saw. */
  private static boolean isUnrecorded(Origin origin, @Nullable Outcome outcome) {
    Envelope earlier = origin.earlier();
    return outcome == null && earlier != null && earlier.key() != null;
  }

  /** A replay whose standing was kept under another key, or under none. */
  private static boolean hasNewKey(Origin origin, @Nullable String key) {
    Envelope earlier = origin.earlier();
    return earlier != null && key != null && !key.equals(earlier.key());
  }
}
