package dev.triage.ledger.sql;

import dev.triage.ledger.OwnerBeats;

record SqlOwnerBeats(Transactions ledger) implements OwnerBeats {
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
    return ledger.find(Long.class, "SELECT beat FROM owners WHERE queue = ?", queue).orElse(0L);
  }
}
