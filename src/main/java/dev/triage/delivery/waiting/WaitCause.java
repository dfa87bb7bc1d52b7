package dev.triage.delivery.waiting;

/**
 * What messages on a wait queue wait for. It only decides when they are read back, never whether
 * they may be sent. It is stored.
 *
 * @param name the gate's name, the time in milliseconds since 1970, or the order key
 */
public record WaitCause(Kind kind, String name) {
  public enum Kind {
    /** A gate that is closed or slow. */
    GATE,

    /** The time of a retry. */
    TIME,

    /** An earlier message or a dead letter of their order key. */
    KEY
  }

  static WaitCause gate(String name) {
    return new WaitCause(Kind.GATE, name);
  }

  static WaitCause key(String key) {
    return new WaitCause(Kind.KEY, key);
  }

  /** Up to a sixteenth of the wait later than {@code due}, so that many messages share a cause. */
  static WaitCause time(long due, long now) {
    long step = Long.highestOneBit(Math.max(1, (due - now) / 16));
    return new WaitCause(Kind.TIME, Long.toString(due + Math.floorMod(-due, step)));
  }

  public long millis() {
    return Long.parseLong(name);
  }
}
