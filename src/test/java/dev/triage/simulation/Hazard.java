package dev.triage.simulation;

import java.util.Locale;

/** What can befall a history. Each is counted when it takes effect, not when it is planned. */
enum Hazard {
  /** Between any two tasks. */
  KILL,
  KILL_BEFORE_COMMIT,
  KILL_AFTER_COMMIT,
  /** The call is in the ledger, if it needs a row, and the partner has not seen it. */
  KILL_BEFORE_CALL,
  /** The partner has the call, and nothing records its outcome. */
  KILL_AFTER_CALL,
  KILL_BEFORE_DEAD_LETTER,
  KILL_AFTER_DEAD_LETTER,
  KILL_BEFORE_ACKNOWLEDGEMENT,
  KILL_BEFORE_MOVE,
  /** The broker has committed a move, and the instance has not heard of it. */
  KILL_AFTER_MOVE,
  CLEAN_RESTART,
  BROKER_CUT,
  BROKER_RESTART,
  /** It refuses dead letters, and stores some of them all the same. */
  BROKER_FULL,
  /** It refuses the next one or two commits of moves to wait queues. */
  MOVE_REFUSED,
  LEDGER_DOWN,
  /** It refuses writes, and commits some of them all the same. */
  LEDGER_FULL,
  /** All instances are killed, and start again on an empty ledger. */
  LEDGER_DELETED_AFTER_KILL,
  /** The same after they have been told to stop, one after the other. */
  LEDGER_DELETED_AFTER_STOP,
  PARTNER_DOWN,
  PARTNER_HANGS,
  TOKEN_REVOKED,
  PAUSE,
  EDIT,
  REPLAY,
  /** Of a dead letter that holds its key. */
  DISCARD,

  // These follow from the others.
  LOST_ACKNOWLEDGEMENT,
  FAILED_WRITE_COMMITTED,
  MOVE,
  MOVE_NEAR_DELIVERY_LIMIT,
  WAIT_INDEX_READ,
  VERIFIED_AS_MADE,
  VERIFIED_AS_NOT_MADE,
  /** The partner's answer says neither. */
  NOT_VERIFIED,
  /** Aimed at one of the writes or calls that follow a verify route's answer. */
  KILL_IN_VERIFICATION,
  TAKEOVER;

  boolean isInjected() {
    return compareTo(LOST_ACKNOWLEDGEMENT) < 0;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
