/** Writes dead letters with their envelope, and keeps them in the index. */
@NullMarked
package dev.triage.deadletter;

import org.jspecify.annotations.NullMarked;
