package dev.triage.delivery;

import dev.triage.call.CallServices;
import dev.triage.camel.Replies;
import dev.triage.deadletter.DeadLetterWriter;
import dev.triage.gate.Gates;
import dev.triage.gate.Pauses;
import dev.triage.ledger.AttemptStore;
import dev.triage.ledger.DeliveryLedger;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.partner.CredentialWatch;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What all feeds share, for the life of the process.
 *
 * @param heldBytes the size of all held messages
 */
public record Engine(
    ActiveMqBroker broker,
    DeliveryLedger ledger,
    MarkWriter marks,
    AttemptStore attempts,
    CallServices calls,
    OutageQueue ledgerOutage,
    DeadLetterWriter deadLetters,
    Pauses pauses,
    Gates gates,
    CredentialWatch credentials,
    Replies replies,
    ReplyMemory replyMemory,
    CrashGuard crashGuard,
    Workers workers,
    DeliveryMetrics tally,
    AtomicLong heldBytes) {}
