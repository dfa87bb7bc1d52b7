/** Runs a feed's messages through Camel routes, and turns each send into a call. */
@NullMarked
package dev.triage.camel;

import org.jspecify.annotations.NullMarked;
