package dev.triage.gate;

import org.jspecify.annotations.Nullable;

/**
 * A partner's gate at one moment. Times are milliseconds since 1970.
 *
 * @param state {@code ok}, {@code recovering}, {@code circuit-open} or {@code paused}
 * @param why the pause's reason, or the failure that keeps the circuit open
 * @param allowed how many calls may be in flight now; below {@code concurrency} while recovering
 * @param waiting calls that wait at the gate
 */
public record PartnerStatus(
    String name,
    String state,
    @Nullable String why,
    @Nullable Long since,
    @Nullable Long nextProbeAt,
    int inFlight,
    int allowed,
    int concurrency,
    int waiting) {}
