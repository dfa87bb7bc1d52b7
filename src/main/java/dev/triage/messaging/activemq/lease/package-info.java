/** Finds out that a lease is held without being refused it, since Classic logs each refusal. */
@NullMarked
package dev.triage.messaging.activemq.lease;

import org.jspecify.annotations.NullMarked;
