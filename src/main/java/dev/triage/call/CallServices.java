package dev.triage.call;

import dev.triage.delivery.OutageQueue;
import dev.triage.delivery.ReplyMemory;
import dev.triage.delivery.Workers;
import dev.triage.gate.Gates;
import dev.triage.gate.Pauses;
import dev.triage.ledger.AttemptStore;
import java.util.random.RandomGenerator;

/**
 * What the calls of all feeds share.
 *
 * @param workers also the clock
 * @param random for jitter and claims; it is used from many threads
 */
public record CallServices(
    Gates gates,
    Pauses pauses,
    CallRecorder recorder,
    AttemptStore attempts,
    OutageQueue ledgerOutage,
    ReplyMemory replyMemory,
    Workers workers,
    RandomGenerator random) {}
