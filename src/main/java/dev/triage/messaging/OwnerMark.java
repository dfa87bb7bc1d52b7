package dev.triage.messaging;

import org.jspecify.annotations.Nullable;

/**
 * Says which ledger has served a queue. It is on the broker because it must outlast the ledger.
 *
 * @param sharedLedger whether several instances may be using that ledger
 * @param tookOver whether the queue has a past that the ledger does not know
 * @param since when that past ended, by the broker's clock
 * @param progress a commit that the ledger must have; null in a mark of version 0.1.0
 */
public record OwnerMark(
    String ledger, boolean sharedLedger, boolean tookOver, long since, @Nullable String progress) {}
