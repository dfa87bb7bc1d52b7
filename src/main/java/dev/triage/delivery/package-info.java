/** Receives a feed's messages, keeps them in order, and settles each one. */
@NullMarked
package dev.triage.delivery;

import org.jspecify.annotations.NullMarked;
