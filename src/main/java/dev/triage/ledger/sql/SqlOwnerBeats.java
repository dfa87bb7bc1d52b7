package dev.triage.ledger.sql;

import dev.triage.ledger.OwnerBeats;

final class SqlOwnerBeats implements OwnerBeats {
  private final Transactions ledger;

  SqlOwnerBeats(Transactions ledger) {
    this.ledger = ledger;
  }

  @Override
  public void raise(String queue) {
    ledger.housekeep(
        db ->
            db.execute(
                "INSERT INTO owners (queue, beat) VALUES (?, 1)"
                    + " ON CONFLICT (queue) DO UPDATE SET beat = owners.beat + 1",
                queue));
  }

  @Override
  public long of(String queue) {
    return ledger.read(
        db ->
            db.select("SELECT beat FROM owners WHERE queue = ?", queue)
                .mapTo(Long.class)
                .findOne()
                .orElse(0L));
  }
}
