package dev.triage.deadletter;

import dev.triage.ledger.LetterKeys;
import dev.triage.ledger.Letters;
import dev.triage.ledger.Letters.Fate;
import dev.triage.ledger.Letters.Life;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * For one source queue, while a feed is connected to it: whether a newer message of a dead letter's
 * key has been delivered. Thread-safe.
 */
public final class KeyOrder {
  static final String OVERTAKEN =
      "A newer message of its key has been delivered, which this one would overwrite. Discard it,"
          + " or replay it with --force.";
  static final String UNSURE =
      "The ledger has no full record of its key, because the key or the feed's order has changed,"
          + " the dead letter was indexed from the queue, or another ledger was in use. It might"
          + " overwrite a newer delivery. Check with the partner, then discard it or replay it with"
          + " --force.";

  private final Letters letters;
  private final LetterKeys keys;
  private final String queue;

  /**
   * The keys whose next delivery may overtake a letter. Each burial puts a new value, so that a
   * delivery removes only the entry that it checked against the ledger.
   */
  private final Map<String, Object> keysAtRisk = new ConcurrentHashMap<>();

  private volatile @Nullable String scheme;

  /** Null while the feed is unordered. */
  private volatile @Nullable RecentKeys recent;

  KeyOrder(Letters letters, LetterKeys keys, String queue) {
    this.letters = letters;
    this.keys = keys;
    this.queue = queue;
  }

  /** Another instance may have had the queue until now. */
  synchronized void connected(String current) {
    scheme = null;
    recent = null;
    keyBy(current);
    letters.keysAtRisk(queue).forEach(key -> keysAtRisk.put(key, new Object()));
  }

  boolean isKeyedBy(String current) {
    return current.equals(scheme);
  }

  synchronized void keyBy(String current) {
    if (isKeyedBy(current)) {
      return;
    }
    keys.adopt(queue, current);
    RecentKeys before = recent;
    if (current.equals(LetterKeys.UNORDERED)) {
      recent = null;
    } else if (before == null) {
      recent = new RecentKeys(System.currentTimeMillis());
    } else {
      before.forgetKeys();
    }
    scheme = current;
  }

  /** The standing of a message that is becoming a dead letter under this key. */
  String atDeadLettering(Origin origin, @Nullable String key, @Nullable Fate fate) {
    RecentKeys known = recent;
    if (known != null && !origin.isReplay() && !origin.redelivered()) {
      known.firstReceived(origin.position(), origin.arrivedAt());
    }
    boolean unsure = isUnrecorded(origin, fate) || (known != null && hasNewKey(origin, key));
    return unsure ? Letters.UNSURE : Letters.LATEST;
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
    Life replay = origin.isReplay() ? new Life(origin.id(), origin.replays()) : null;
    if (!letters.delivered(replay, origin.messageId(), hash, origin.position()) && atRisk != null) {
      keysAtRisk.remove(hash, atRisk);
    }
  }

  @Nullable String supersededBecause(Origin origin, @Nullable String key) {
    if (!origin.isReplay() || origin.forced()) {
      return null;
    }
    Fate fate = letters.fate(origin.id());
    if (fate == null) {
      return isUnrecorded(origin, null) || key != null ? UNSURE : null;
    }
    String warning = warningFor(fate.standing());
    if (warning != null || key == null || !hasNewKey(origin, key)) {
      return warning;
    }
    // One that was indexed from the queue has no message id, and its position may not be its first.
    RecentKeys known = recent;
    boolean latest =
        known != null && !fate.messageId().isEmpty() && known.isLatest(key, origin.position());
    return latest ? null : UNSURE;
  }

  public static @Nullable String warningFor(String standing) {
    return switch (standing) {
      case Letters.OVERTAKEN -> OVERTAKEN;
      case Letters.UNSURE -> UNSURE;
      default -> null;
    };
  }

  /** A replay with a key, of a letter that this ledger never saw. */
  private static boolean isUnrecorded(Origin origin, @Nullable Fate fate) {
    Envelope earlier = origin.earlier();
    return fate == null && earlier != null && earlier.key() != null;
  }

  /** A replay whose standing was kept under another key, or under none. */
  private static boolean hasNewKey(Origin origin, @Nullable String key) {
    Envelope earlier = origin.earlier();
    return earlier != null && key != null && !key.equals(earlier.key());
  }
}
