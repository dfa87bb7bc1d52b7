/**
 * The delivery history. {@link dev.triage.history.Recorder} turns what feeds do into events, and
 * buffers them. One thread writes them in compressed blocks, and blocks make up segments. A search
 * finds blocks through each segment's index, and joins a message's events into an entry.
 */
@NullMarked
package dev.triage.history;

import org.jspecify.annotations.NullMarked;
