/** Decides which instance consumes a queue, and whether its ledger knows the queue's past. */
@NullMarked
package dev.triage.delivery.ownership;

import org.jspecify.annotations.NullMarked;
