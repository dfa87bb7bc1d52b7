package dev.triage.delivery.waiting;

import dev.triage.deadletter.Origin;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.PendingMessage.Past;
import dev.triage.delivery.ownership.Ownership;
import dev.triage.messaging.WaitQueues.Arrival;
import org.jspecify.annotations.Nullable;

/**
 * Carries a message's past across a move. The broker does not flag a copy as redelivered, so the
 * copy itself must say that a call may have begun, and which ledger knows.
 */
record CopyPasts(Ownership ownership) {
  WaitLabel.@Nullable Past toWrite(PendingMessage message) {
    if (message.past == Past.UNKNOWN) {
      return new WaitLabel.Past(null, true);
    }
    boolean begun = message.past == Past.IN_LEDGER || message.calls.hasRecords();
    return begun || message.calls.hasRetries()
        ? new WaitLabel.Past(ownership.ledgerId(), begun)
        : null;
  }

  Past read(Origin copy, WaitLabel.@Nullable Past written, Arrival arrival) {
    boolean begun = written != null && written.begun();
    boolean unknown;
    if (written == null || !begun || ownership.ledgerId().equals(written.ledger())) {
      // The ledger may have been restored since, or replaced while the copy was in memory.
      boolean tried = begun || arrival.redelivered();
      unknown = ownership.mayHaveUnknownPast(copy.id(), tried, arrival.storedAt());
    } else {
      // Only the record of a clean stop can say that it had not begun a call after all.
      unknown =
          written.ledger() == null
              || !ownership.hasTakenOver()
              || ownership.mayHaveUnknownPast(copy.id(), true, copy.message().receivedAt());
    }
    if (unknown) {
      return Past.UNKNOWN;
    }
    return written != null || arrival.redelivered() ? Past.IN_LEDGER : Past.NONE;
  }
}
