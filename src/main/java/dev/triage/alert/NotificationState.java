package dev.triage.alert;

import dev.triage.alert.Alert.Kind;
import org.jspecify.annotations.Nullable;

/**
 * What one destination has been told about one cause, and what it is to be told next. Times are
 * milliseconds since 1970.
 *
 * @param concern as the latest alert gave it, or as last seen while that alert waits to be sent
 * @param last the latest alert, which was decided or has arrived at {@code toldAt}
 * @param seenAt when any instance last saw the condition
 * @param flapping it came back soon after it was called over
 * @param owed present until the latest alert has reached the destination
 */
record NotificationState(
    AlertCondition concern,
    Kind last,
    long toldAt,
    long seenAt,
    boolean flapping,
    @Nullable Owed owed) {

  /**
   * An alert that has yet to arrive.
   *
   * @param claim names the send that is under way, if one is
   * @param dueAt when any instance may try: after a failure, or once the claim has lapsed
   */
  record Owed(@Nullable String claim, long dueAt, int failures) {
    static final Owed NOW = new Owed(null, 0, 0);
  }

  /**
   * An instance that sees a condition says so this often, which keeps the others from ending it.
   */
  static final long REFRESH = 1_500;

  static final long QUIET = 5_000;

  /** Long enough for a circuit to open again after a restart or a brief recovery. */
  static final long LOCAL_QUIET = 60_000;

  /** A count this many times the one last told is not left until the next reminder. */
  static final int GROWTH = 10;

  static NotificationState begin(AlertCondition concern, long now) {
    return new NotificationState(
        concern, Kind.RAISED, now, Math.max(now, concern.since()), false, Owed.NOW);
  }

  /** The state when the condition is there. */
  NotificationState seen(AlertCondition current, long now, long remindAfter) {
    long at = Math.max(now, current.since());
    if (last == Kind.OVER) {
      boolean soon = current.local() && now - toldAt < remindAfter;
      // A notice that is under way must not arrive last, and resolve the new incident.
      Owed next = owed == null || owed.claim() == null ? Owed.NOW : new Owed(null, owed.dueAt(), 0);
      return new NotificationState(current, Kind.RAISED, now, at, soon, next);
    } else if (owed == null && !current.local() && current.since() > seenAt) {
      return begin(current, now);
    } else if (owed == null && (now - toldAt >= remindAfter || hasGrown(current))) {
      return new NotificationState(current, Kind.REMINDER, now, at, flapping, Owed.NOW);
    } else if (current.count() != concern.count() || Math.abs(at - seenAt) >= REFRESH) {
      AlertCondition toTell = isUnsent(now) ? current : concern;
      return new NotificationState(toTell, last, toldAt, at, flapping, owed);
    }
    return this;
  }

  /** Whether an alert is owed, and nobody is sending it. */
  private boolean isUnsent(long now) {
    return owed != null && (owed.claim() == null || owed.dueAt() <= now);
  }

  private boolean hasGrown(AlertCondition current) {
    return current.count() >= GROWTH * Math.max(1, concern.count());
  }

  /**
   * The state when this instance does not see the condition; null once it can be forgotten.
   *
   * @param quietFor how long no instance has seen it
   */
  @Nullable NotificationState unseen(long quietFor, long now, long remindAfter) {
    // A first alert is still news when its cause has gone, but a reminder is not.
    if (owed != null && !(last == Kind.REMINDER && isUnsent(now))) {
      return this;
    } else if (last == Kind.OVER) {
      return now - toldAt < remindAfter ? this : null;
    }
    long needed = concern.local() ? Math.max(LOCAL_QUIET, flapping ? remindAfter : 0) : QUIET;
    return quietFor < needed
        ? this
        : new NotificationState(concern, Kind.OVER, now, seenAt, false, Owed.NOW);
  }

  /** A reminder is timed from here, or it would follow a late alert at once. */
  NotificationState arrived(long now) {
    return new NotificationState(concern, last, now, seenAt, flapping, null);
  }

  NotificationState owing(@Nullable Owed next) {
    return new NotificationState(concern, last, toldAt, seenAt, flapping, next);
  }

  @Nullable String claim() {
    return owed == null ? null : owed.claim();
  }
}
