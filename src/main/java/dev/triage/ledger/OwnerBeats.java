package dev.triage.ledger;

/**
 * A count that the owner of a shared feed keeps raising. An instance that sees it rise shares the
 * owner's ledger. It is a count, not a time, so that clocks need not agree.
 */
public interface OwnerBeats {
  void raise(String queue);

  long of(String queue);
}
