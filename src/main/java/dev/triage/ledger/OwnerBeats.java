package dev.triage.ledger;

/**
 * A count that the owner of a shared feed keeps raising. An instance that sees it rise shares the
 * owner's ledger. It is a count, not a time, so that clocks need not agree.
 */
public final class OwnerBeats {
  private final Ledger ledger;

  public OwnerBeats(Ledger ledger) {
    this.ledger = ledger;
  }

  public void raise(String queue) {
    ledger.housekeep(
        db ->
            db.execute(
                "INSERT INTO owners (queue, beat) VALUES (?, 1)"
                    + " ON CONFLICT (queue) DO UPDATE SET beat = owners.beat + 1",
                queue));
  }

  public long of(String queue) {
    return ledger.read(
        db ->
            db.select("SELECT beat FROM owners WHERE queue = ?", queue)
                .mapTo(Long.class)
                .findOne()
                .orElse(0L));
  }
}
