package dev.triage.crash;

import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** What each message is and how its partner will treat it. The seed and its id fix its fate. */
final class Workload {
  enum Fate {
    HEALTHY,
    /** Declined twice. */
    FLAKY,
    /** Always declined. */
    DOOMED,
    /** Rejected until a replay. */
    BAD,
    /** The partner acts on its first call and hangs up. */
    DROPPED,
    /** Put off for an hour. */
    STUCK
  }

  /** These come before any fault, and hold all the stuck messages. */
  static final int OPENING = 1000;

  private static final int STUCK_EVERY = 50;

  private static final int LARGE = 600 << 10;
  private static final int LARGE_EVERY = 997;

  /** For each of two feeds. It is more than their partners take at once. */
  static final int STUCK = OPENING / STUCK_EVERY;

  /** The sender's own credential, in each message's Authorization property. */
  static final String SENDERS_SECRET = "sender-7f3a9c1e5b";

  private final long seed;
  private final int keys;
  private final Set<Integer> enlarged = ConcurrentHashMap.newKeySet();

  Workload(long seed, int keys) {
    this.seed = seed;
    this.keys = keys;
  }

  Feed feed(int id) {
    return id % 10 < 5 ? Feed.PRICES : id % 10 < 9 ? Feed.ORDERS : Feed.CHARGES;
  }

  int key(int id) {
    if (feed(id) != Feed.PRICES) {
      return -1;
    }
    if (staysQueued(id)) {
      return keys + id / STUCK_EVERY;
    }
    // A few keys are busy, so that neighbours on the queue often share one.
    SplittableRandom random = random(id, 0);
    return random.nextInt(random.nextInt(4) == 0 ? Math.min(keys, 50) : keys);
  }

  /** Whether it is stuck, or is one of the two prices behind a stuck one. */
  boolean staysQueued(int id) {
    return isStuck(id) || (id < OPENING && id % STUCK_EVERY <= 2);
  }

  private static boolean isStuck(int id) {
    return id < OPENING && (id % STUCK_EVERY == 0 || id % STUCK_EVERY == 5);
  }

  Fate fate(int id, Step step) {
    int draw = random(id, step == Step.RECEIPT ? 2 : 1).nextInt(1000);
    if (isStuck(id)) {
      return Fate.STUCK;
    } else if (draw < 20) {
      return Fate.FLAKY;
    } else if (draw < 24) {
      return Fate.DOOMED;
    } else if (draw < 28) {
      return Fate.DROPPED;
    }
    return draw < 36 ? Fate.BAD : Fate.HEALTHY;
  }

  int replyMillis(int id) {
    return random(id, 7).nextInt(8);
  }

  private SplittableRandom random(int id, int purpose) {
    return new SplittableRandom(new SplittableRandom(seed).nextLong() + id * 8L + purpose);
  }

  /** Before it is sent. */
  void enlarge(int id) {
    enlarged.add(id);
  }

  String body(int id) {
    return "{\"id\":" + id + ",\"amount\":19.90,\"note\":\"café " + "x".repeat(padding(id)) + "\"}";
  }

  /**
   * The stuck orders are large, so that more than a link reads ahead is first on their queue at
   * every restart. So are a few messages of each feed.
   */
  private int padding(int id) {
    boolean large = (isStuck(id) && id % STUCK_EVERY == 5) || id % LARGE_EVERY == LARGE_EVERY - 1;
    return large || enlarged.contains(id) ? LARGE : id % 200;
  }

  int bytesStuckOn(Feed feed) {
    return IntStream.range(0, OPENING)
        .filter(id -> isStuck(id) && feed(id) == feed)
        .map(id -> body(id).length())
        .sum();
  }

  static String correlationId(int id) {
    return "m" + id;
  }

  static int id(String correlationId) {
    return Integer.parseInt(correlationId.substring(1));
  }
}
