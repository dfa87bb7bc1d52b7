package dev.triage.ledger;

/**
 * The part of the ledger that delivery, calls and gates use. Every method that touches the
 * database, here and in the stores, may throw LedgerException.
 */
public interface DeliveryLedger {
  AttemptStore attempts();

  CallStore calls();

  KeyUseStore keyUses(String queue);

  PauseStore pauses();

  OwnerBeats ownerBeats();

  /** Each call gives a store with a row of its own. */
  ConsumerStore consumers(String queue);

  Audit audit();

  /** Has a dead-letter queue compared with its index again, if this ledger knows the queue. */
  void doubtIndexOf(String deadLetterQueue);

  /** Whether other instances may be using it too. */
  boolean isShared();

  LedgerSession openSession();

  /**
   * Names a commit that is no older than any change of this instance, or any change of another as
   * of the last {@link #catchUp}. Housekeeping does not move it. Does not touch the database.
   */
  String progress();

  /** Whether the ledger has the commit that {@link #progress} named, in this process or another. */
  boolean hasReached(String progress);

  /**
   * Commits once if other instances have changed the ledger. This instance then notices the loss of
   * their changes as it would the loss of its own.
   */
  void catchUp();
}
