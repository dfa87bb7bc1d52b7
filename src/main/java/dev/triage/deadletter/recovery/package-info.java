/** Browses, replays and discards dead letters. */
@NullMarked
package dev.triage.deadletter.recovery;

import org.jspecify.annotations.NullMarked;
