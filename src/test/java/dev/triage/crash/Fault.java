package dev.triage.crash;

/** What can be done to a run. {@link Faults} does it. */
public enum Fault {
  KILL,
  /** Three kills, each as soon as calls flow again. */
  QUICK_KILLS,
  TERMINATE,
  FREEZE,
  /** Frozen until the broker has given the instance up. */
  LONG_FREEZE,
  /** Of three instances, the owner is killed and then its successor is frozen. */
  KILL_AND_FREEZE,
  BROKER_KILL,
  BROKER_CUT,
  BROKER_FULL,
  /** The broker sends nobody the orders. */
  QUEUE_WITHHELD,
  LEDGER_AWAY,
  LEDGER_FULL,
  /** All instances stop, and start again on an empty ledger. */
  LEDGER_DELETED,
  /** The same, but they are killed. */
  KILL_AND_LEDGER_DELETED,
  PARTNER_CUT,
  PARTNER_DOWN,
  PARTNER_HANGS,
  PARTNER_DRIPS,
  TOKEN_REVOKED,
  KILL_WHILE_PAUSED,
  EDIT,
  BROKEN_EDIT,
  REPLAY,
  KILL_IN_REPLAY,
  /** A kill, a cut connection or a killed broker, as messages are moved to wait queues. */
  CRASH_IN_MOVE,
  /** The same, as they come back. */
  CRASH_IN_RETURN,
  /** The same, as dead letters that hold their keys are discarded. */
  CRASH_IN_DISCARD;

  /** Null if any run can have it. */
  Feature needs() {
    return switch (this) {
      case CRASH_IN_MOVE, CRASH_IN_RETURN -> Feature.WAIT_QUEUES;
      case CRASH_IN_DISCARD -> Feature.HOLDS;
      default -> null;
    };
  }

  /** Whether an instance may lose what it knew about a call in flight. */
  boolean kills() {
    return this == KILL || freezes();
  }

  boolean deletesLedger() {
    return this == LEDGER_DELETED || this == KILL_AND_LEDGER_DELETED;
  }

  boolean freezes() {
    return this == FREEZE || this == LONG_FREEZE;
  }

  /** Whether acknowledgements may be lost, so that settled messages come back. */
  boolean losesAcknowledgements() {
    return kills() || this == BROKER_KILL || this == BROKER_CUT;
  }
}
