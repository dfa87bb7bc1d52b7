/**
 * Moves messages that face a long wait from a feed's memory to wait queues on the broker, and reads
 * them back when they can go. {@link dev.triage.delivery.waiting.Overflow} is the way in, and
 * docs/architecture.md has the design. All of it runs on the feed's receiver thread, apart from the
 * methods that say otherwise.
 */
@NullMarked
package dev.triage.delivery.waiting;

import org.jspecify.annotations.NullMarked;
