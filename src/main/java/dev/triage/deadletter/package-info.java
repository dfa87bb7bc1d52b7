/** Dead letters: their envelope, their index, and the scan that replays or discards them. */
@NullMarked
package dev.triage.deadletter;

import org.jspecify.annotations.NullMarked;
