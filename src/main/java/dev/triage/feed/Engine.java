package dev.triage.feed;

import dev.triage.broker.Broker;
import dev.triage.deadletter.DeadLetters;
import dev.triage.ledger.AttemptStore;
import dev.triage.ledger.Ledger;
import dev.triage.partner.Gates;
import dev.triage.partner.Pauses;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What all feeds share, for the life of the process.
 *
 * @param heldBytes the size of all held messages
 */
record Engine(
    Broker broker,
    Ledger ledger,
    MarkWriter marks,
    AttemptStore attempts,
    UnsafeCalls unsafeCalls,
    Outage ledgerOutage,
    DeadLetters deadLetters,
    Pauses pauses,
    Gates gates,
    Replies replies,
    ReplyMemory replyMemory,
    CrashGuard crashGuard,
    Workers workers,
    Tally tally,
    AtomicLong heldBytes) {}
