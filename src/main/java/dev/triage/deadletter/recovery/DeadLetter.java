package dev.triage.deadletter.recovery;

import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.MessageProperties;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.QueueScan;
import java.util.Objects;

/** A dead letter that a scan has read. It stays on its queue until the scan is told what to do. */
record DeadLetter(Revision revision, InboundMessage message, QueueScan.Item item) {
  Envelope envelope() {
    return Objects.requireNonNull(Envelope.read(MessageProperties.of(message)));
  }
}
